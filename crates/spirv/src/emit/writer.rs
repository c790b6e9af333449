//! The sections of a module, its ids, and the types and constants that must be declared only once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, Op as Opcode, StorageClass};

pub type Id = u32;
pub type Words = SmallVec<[u32; 8]>;

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// An instruction did not fit its 16-bit length.
    pub overflowed: bool,
}

impl Section {
    #[inline]
    pub fn push(&mut self, opcode: Opcode, parts: &[&[u32]]) {
        self.push_raw(opcode as u32, parts);
    }

    #[inline]
    pub fn push_raw(&mut self, opcode: u32, parts: &[&[u32]]) {
        let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.overflowed |= length > usize::from(u16::MAX);
        self.words.push((length as u32) << 16 | opcode);
        parts.iter().for_each(|part| self.words.extend_from_slice(part));
    }

    pub fn append(&mut self, other: &mut Section) {
        self.words.append(&mut other.words);
        self.overflowed |= other.overflowed;
    }
}

/// A literal string: UTF-8, ended and padded with zeros.
pub fn text(text: &str) -> Words {
    let bytes = text.split('\0').next().unwrap_or(text).as_bytes();
    let word =
        |index: usize| bytes[4 * index..].iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    (0..=bytes.len() / 4).map(word).collect()
}

#[derive(Default)]
pub struct Writer {
    last_id: Id,
    interned: FxHashMap<Words, Id>,
    pub imports: Section,
    pub entry_points: Section,
    pub modes: Section,
    pub sources: Section,
    pub names: Section,
    pub processes: Section,
    pub decorations: Section,
    pub globals: Section,
    pub functions: Section,
}

impl Writer {
    #[inline]
    pub fn fresh(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// The id for `key`, and whether it is new.
    fn intern(&mut self, key: &[&[u32]]) -> (Id, bool) {
        let next = self.last_id + 1;
        let id = *self.interned.entry(key.iter().copied().flatten().copied().collect()).or_insert(next);
        self.last_id += u32::from(id == next);
        (id, id == next)
    }

    pub fn ty(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        self.distinct_type(opcode, operands, 0).0
    }

    /// Equal arrays or structs with different decorations need different ids, which `tag` tells apart.
    pub fn distinct_type(&mut self, opcode: impl Into<u32>, operands: &[u32], tag: u32) -> (Id, bool) {
        let opcode = opcode.into();
        let (id, is_new) = self.intern(&[&[opcode, tag], operands]);
        if is_new {
            self.globals.push_raw(opcode, &[&[id], operands]);
        }
        (id, is_new)
    }

    pub fn new_struct(&mut self, members: &[Id], name: &str) -> Id {
        let id = self.fresh();
        self.globals.push(Opcode::TypeStruct, &[&[id], members]);
        self.name(id, name);
        id
    }

    pub fn int_type(&mut self, bits: u32, is_signed: bool) -> Id {
        self.ty(Opcode::TypeInt, &[bits, is_signed.into()])
    }

    /// The scalar itself for one lane.
    pub fn vector_type(&mut self, scalar: Id, lanes: u32) -> Id {
        if lanes == 1 { scalar } else { self.ty(Opcode::TypeVector, &[scalar, lanes]) }
    }

    /// A length of 0 means unbounded.
    pub fn array_type(&mut self, element: Id, length: u32, stride: Option<u32>) -> Id {
        let tag = stride.map_or(0, |stride| stride.wrapping_add(1));
        let (id, is_new) = if length == 0 {
            self.distinct_type(Opcode::TypeRuntimeArray, &[element], tag)
        } else {
            let length = self.u32(length);
            self.distinct_type(Opcode::TypeArray, &[element, length], tag)
        };
        if let Some(stride) = stride.filter(|_| is_new) {
            self.decorate(id, Decoration::ArrayStride, &[stride]);
        }
        id
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(Opcode::TypePointer, &[class as u32, pointee])
    }

    pub fn constant(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let (id, is_new) = self.intern(&[&[opcode as u32, ty], operands]);
        if is_new {
            self.globals.push(opcode, &[&[ty, id], operands]);
        }
        id
    }

    pub fn u32(&mut self, number: u32) -> Id {
        let ty = self.int_type(32, false);
        self.constant(Opcode::Constant, ty, &[number])
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>, name: &str) -> Id {
        let (ty, id) = (self.pointer_type(class, pointee), self.fresh());
        self.globals.push(Opcode::Variable, &[&[ty, id, class as u32], initializer.as_slice()]);
        self.name(id, name);
        id
    }

    pub fn import(&mut self, set: &str) -> Id {
        let name = text(set);
        let (id, is_new) = self.intern(&[&[Opcode::ExtInstImport as u32], &name]);
        if is_new {
            self.imports.push(Opcode::ExtInstImport, &[&[id], &name]);
        }
        id
    }

    pub fn string(&mut self, string: &str) -> Id {
        let words = text(string);
        let (id, is_new) = self.intern(&[&[Opcode::String as u32], &words]);
        if is_new {
            self.sources.push(Opcode::String, &[&[id], &words]);
        }
        id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push(Opcode::Name, &[&[id], &text(name)]);
        }
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Opcode::Decorate, &[&[id, decoration as u32], operands]);
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Opcode::MemberDecorate, &[&[id, member, decoration as u32], operands]);
    }

    /// `None` if an instruction was too long.
    pub fn finish(self, minor_version: u8, features: Section, memory_model: Section) -> Option<Vec<u32>> {
        let Writer { imports, entry_points, modes, sources, names, processes, decorations, globals, functions, .. } =
            self;
        let sections = [
            features,
            imports,
            memory_model,
            entry_points,
            modes,
            sources,
            names,
            processes,
            decorations,
            globals,
            functions,
        ];
        let header = [spirv::MAGIC_NUMBER, 1 << 16 | u32::from(minor_version) << 8, 0, self.last_id + 1, 0];
        let mut words =
            Vec::with_capacity(header.len() + sections.iter().map(|section| section.words.len()).sum::<usize>());
        words.extend(header);
        sections.iter().for_each(|section| words.extend(&section.words));
        sections.iter().all(|section| !section.overflowed).then_some(words)
    }
}

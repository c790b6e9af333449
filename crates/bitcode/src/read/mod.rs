//! Bitcode to a module. Every id is checked, so that the result can be indexed and printed safely.

mod body;
mod constants;
mod metadata;
mod stream;
mod types;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use stream::{Entry, Record, Stream};

use crate::Error;
use crate::codes::{self, attribute_form, block, decode_alignment};
use crate::model::*;

type Fallible<T> = Result<T, String>;

/// How deep types, and constants, may nest. Code that walks them may then recurse.
const MAX_DEPTH: u32 = 128;

pub fn read(bitcode: &[u8]) -> Result<Module, Error> {
    let stream = Stream::new(bitcode).ok_or_else(|| Error { offset: 0, message: "not LLVM bitcode".into() })?;
    let mut reader = Reader {
        stream,
        module: Module::new("", ""),
        types: Vec::new(),
        values: Vec::new(),
        constant_extents: Vec::new(),
        attribute_groups: FxHashMap::default(),
        attribute_lists: vec![AttributesId::NONE],
        md_kinds: FxHashMap::default(),
        metadata_count: 0,
        initializers: Vec::new(),
        undefined: VecDeque::new(),
    };
    match reader.file() {
        Ok(()) => Ok(reader.module),
        Err(message) => Err(Error { offset: reader.stream.offset(), message }),
    }
}

/// The vectors map numbers in the file to the module's ids.
struct Reader<'a> {
    stream: Stream<'a>,
    module: Module,
    types: Vec<TypeId>,
    values: Vec<Value>,
    /// By `ConstId`.
    constant_extents: Vec<Extent>,
    attribute_groups: FxHashMap<u64, AttributeGroup>,
    attribute_lists: Vec<AttributesId>,
    md_kinds: FxHashMap<u64, MdKind>,
    /// Module-level metadata keeps its numbers as its ids.
    metadata_count: usize,
    initializers: Vec<(GlobalId, u64)>,
    /// The functions whose bodies are still to come.
    undefined: VecDeque<FuncId>,
}

/// The depth and size of a type or constant when written out as a tree, which sharing can make exponential.
#[derive(Clone, Copy)]
struct Extent {
    depth: u32,
    size: u64,
}

impl Extent {
    const LEAF: Extent = Extent { depth: 1, size: 1 };

    fn include(&mut self, part: Extent) {
        *self = Extent { depth: self.depth.max(part.depth + 1), size: self.size + part.size };
    }

    fn within(self, max_size: u64, what: &str) -> Fallible<Extent> {
        (self.depth <= MAX_DEPTH && self.size <= max_size).then_some(self).ok_or_else(|| format!("{what} is too large"))
    }
}

fn lookup<T: Copy>(table: &[T], number: u64, what: &str) -> Fallible<T> {
    let found = usize::try_from(number).ok().and_then(|index| table.get(index));
    found.copied().ok_or_else(|| format!("{what} {number} is not defined"))
}

fn decode<T>(from_code: fn(u64) -> Option<T>, code: u64, what: &str) -> Fallible<T> {
    from_code(code).ok_or_else(|| format!("{what} {code} is not supported"))
}

impl Reader<'_> {
    fn ty(&self, record: &mut Record) -> Fallible<TypeId> {
        lookup(&self.types, record.word()?, "type")
    }

    fn pointee(&self, pointer: TypeId) -> Fallible<(TypeId, u32)> {
        Ok(self.module.pointee(pointer).ok_or("expected a pointer")?)
    }

    fn file(&mut self) -> Fallible<()> {
        while let Some(Entry::Block(id)) = self.stream.next()? {
            match id {
                block::MODULE => return self.module_block(),
                block::INFO => self.stream.read_info_block()?,
                _ => self.stream.skip()?,
            }
        }
        Err("the bitcode holds no module".into())
    }

    fn module_block(&mut self) -> Fallible<()> {
        self.stream.enter(block::MODULE)?;
        while let Some(entry) = self.stream.next()? {
            match entry {
                Entry::Block(block::INFO) => self.stream.read_info_block()?,
                Entry::Block(block::ATTRIBUTE_GROUPS) => self.attribute_groups()?,
                Entry::Block(block::ATTRIBUTE_LISTS) => self.attribute_lists()?,
                Entry::Block(block::TYPES) => self.types()?,
                Entry::Block(block::CONSTANTS) => self.constants()?,
                Entry::Block(block::METADATA) => self.metadata()?,
                Entry::Block(block::NAMES) => self.names()?,
                Entry::Block(block::FUNCTION) => body::read(self)?,
                Entry::Block(_) => self.stream.skip()?,
                Entry::Record(record) => self.module_record(record)?,
            }
        }
        for &(global, number) in &self.initializers {
            self.module[global].initializer = Some(lookup(&self.values, number, "value")?);
        }
        if self.undefined.is_empty() { Ok(()) } else { Err("a function's body is missing".into()) }
    }

    fn module_record(&mut self, mut record: Record) -> Fallible<()> {
        match record.code {
            codes::module::VERSION if record.words.as_slice() != [1] => {
                return Err("not the bitcode of LLVM 3.7".into());
            }
            codes::module::TRIPLE => self.module.triple = record.text(),
            codes::module::DATA_LAYOUT => self.module.data_layout = record.text(),
            codes::module::GLOBAL => self.global(record)?,
            codes::module::FUNCTION => self.function(record)?,
            codes::module::ALIAS => return Err("aliases are not supported".into()),
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, mut record: Record) -> Fallible<()> {
        let (ty, bits) = (self.ty(&mut record)?, record.word()?);
        let is_explicit = bits & codes::EXPLICIT_GLOBAL_TYPE != 0;
        let (content, space) = if is_explicit { (ty, (bits >> 2) as u32) } else { self.pointee(ty)? };
        let id = self.module.add_global("", content, space);
        self.values.push(Value::Global(id));
        self.initializers.extend(record.word()?.checked_sub(1).map(|number| (id, number)));
        let global = &mut self.module[id];
        global.constant = bits & 1 == 1;
        global.linkage = decode(Linkage::from_code, record.word()?, "linkage")?;
        global.align = decode_alignment(record.word()?);
        global.unnamed_addr = record.words.nth(3) == Some(1);
        Ok(())
    }

    fn function(&mut self, mut record: Record) -> Fallible<()> {
        let ty = self.ty(&mut record)?;
        let ty = self.module.pointee(ty).map_or(ty, |(pointee, _)| pointee);
        self.module.signature(ty).ok_or("a function's type is not a function type")?;
        let [_convention, is_declaration, linkage, attributes] = std::array::from_fn(|_| record.optional());
        let id = self.module.add_function("", ty, lookup(&self.attribute_lists, attributes, "attribute list")?);
        self.module[id].linkage = decode(Linkage::from_code, linkage, "linkage")?;
        self.values.push(Value::Function(id));
        if is_declaration == 0 {
            self.undefined.push_back(id);
        }
        Ok(())
    }

    fn attribute_groups(&mut self) -> Fallible<()> {
        self.stream.enter(block::ATTRIBUTE_GROUPS)?;
        while let Some(mut record) = self.stream.next_record()? {
            let id = record.word()?;
            let slot = match record.word()? {
                codes::FUNCTION_SLOT => AttributeSlot::Function,
                0 => AttributeSlot::Result,
                slot => AttributeSlot::Param((slot - 1) as u32),
            };
            let kind = |record: &mut Record| decode(AttributeKind::from_code, record.word()?, "attribute");
            let mut attributes = Vec::new();
            while let Some(form) = record.words.next() {
                attributes.push(match form as u32 {
                    attribute_form::FLAG => Attribute::Flag(kind(&mut record)?),
                    attribute_form::INT => Attribute::Int(kind(&mut record)?, record.word()?),
                    attribute_form::KEY => Attribute::String(record.c_string(), "".into()),
                    attribute_form::KEY_VALUE => Attribute::String(record.c_string(), record.c_string()),
                    _ => return Err("an attribute has an unknown form".into()),
                });
            }
            self.attribute_groups.insert(id, AttributeGroup { slot, attributes });
        }
        Ok(())
    }

    fn attribute_lists(&mut self) -> Fallible<()> {
        self.stream.enter(block::ATTRIBUTE_LISTS)?;
        while let Some(record) = self.stream.next_record()? {
            let groups: Option<_> = record.words.map(|id| self.attribute_groups.get(&id).cloned()).collect();
            self.attribute_lists.push(self.module.attributes(groups.ok_or("an attribute group is not defined")?));
        }
        Ok(())
    }

    fn names(&mut self) -> Fallible<()> {
        self.stream.enter(block::NAMES)?;
        while let Some(mut record) = self.stream.next_record()? {
            match lookup(&self.values, record.word()?, "value")? {
                Value::Global(id) => self.module[id].name = record.text(),
                Value::Function(id) => self.module[id].name = record.text(),
                _ => return Err("a constant has a name".into()),
            }
        }
        Ok(())
    }
}

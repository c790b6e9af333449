//! Metadata.

use super::{DebugKind, MdId, MdKind, Module, Value};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Metadata {
    /// Any bytes: a source file need not be UTF-8.
    String(Box<[u8]>),
    /// A local value may only be wrapped to be the argument of a call in its own body.
    Value(Value),
    /// `None` is `null`.
    Node { distinct: bool, operands: Box<[Option<MdId>]> },
    /// One word for each of [`DebugKind::fields`]. A reference is its id plus one, or 0 for `null`.
    Debug { distinct: bool, kind: DebugKind, fields: Box<[u64]> },
}

impl Metadata {
    /// Calls `visit` with each piece of metadata that this one refers to.
    pub fn for_each_operand(&self, visit: impl FnMut(MdId)) {
        match self {
            Metadata::Node { operands, .. } => operands.iter().flatten().copied().for_each(visit),
            Metadata::Debug { kind, fields, .. } => {
                let references = kind.fields().iter().zip(fields).filter(|(field, _)| field.is_reference());
                references.filter_map(|(_, &word)| MdId::from_word(word)).for_each(visit);
            }
            Metadata::String(_) | Metadata::Value(_) => {}
        }
    }
}

impl MdId {
    pub(crate) fn from_word(word: u64) -> Option<MdId> {
        word.checked_sub(1).map(|id| MdId(id as u32))
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct NamedMetadata {
    pub name: String,
    pub operands: Vec<MdId>,
}

/// The kinds that LLVM registers itself, in the order of their ids.
pub(super) const FIXED_MD_KINDS: [&str; 14] = [
    "dbg",
    "tbaa",
    "prof",
    "fpmath",
    "range",
    "tbaa.struct",
    "invariant.load",
    "alias.scope",
    "noalias",
    "nontemporal",
    "llvm.mem.parallel_loop_access",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
];

impl Module {
    /// Interns `metadata`, unless it is distinct.
    pub fn add_metadata(&mut self, metadata: Metadata) -> MdId {
        let next = MdId(self.metadata.len() as u32);
        let id = match metadata {
            Metadata::Node { distinct: true, .. } | Metadata::Debug { distinct: true, .. } => next,
            _ => self.metadata_index.find_or_add(&self.metadata, &metadata, next),
        };
        if id == next {
            self.metadata.push(metadata);
        }
        id
    }

    /// An id to be defined later by [`Module::define_metadata`], so that nodes can form a cycle.
    pub fn reserve_metadata(&mut self) -> MdId {
        self.add_metadata(Metadata::Node { distinct: true, operands: Box::default() })
    }

    pub fn define_metadata(&mut self, reserved: MdId, metadata: Metadata) {
        self.metadata[reserved.index()] = metadata;
    }

    pub fn metadata_count(&self) -> usize {
        self.metadata.len()
    }

    pub fn md_string(&mut self, text: &str) -> MdId {
        self.add_metadata(Metadata::String(text.as_bytes().into()))
    }

    pub fn md_value(&mut self, value: Value) -> MdId {
        self.add_metadata(Metadata::Value(value))
    }

    pub fn md_i1(&mut self, value: bool) -> MdId {
        let value = self.i1(value);
        self.md_value(value)
    }

    pub fn md_i8(&mut self, value: u8) -> MdId {
        let value = self.i8(value);
        self.md_value(value)
    }

    pub fn md_i32(&mut self, value: u32) -> MdId {
        if let Some(&known) = self.metadata_numbers.get(&value) {
            return known;
        }
        let constant = self.i32(value);
        let id = self.md_value(constant);
        self.metadata_numbers.insert(value, id);
        id
    }

    pub fn md_i64(&mut self, value: u64) -> MdId {
        let value = self.i64(value);
        self.md_value(value)
    }

    pub fn md_f32(&mut self, value: f32) -> MdId {
        let value = self.f32(value);
        self.md_value(value)
    }

    /// Takes `MdId`s, or `Option<MdId>`s where some are `null`.
    pub fn md_node<T: Into<Option<MdId>>>(&mut self, operands: impl IntoIterator<Item = T>) -> MdId {
        self.add_metadata(Metadata::Node { distinct: false, operands: operands.into_iter().map(Into::into).collect() })
    }

    /// `!{i32 a, i32 b, ...}`
    pub fn md_i32s(&mut self, values: &[u32]) -> MdId {
        let operands = values.iter().map(|&value| Some(self.md_i32(value))).collect();
        self.add_metadata(Metadata::Node { distinct: false, operands })
    }

    /// `!0 = distinct !{!0, operands...}`, the form of loop and control flow hints.
    pub fn md_self_referring(&mut self, operands: &[MdId]) -> MdId {
        let id = self.reserve_metadata();
        let operands = std::iter::once(&id).chain(operands).copied().map(Some).collect();
        self.define_metadata(id, Metadata::Node { distinct: true, operands });
        id
    }

    pub fn add_named_metadata(&mut self, name: &str, operands: &[MdId]) {
        self.named_metadata.push(NamedMetadata { name: name.into(), operands: operands.into() });
    }

    /// Empty if there is no such name.
    pub fn named(&self, name: &str) -> &[MdId] {
        self.named_metadata.iter().find(|named| named.name == name).map_or(&[], |named| &named.operands)
    }

    pub fn md_kind(&mut self, name: &str) -> MdKind {
        let known = self.md_kinds().position(|kind| kind == name);
        MdKind(known.unwrap_or_else(|| {
            self.custom_md_kinds.push(name.into());
            FIXED_MD_KINDS.len() + self.custom_md_kinds.len() - 1
        }) as u32)
    }

    /// The name of each [`MdKind`], in order.
    pub fn md_kinds(&self) -> impl Iterator<Item = &str> {
        FIXED_MD_KINDS.into_iter().chain(self.custom_md_kinds.iter().map(String::as_str))
    }

    /// A lenient view for reading metadata of a known shape.
    pub fn view(&self, id: impl Into<Option<MdId>>) -> MdView<'_> {
        MdView { module: self, id: id.into() }
    }
}

/// Finds interned metadata by content, without a second copy of it.
#[derive(Clone, Default, Debug)]
pub(super) struct MetadataIndex(hashbrown::HashTable<MdId>);

impl MetadataIndex {
    fn find_or_add(&mut self, all: &[Metadata], wanted: &Metadata, next: MdId) -> MdId {
        let hash = |metadata: &Metadata| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, metadata);
        *self.0.entry(hash(wanted), |id| all[id.index()] == *wanted, |id| hash(&all[id.index()])).or_insert(next).get()
    }
}

/// Metadata or `null`. Asking it for something that it is not gives nothing, rather than a panic.
#[derive(Clone, Copy)]
pub struct MdView<'a> {
    pub(crate) module: &'a Module,
    pub id: Option<MdId>,
}

impl<'a> MdView<'a> {
    pub fn get(self) -> Option<&'a Metadata> {
        self.id.map(|id| &self.module[id])
    }

    fn operand_ids(self) -> &'a [Option<MdId>] {
        match self.get() {
            Some(Metadata::Node { operands, .. }) => operands,
            _ => &[],
        }
    }

    pub fn at(self, index: usize) -> MdView<'a> {
        self.module.view(self.operand_ids().get(index).copied().flatten())
    }

    pub fn operands(self) -> impl ExactSizeIterator<Item = MdView<'a>> {
        self.operand_ids().iter().map(move |&id| self.module.view(id))
    }

    /// What follows `tag` in a list of alternating tags and values.
    pub fn tagged(self, tag: u32) -> MdView<'a> {
        let found = self.operands().step_by(2).position(|key| key.int() == Some(tag.into()));
        found.map_or(self.module.view(None), |pair| self.at(2 * pair + 1))
    }

    pub fn value(self) -> Option<Value> {
        match *self.get()? {
            Metadata::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn int(self) -> Option<u64> {
        self.module.as_scalar(self.value()?)
    }

    /// Zero if this is not an integer.
    pub fn u32(self) -> u32 {
        self.int().unwrap_or(0) as u32
    }

    /// Empty if this is not a string in UTF-8.
    pub fn str(self) -> &'a str {
        match self.get() {
            Some(Metadata::String(bytes)) => std::str::from_utf8(bytes).unwrap_or(""),
            _ => "",
        }
    }
}

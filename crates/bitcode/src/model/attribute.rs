//! Attributes of functions, results and parameters.

use super::{AttributesId, Module};

coded!(AttributeKind {
    Align = 1 "align",
    AlwaysInline = 2 "alwaysinline",
    ByVal = 3 "byval",
    InlineHint = 4 "inlinehint",
    InReg = 5 "inreg",
    MinSize = 6 "minsize",
    Naked = 7 "naked",
    Nest = 8 "nest",
    NoAlias = 9 "noalias",
    NoBuiltin = 10 "nobuiltin",
    NoCapture = 11 "nocapture",
    NoDuplicate = 12 "noduplicate",
    NoImplicitFloat = 13 "noimplicitfloat",
    NoInline = 14 "noinline",
    NonLazyBind = 15 "nonlazybind",
    NoRedZone = 16 "noredzone",
    NoReturn = 17 "noreturn",
    NoUnwind = 18 "nounwind",
    OptSize = 19 "optsize",
    ReadNone = 20 "readnone",
    ReadOnly = 21 "readonly",
    Returned = 22 "returned",
    ReturnsTwice = 23 "returns_twice",
    SignExt = 24 "signext",
    AlignStack = 25 "alignstack",
    StructRet = 29 "sret",
    UwTable = 33 "uwtable",
    ZeroExt = 34 "zeroext",
    Builtin = 35 "builtin",
    Cold = 36 "cold",
    OptNone = 37 "optnone",
    NonNull = 39 "nonnull",
    Dereferenceable = 41 "dereferenceable",
    DereferenceableOrNull = 42 "dereferenceable_or_null",
    Convergent = 43 "convergent",
    ArgMemOnly = 45 "argmemonly",
});

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Attribute {
    Flag(AttributeKind),
    Int(AttributeKind, u64),
    /// `"key"="value"`, or `"key"` if the value is empty.
    String(Box<str>, Box<str>),
}

/// What a group of attributes describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AttributeSlot {
    Function,
    Result,
    /// From 0.
    Param(u32),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AttributeGroup {
    pub slot: AttributeSlot,
    pub attributes: Vec<Attribute>,
}

impl AttributesId {
    pub const NONE: AttributesId = AttributesId(0);
}

impl Module {
    /// All the attributes of one function or call.
    pub fn attributes(&mut self, mut groups: Vec<AttributeGroup>) -> AttributesId {
        groups.retain(|group| !group.attributes.is_empty());
        AttributesId(self.attribute_lists.insert_full(groups).0 as u32)
    }

    /// The common case: flags on the function alone.
    pub fn function_attributes(&mut self, flags: &[AttributeKind]) -> AttributesId {
        let attributes = flags.iter().copied().map(Attribute::Flag).collect();
        self.attributes(vec![AttributeGroup { slot: AttributeSlot::Function, attributes }])
    }

    pub fn attributes_at(&self, list: AttributesId, slot: AttributeSlot) -> &[Attribute] {
        self[list].iter().find(|group| group.slot == slot).map_or(&[], |group| &group.attributes)
    }
}

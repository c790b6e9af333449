//! The debug information nodes of LLVM 3.7, described by one table for the builder, reader, writer and printer.

use super::{MdId, MdView, Metadata, Module};

coded!(DebugKind {
    Location = 7 "DILocation",
    Subrange = 13 "DISubrange",
    Enumerator = 14 "DIEnumerator",
    BasicType = 15 "DIBasicType",
    File = 16 "DIFile",
    DerivedType = 17 "DIDerivedType",
    CompositeType = 18 "DICompositeType",
    SubroutineType = 19 "DISubroutineType",
    CompileUnit = 20 "DICompileUnit",
    Subprogram = 21 "DISubprogram",
    LexicalBlock = 22 "DILexicalBlock",
    LexicalBlockFile = 23 "DILexicalBlockFile",
    Namespace = 24 "DINamespace",
    TemplateTypeParameter = 25 "DITemplateTypeParameter",
    TemplateValueParameter = 26 "DITemplateValueParameter",
    GlobalVariable = 27 "DIGlobalVariable",
    LocalVariable = 28 "DILocalVariable",
    Expression = 29 "DIExpression",
    ImportedEntity = 31 "DIImportedEntity",
});

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FieldType {
    /// Any metadata, or `null`.
    Reference,
    /// A reference that cannot be `null`, and is stored as a plain id.
    Required,
    /// A reference to a string.
    Text,
    Unsigned,
    Signed,
    /// Signed, and stored with the sign in the lowest bit.
    Rotated,
    Bool,
    /// `DW_TAG_*`
    Tag,
    /// `DW_ATE_*`
    Encoding,
    /// `DW_LANG_*`
    Language,
    /// `DIFlag*`
    Flags,
}

#[derive(Clone, Copy, Debug)]
pub struct DebugField {
    pub name: &'static str,
    pub ty: FieldType,
}

impl DebugField {
    pub fn is_reference(&self) -> bool {
        matches!(self.ty, FieldType::Reference | FieldType::Required | FieldType::Text)
    }
}

macro_rules! fields {
    ($($name:tt: $ty:ident),*) => { &[$(DebugField { name: stringify!($name), ty: FieldType::$ty }),*] };
}

impl DebugKind {
    /// The fields under their names in LLVM's text, in the order of the record. An expression has any number of words.
    pub fn fields(self) -> &'static [DebugField] {
        match self {
            Self::Location => fields!(line: Unsigned, column: Unsigned, scope: Required, inlinedAt: Reference),
            Self::Subrange => fields!(count: Signed, lowerBound: Rotated),
            Self::Enumerator => fields!(value: Rotated, name: Text),
            Self::BasicType => fields!(tag: Tag, name: Text, size: Unsigned, align: Unsigned, encoding: Encoding),
            Self::File => fields!(filename: Text, directory: Text),
            Self::DerivedType => fields!(
                tag: Tag, name: Text, file: Reference, line: Unsigned, scope: Reference, baseType: Reference,
                size: Unsigned, align: Unsigned, offset: Unsigned, flags: Flags, extraData: Reference
            ),
            Self::CompositeType => fields!(
                tag: Tag, name: Text, file: Reference, line: Unsigned, scope: Reference, baseType: Reference,
                size: Unsigned, align: Unsigned, offset: Unsigned, flags: Flags, elements: Reference,
                runtimeLang: Language, vtableHolder: Reference, templateParams: Reference, identifier: Text
            ),
            Self::SubroutineType => fields!(flags: Flags, types: Reference),
            Self::CompileUnit => fields!(
                language: Language, file: Reference, producer: Text, isOptimized: Bool, flags: Text,
                runtimeVersion: Unsigned, splitDebugFilename: Text, emissionKind: Unsigned, enums: Reference,
                retainedTypes: Reference, subprograms: Reference, globals: Reference, imports: Reference,
                dwoId: Unsigned
            ),
            Self::Subprogram => fields!(
                scope: Reference, name: Text, linkageName: Text, file: Reference, line: Unsigned, type: Reference,
                isLocal: Bool, isDefinition: Bool, scopeLine: Unsigned, containingType: Reference,
                virtuality: Unsigned, virtualIndex: Unsigned, flags: Flags, isOptimized: Bool, function: Reference,
                templateParams: Reference, declaration: Reference, variables: Reference
            ),
            Self::LexicalBlock => fields!(scope: Reference, file: Reference, line: Unsigned, column: Unsigned),
            Self::LexicalBlockFile => fields!(scope: Reference, file: Reference, discriminator: Unsigned),
            Self::Namespace => fields!(scope: Reference, file: Reference, name: Text, line: Unsigned),
            Self::TemplateTypeParameter => fields!(name: Text, type: Reference),
            Self::TemplateValueParameter => fields!(tag: Tag, name: Text, type: Reference, value: Reference),
            Self::GlobalVariable => fields!(
                scope: Reference, name: Text, linkageName: Text, file: Reference, line: Unsigned, type: Reference,
                isLocal: Bool, isDefinition: Bool, variable: Reference, declaration: Reference
            ),
            Self::LocalVariable => fields!(
                tag: Tag, scope: Reference, name: Text, file: Reference, line: Unsigned, type: Reference,
                arg: Unsigned, flags: Flags
            ),
            Self::Expression => &[],
            Self::ImportedEntity => fields!(tag: Tag, scope: Reference, entity: Reference, line: Unsigned, name: Text),
        }
    }

    pub(crate) fn field_index(self, name: &str) -> Option<usize> {
        self.fields().iter().position(|field| field.name == name)
    }

    /// A node with the named fields set, and the others zero or `null`.
    ///
    /// `DebugKind::File.node(false, &[("filename", name.into())])`
    pub fn node(self, distinct: bool, named: &[(&str, DebugWord)]) -> Metadata {
        let mut fields = vec![0; self.fields().len()].into_boxed_slice();
        for (name, word) in named {
            fields[self.field_index(name).expect("the kind has a field of this name")] = word.0;
        }
        Metadata::Debug { distinct, kind: self, fields }
    }
}

/// The value of a field: made from an `MdId`, an `Option<MdId>`, an integer or a `bool`.
#[derive(Clone, Copy, Debug)]
pub struct DebugWord(pub u64);

impl From<MdId> for DebugWord {
    fn from(id: MdId) -> Self {
        DebugWord(u64::from(id.0) + 1)
    }
}

impl From<Option<MdId>> for DebugWord {
    fn from(id: Option<MdId>) -> Self {
        id.map_or(DebugWord(0), DebugWord::from)
    }
}

impl From<u32> for DebugWord {
    fn from(value: u32) -> Self {
        DebugWord(value.into())
    }
}

impl From<bool> for DebugWord {
    fn from(value: bool) -> Self {
        DebugWord(value.into())
    }
}

impl Module {
    /// An interned node. For a distinct one, or one in a cycle, see [`DebugKind::node`].
    pub fn debug_node(&mut self, kind: DebugKind, fields: &[(&str, DebugWord)]) -> MdId {
        self.add_metadata(kind.node(false, fields))
    }
}

impl<'a> MdView<'a> {
    fn debug_word(self, name: &str, is_reference: bool) -> Option<u64> {
        let Metadata::Debug { kind, fields, .. } = self.get()? else { return None };
        let index = kind.field_index(name)?;
        (kind.fields()[index].is_reference() == is_reference).then(|| fields[index])
    }

    /// A reference in a debug node.
    pub fn field(self, name: &str) -> MdView<'a> {
        self.module.view(self.debug_word(name, true).and_then(MdId::from_word))
    }

    /// A number in a debug node, or zero.
    pub fn number(self, name: &str) -> u64 {
        self.debug_word(name, false).unwrap_or(0)
    }
}

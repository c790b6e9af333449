//! Metadata nodes and their `!` numbers.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexSet;

use super::Printer;
use super::operand::{Name, Quoted, list};
use crate::model::*;

/// An instruction's location is not a node in the module, but is printed as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Stored(MdId),
    Location(DebugLoc),
}

/// The nodes that are used, each before the nodes that it first leads to.
pub struct Slots(IndexSet<Node>);

impl Slots {
    pub fn new(module: &Module) -> Slots {
        let mut slots = Slots(IndexSet::new());
        for &id in module.named_metadata.iter().flat_map(|named| &named.operands) {
            slots.add(module, id);
        }
        for body in module.functions.iter().filter_map(|function| function.body.as_ref()) {
            let mut attachments = body.attachments.clone();
            attachments.sort_by_key(|attachment| attachment.inst);
            let mut attachments = attachments.into_iter().peekable();
            for inst in body.insts() {
                for &operand in body.operands(inst) {
                    if let Value::Metadata(id) = operand {
                        slots.add(module, id);
                    }
                }
                if let Some(location) = body.location(inst) {
                    slots.0.insert(Node::Location(location));
                    slots.add(module, location.scope);
                    location.inlined_at.into_iter().for_each(|id| slots.add(module, id));
                }
                while let Some(attachment) = attachments.next_if(|attachment| attachment.inst == inst) {
                    slots.add(module, attachment.node);
                }
            }
        }
        slots
    }

    fn add(&mut self, module: &Module, root: MdId) {
        let mut stack = vec![root];
        while let Some(id) = stack.pop() {
            if matches!(module[id], Metadata::Node { .. } | Metadata::Debug { .. }) && self.0.insert(Node::Stored(id)) {
                let first = stack.len();
                module[id].for_each_operand(|operand| stack.push(operand));
                stack[first..].reverse();
            }
        }
    }

    pub fn of_location(&self, location: DebugLoc) -> usize {
        self.0.get_index_of(&Node::Location(location)).expect("every location has a slot")
    }
}

impl Printer<'_> {
    pub(super) fn md(&self, id: Option<MdId>) -> impl Display {
        fmt::from_fn(move |f| match id.map(|id| (id, &self.module[id])) {
            None => f.write_str("null"),
            Some((_, Metadata::String(bytes))) => write!(f, "!{}", Quoted(bytes)),
            Some((_, &Metadata::Value(value))) => self.typed(value).fmt(f),
            Some((id, _)) => write!(f, "!{}", self.metadata.0.get_index_of(&Node::Stored(id)).unwrap_or(usize::MAX)),
        })
    }

    pub(super) fn all_metadata(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if self.module.named_metadata.is_empty() { "" } else { "\n" })?;
        for named in &self.module.named_metadata {
            let operands = list(&named.operands, ", ", |f, &id| self.md(Some(id)).fmt(f));
            writeln!(f, "!{} = !{{{operands}}}", Name(&named.name))?;
        }
        f.write_str(if self.metadata.0.is_empty() { "" } else { "\n" })?;
        for (number, &node) in self.metadata.0.iter().enumerate() {
            write!(f, "!{number} = ")?;
            match node {
                Node::Stored(id) => self.node(f, &self.module[id])?,
                Node::Location(DebugLoc { line, column, scope, inlined_at }) => {
                    let words: [DebugWord; 4] = [line.into(), column.into(), scope.into(), inlined_at.into()];
                    self.debug_node(f, DebugKind::Location, &words.map(|word| word.0))?
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn node(&self, f: &mut Formatter, node: &Metadata) -> fmt::Result {
        if let Metadata::Node { distinct: true, .. } | Metadata::Debug { distinct: true, .. } = node {
            f.write_str("distinct ")?;
        }
        match node {
            Metadata::Node { operands, .. } => write!(f, "!{{{}}}", list(operands, ", ", |f, &id| self.md(id).fmt(f))),
            Metadata::Debug { kind: DebugKind::Expression, fields, .. } => expression(f, fields),
            Metadata::Debug { kind, fields, .. } => self.debug_node(f, *kind, fields),
            Metadata::String(_) | Metadata::Value(_) => unreachable!("only nodes have slots"),
        }
    }

    fn debug_node(&self, f: &mut Formatter, kind: DebugKind, words: &[u64]) -> fmt::Result {
        let mut fields: Vec<_> = kind.fields().iter().zip(words.iter().copied()).collect();
        fields.retain(|&(field, word)| word != 0 || is_shown_when_zero(kind, field));
        fields.retain(|&(field, word)| !(field.ty == FieldType::Tag && IMPLIED_TAGS.contains(&(kind, word))));
        fields
            .sort_by_key(|(field, _)| PRINTED_FIRST.iter().position(|&name| name == field.name).unwrap_or(usize::MAX));
        if kind == DebugKind::Location {
            fields.sort_by_key(|(field, _)| field.is_reference());
        }
        let fields = list(&fields, ", ", |f, &(field, word)| {
            write!(f, "{}: ", field.name)?;
            self.field(f, field.ty, word)
        });
        write!(f, "!{}({fields})", kind.name())
    }

    fn field(&self, f: &mut Formatter, ty: FieldType, word: u64) -> fmt::Result {
        match ty {
            FieldType::Reference | FieldType::Required => self.md(MdId::from_word(word)).fmt(f),
            FieldType::Text => Quoted(self.module.view(MdId::from_word(word)).str().as_bytes()).fmt(f),
            FieldType::Unsigned => word.fmt(f),
            FieldType::Signed | FieldType::Rotated => (word as i64).fmt(f),
            FieldType::Bool => (word != 0).fmt(f),
            FieldType::Tag => named(f, "DW_TAG_", TAGS, word),
            FieldType::Encoding => named(f, "DW_ATE_", ENCODINGS, word),
            FieldType::Language => named(f, "DW_LANG_", &[(4, "C_plus_plus")], word),
            FieldType::Flags => {
                // The lowest two bits are one number.
                let parts = std::iter::once(3).chain((2..64).map(|bit| 1 << bit)).map(|mask| word & mask);
                list(parts.filter(|&part| part != 0), " | ", |f, part| named(f, "DIFlag", FLAGS, part)).fmt(f)
            }
        }
    }
}

const IMPLIED_TAGS: [(DebugKind, u64); 2] = [(DebugKind::BasicType, 0x24), (DebugKind::TemplateValueParameter, 0x30)];

/// LLVM prints these before the other fields, which keep the record's order.
const PRINTED_FIRST: [&str; 5] = ["tag", "name", "linkageName", "arg", "scope"];

fn is_shown_when_zero(kind: DebugKind, field: &DebugField) -> bool {
    use DebugKind::*;
    match (kind, field.name) {
        (Location, "line") | (DerivedType, "baseType") | (Subprogram | GlobalVariable | Namespace, "scope") => true,
        (_, "count" | "value" | "types" | "filename" | "directory" | "runtimeVersion" | "emissionKind") => true,
        _ => field.ty == FieldType::Bool || field.name == "discriminator",
    }
}

fn expression(f: &mut Formatter, words: &[u64]) -> fmt::Result {
    const OPERATIONS: &[(u64, &str, usize)] = &[(0x06, "deref", 0), (0x22, "plus", 1), (0x9D, "bit_piece", 2)];
    let mut parts = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let operation = OPERATIONS.iter().find(|operation| operation.0 == *word);
        parts.push(operation.map_or(word.to_string(), |operation| format!("DW_OP_{}", operation.1)));
        parts.extend(words.by_ref().take(operation.map_or(0, |operation| operation.2)).map(u64::to_string));
    }
    write!(f, "!DIExpression({})", parts.join(", "))
}

fn named(f: &mut Formatter, prefix: &str, names: &[(u64, &str)], word: u64) -> fmt::Result {
    match names.iter().find(|name| name.0 == word) {
        Some((_, name)) => write!(f, "{prefix}{name}"),
        None => word.fmt(f),
    }
}

#[rustfmt::skip]
const TAGS: &[(u64, &str)] = &[
    (0x01, "array_type"), (0x02, "class_type"), (0x04, "enumeration_type"), (0x08, "imported_declaration"),
    (0x0D, "member"), (0x0F, "pointer_type"), (0x10, "reference_type"), (0x13, "structure_type"), (0x16, "typedef"),
    (0x1C, "inheritance"), (0x26, "const_type"), (0x35, "volatile_type"), (0x37, "restrict_type"),
    (0x3A, "imported_module"), (0x100, "auto_variable"), (0x101, "arg_variable"),
];

const ENCODINGS: &[(u64, &str)] =
    &[(2, "boolean"), (4, "float"), (5, "signed"), (6, "signed_char"), (7, "unsigned"), (8, "unsigned_char")];

#[rustfmt::skip]
const FLAGS: &[(u64, &str)] = &[
    (1, "Private"), (2, "Protected"), (3, "Public"), (1 << 2, "FwdDecl"), (1 << 6, "Artificial"), (1 << 7, "Explicit"),
    (1 << 8, "Prototyped"), (1 << 10, "ObjectPointer"), (1 << 11, "Vector"), (1 << 12, "StaticMember"),
];

//! Serialised IR as metadata. A record is a tuple of `!"field:"` labels and their values.

use cranelift_entity::EntityRef;
use hlslc_ir::{FuncId, GlobalId, Type, Value};
use serde_json::Value as Tree;

use super::Printer;
use super::names::{identifier, quoted};

impl Printer<'_> {
    /// `separator !name !N`, if there is anything to say.
    pub(super) fn attachment(&mut self, separator: &str, name: &str, tree: Option<Tree>) -> String {
        let Some(tree) = tree else { return String::new() };
        let node = self.metadata(&if tree.is_object() { tree } else { Tree::Array(vec![tree]) });
        format!("{separator}!{name} {}", self.numbered(node))
    }

    /// Adds a tuple of `subject` and `changes` to a named node.
    pub(super) fn describe(&mut self, name: &'static str, subject: &str, changes: Option<Tree>) {
        let changes = changes.map(|tree| self.metadata(&tree));
        let parts: Vec<&str> =
            [subject].into_iter().filter(|text| !text.is_empty()).chain(changes.as_deref()).collect();
        let node = self.numbered(format!("!{{{}}}", parts.join(", ")));
        self.named_nodes.entry(name).or_default().push(node);
    }

    pub(super) fn numbered(&mut self, node: String) -> String {
        format!("!{}", self.nodes.insert_full(node).0)
    }

    fn metadata(&mut self, tree: &Tree) -> String {
        match tree {
            Tree::Null => "null".into(),
            Tree::Bool(truth) => format!("i1 {truth}"),
            Tree::String(text) => format!("!{}", quoted(text)),
            Tree::Number(number) if number.is_f64() => {
                format!("double 0x{:016X}", number.as_f64().map_or(0, f64::to_bits))
            }
            Tree::Number(number) if number.as_u64().is_some_and(|number| number < 1 << 31) => format!("i32 {number}"),
            Tree::Number(number) => format!("i64 {number}"),
            Tree::Array(items) => {
                format!("!{{{}}}", items.iter().map(|item| self.metadata(item)).collect::<Vec<_>>().join(", "))
            }
            Tree::Object(fields) => self.reference(tree).unwrap_or_else(|| {
                let fields = fields.iter().map(|(key, field)| format!("!\"{key}:\", {}", self.metadata(field)));
                format!("!{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }),
        }
    }

    fn reference(&mut self, tree: &Tree) -> Option<String> {
        let (kind, index) = tree.as_object()?.iter().next()?;
        let index = index.as_u64()? as usize;
        Some(match kind.as_str() {
            "@type" => match serde_json::from_value(tree.clone()).ok()? {
                Type::VOID => "token none".into(),
                ty => format!("{} poison", self.ty(ty)),
            },
            "@function" => format!("ptr @{}", identifier(&self.functions[FuncId::new(index)])),
            "@global" => {
                let global = GlobalId::new(index);
                let pointer = self.types.pointer(self.module.cx.globals[global].space);
                format!("{} @{}", self.ty(pointer), identifier(&self.globals[global]))
            }
            "@value" => {
                let value: Value = serde_json::from_value(tree.clone()).ok()?;
                format!("!{{!\"@value:\", {}}}", self.typed_constant(value))
            }
            _ => return None,
        })
    }
}

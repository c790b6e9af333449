//! `!hlslc.*` metadata back to the IR's own structures.

use hlslc_source::Loc;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Tree, json};

use super::{Importer, Symbol};
use crate::changes::{apply, to_tree};
use crate::parse::ast::{Metadata, Operand, OperandKind, TyData};
use crate::{Result, error};

/// Nodes can share their parts, so a short text can stand for a huge tree.
const MAX_NODES: u32 = 1 << 18;

impl Importer<'_> {
    /// `base`, with what the metadata says instead.
    pub(super) fn changed<T: Serialize + DeserializeOwned>(
        &mut self,
        base: T,
        node: Option<&Metadata>,
        loc: Loc,
    ) -> Result<T> {
        let Some(node) = node else { return Ok(base) };
        let tree = match self.tree(node, &mut { MAX_NODES }, loc)? {
            // A node must be a tuple, so a lone word is wrapped in one.
            Tree::Array(mut items) if items.len() == 1 => items.remove(0),
            tree => tree,
        };
        apply(&base, tree).or_else(|message| error(loc, format!("invalid `!hlslc` metadata: {message}")))
    }

    fn tree(&mut self, node: &Metadata, budget: &mut u32, loc: Loc) -> Result<Tree> {
        let Some(left) = budget.checked_sub(1) else { return error(loc, "the metadata is too large") };
        *budget = left;
        let ast = self.ast;
        match node {
            Metadata::Null => Ok(Tree::Null),
            Metadata::String(text) => Ok((**text).into()),
            Metadata::Value(operand) => self.leaf(operand),
            Metadata::Numbered(number) => match ast.metadata.get(number) {
                Some((node, _)) => self.nested(loc, |importer| importer.tree(node, budget, loc)),
                None => error(loc, format!("use of undefined metadata `!{number}`")),
            },
            Metadata::Tuple(items) => match &items[..] {
                [key, Metadata::Value(constant)] if label(key) == Some("@value") => {
                    Ok(to_tree(&self.constant(constant)?))
                }
                [key, ..] if label(key).is_some() => {
                    let field = |pair: &[Metadata]| match (label(&pair[0]), pair.get(1)) {
                        (Some(key), Some(value)) if !key.starts_with('@') => {
                            Ok((key.to_owned(), self.tree(value, budget, loc)?))
                        }
                        _ => error(loc, "a record must be pairs of a `!\"field:\"` and a value"),
                    };
                    items.chunks(2).map(field).collect()
                }
                _ => items.iter().map(|item| self.tree(item, budget, loc)).collect(),
            },
        }
    }

    fn leaf(&mut self, operand: &Operand) -> Result<Tree> {
        Ok(match (&operand.kind, self.ast.ty(operand.ty)) {
            (OperandKind::Bits(bits), TyData::Int(1)) => json!(*bits != 0),
            (OperandKind::Bits(bits), TyData::Float(64)) => json!(f64::from_bits(*bits)),
            (OperandKind::Bits(bits), _) => json!(*bits as i64),
            (OperandKind::Global(name), _) => match self.symbols.get(&**name) {
                Some(Symbol::Global(global)) => to_tree(global),
                Some(Symbol::Function(function)) => to_tree(function),
                _ => return error(operand.loc, format!("`@{name}` is neither a variable nor a function with a body")),
            },
            _ => to_tree(&self.ir_type(operand.ty, operand.loc)?),
        })
    }
}

fn label<'m>(item: &'m Metadata) -> Option<&'m str> {
    if let Metadata::String(text) = item { text.strip_suffix(':') } else { None }
}

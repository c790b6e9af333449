//! `!hlslc.*` metadata says only how a thing differs from what a reader would make of LLVM's own text.
//!
//! The difference is taken between serialised forms, so it follows the IR's definitions by itself.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Tree;

pub fn to_tree(value: &impl Serialize) -> Tree {
    serde_json::to_value(value).expect("the IR has no maps, so every key is a string")
}

/// `None` where the two are equal.
pub fn changes<T: Serialize>(value: &T, base: &T) -> Option<Tree> {
    difference(to_tree(value), &to_tree(base))
}

pub fn apply<T: Serialize + DeserializeOwned>(base: &T, changes: Tree) -> Result<T, String> {
    serde_json::from_value(merge(to_tree(base), changes)).map_err(|error| error.to_string())
}

fn is_reference(tree: &Tree) -> bool {
    tree.as_object().is_some_and(|object| object.keys().any(|key| key.starts_with('@')))
}

fn difference(value: Tree, base: &Tree) -> Option<Tree> {
    match (value, base) {
        (value, _) if value == *base => None,
        (Tree::Object(fields), Tree::Object(old)) if fields.keys().eq(old.keys()) && !is_reference(base) => {
            let changed = |(key, field): (String, Tree)| difference(field, &old[&key]).map(|field| (key, field));
            Some(fields.into_iter().filter_map(changed).collect())
        }
        (Tree::Array(items), Tree::Array(old)) if items.len() == old.len() && old.iter().all(Tree::is_object) => {
            let unchanged = || Tree::Array(Vec::new());
            Some(
                items.into_iter().zip(old).map(|(item, old)| difference(item, old).unwrap_or_else(unchanged)).collect(),
            )
        }
        (value, _) => Some(without_nulls(value)),
    }
}

/// An absent field reads back as `None`.
fn without_nulls(tree: Tree) -> Tree {
    match tree {
        Tree::Object(fields) if !fields.values().all(Tree::is_null) => {
            let present = fields.into_iter().filter(|(_, field)| !field.is_null());
            present.map(|(key, field)| (key, without_nulls(field))).collect()
        }
        Tree::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

fn merge(base: Tree, changes: Tree) -> Tree {
    match (base, changes) {
        (Tree::Object(mut fields), Tree::Object(changes)) if changes.keys().any(|key| fields.contains_key(key)) => {
            for (key, change) in changes {
                let field = fields.entry(key).or_insert(Tree::Null);
                *field = merge(field.take(), change);
            }
            Tree::Object(fields)
        }
        (Tree::Array(items), Tree::Array(changes))
            if items.len() == changes.len() && items.iter().all(Tree::is_object) =>
        {
            items.into_iter().zip(changes).map(|(item, change)| merge(item, change)).collect()
        }
        (base @ Tree::Object(_), Tree::Array(unchanged)) if unchanged.is_empty() => base,
        (_, changes) => changes,
    }
}

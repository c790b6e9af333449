//! Names, types, overloads, templates and constants: the untyped tree to a typed one.
//!
//! Every function is checked, whether or not an entry point reaches it; a template is checked once for each instance.
//! Where nothing is reported, every conversion in the result is explicit and no type is [`types::Type::Error`].

pub mod attributes;
pub mod builtins;
mod check;
pub mod constant;
mod describe;
pub mod inline_spirv;
mod options;
pub mod scalar;
pub mod tree;
pub mod types;

pub use builtins::names::name_kind;
pub use check::Checker;
pub use options::Options;

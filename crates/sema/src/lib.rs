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
pub mod scalar;
pub mod tree;
pub mod types;

pub use builtins::names::name_kind;
pub use check::Checker;
use hlslc_ir::{ShaderModel, TargetKind};
use hlslc_syntax::Version;

/// Not the stage: shaders of all stages can share the check of their headers.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Target {
    pub kind: TargetKind,
    pub model: ShaderModel,
    pub native_16bit: bool,
}

impl Target {
    fn is_spirv(self) -> bool {
        self.kind == TargetKind::Spirv
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Options {
    pub target: Target,
    /// Until [`Checker::set_stage`], what depends on it is an error.
    pub stage: Option<hlslc_ir::Stage>,
    pub version: Version,
    /// `-Gec`: uniform globals may be written.
    pub compatibility: bool,
    /// Ray payloads must say which stages read and write their members.
    pub payload_qualifiers: bool,
}

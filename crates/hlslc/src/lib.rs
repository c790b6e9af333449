//! Compiles HLSL or LLVM IR to DXIL or SPIR-V.
//!
//! The library has no global state, prints nothing, and reads no file unless asked. Equal input gives equal bytes.

mod diagnostic;
mod files;
mod options;
mod output;
mod pipeline;
mod stack;

pub use diagnostic::{Diagnostic, Error, Location, Severity};
pub use files::{FileSystem, Includes, Source};
pub use options::Options;
pub use output::Output;
pub use pipeline::{compile, compile_file, compile_with_includes, disassemble};

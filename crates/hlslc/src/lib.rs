//! Compiles HLSL or LLVM IR to DXIL for Direct3D 12, or to SPIR-V for Vulkan.
//!
//! ```
//! use hlslc::{Options, ShaderModel, Stage};
//!
//! let source = "float4 main(float4 color : COLOR) : SV_Target { return color * GAIN; }";
//! let options = Options::new(Stage::Pixel, ShaderModel::V6_0).define("GAIN", "2");
//! let output = hlslc::compile("tint.hlsl", source, &options)?;
//! assert!(output.object.starts_with(b"DXBC"));
//! # Ok::<(), hlslc::Error>(())
//! ```
//!
//! The library has no global state, so any number of threads can compile at once, and equal input gives equal bytes.
//! It prints nothing. It reads files only through [`compile_file`] or a [`FileSystem`]. A [`Batch`] compiles
//! shaders that share headers faster.

#![warn(missing_docs)]

mod diagnostic;
mod files;
mod options;
mod output;
mod pipeline;
mod stack;

pub use diagnostic::{Diagnostic, Error, Location, Severity};
pub use files::{FileSystem, Includes, Source};
pub use options::{Language, Options, ShaderModel, Stage, Vulkan};
pub use output::{Output, Pdb};
pub use pipeline::{Batch, compile, compile_file, compile_with_includes, disassemble};

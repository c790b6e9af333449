//! Runs any compiler's DXIL on the CPU, wave by wave, and reports races and other undefined behaviour.
//!
//! A [`Shader`] is decoded once into flat steps over registers. [`run`] executes it against a [`Host`], which owns
//! every resource; [`pipeline`] is the host that a YAML file describes. Groups run one after another, and a group's
//! waves take turns between barriers, so a run is repeatable. No input causes a panic or an endless run.

pub mod host;
mod machine;
pub mod pipeline;
mod program;
mod sanitizer;
mod scalar;

use hlslc_bitcode::container::{Container, is_container};
use hlslc_bitcode::dxil::ShaderKind;
use hlslc_rootsig::RootSignature;
use hlslc_source::{Loc, SourceMap};
pub use host::Host;
pub use machine::run;
pub use scalar::Scalar;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    /// The shader or the pipeline is at fault.
    Invalid,
    /// It may be valid, but it needs something that is not built.
    Unsupported,
    StepLimit,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// In [`Shader::sources`].
    pub loc: Loc,
}

impl Error {
    fn invalid(message: impl ToString) -> Error {
        Error { kind: ErrorKind::Invalid, message: message.to_string(), loc: Loc::NONE }
    }

    fn unsupported(what: impl std::fmt::Display) -> Error {
        Error { kind: ErrorKind::Unsupported, message: format!("{what} is not supported"), loc: Loc::NONE }
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Shader {
    program: program::Program,
    pub root_signature: Option<RootSignature>,
    /// The files in the shader's debug information, if it has any.
    pub sources: SourceMap,
}

impl Shader {
    /// From a container or raw bitcode. Of a library, the entry point named `entry` is taken.
    pub fn load(bytes: &[u8], entry: &str) -> Result<Shader> {
        let module = hlslc_bitcode::load(bytes).map_err(Error::invalid)?;
        let container = is_container(bytes).then(|| Container::parse(bytes)).transpose().map_err(Error::invalid)?;
        let parse =
            |part| RootSignature::deserialize(part).ok_or_else(|| Error::invalid("the root signature is malformed"));
        let root_signature = container.and_then(|container| container.part(*b"RTS0")).map(parse).transpose()?;
        let (program, sources) = program::decode(&module, entry)?;
        Ok(Shader { program, root_signature, sources })
    }

    pub fn kind(&self) -> ShaderKind {
        self.program.kind
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// A vertex or pixel shader runs [`GRAPHICS_GROUP`] invocations for each group.
    pub groups: [u32; 3],
    /// A power of two from 4 to 128. By default, the size that the shader asks for, or else 32.
    pub wave_size: Option<u32>,
    /// In instructions, summed over all threads.
    pub step_limit: u64,
    pub sanitize: bool,
    /// With a seed, each inexact result is rounded up or down at random. What then changes depends on rounding.
    pub random_rounding: Option<u64>,
}

/// Each four in a row are a quad.
pub const GRAPHICS_GROUP: u32 = 16;

impl Default for Options {
    fn default() -> Options {
        Options { groups: [1; 3], wave_size: None, step_limit: 200_000_000, sanitize: true, random_rounding: None }
    }
}

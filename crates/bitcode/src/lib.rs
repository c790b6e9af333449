//! LLVM 3.7 bitcode and the DXBC container, as DXIL uses them. Nothing here knows HLSL or the compiler's own IR.
//!
//! A [`Module`] is built by appending. Types, constants and metadata are interned, so equal ids mean equal things, and
//! an entity's operands have lower ids than it has (metadata cycles aside). Making one that nothing uses is harmless:
//! [`write()`] leaves it out.
//!
//! The writer trusts its module. The readers trust nothing: bad bytes give an [`Error`], and what they return can be
//! printed without a panic, though it need not be valid DXIL.

#[macro_use]
mod model;

mod codes;
pub mod container;
pub mod dxil;
mod print;
mod read;
mod write;

pub use model::*;
pub use print::{disassemble, print};
pub use read::read;
pub use write::{Keep, write};

/// Why some bytes could not be read.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error {
    /// Bytes from the start of the bitcode or container.
    pub offset: usize,
    pub message: String,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} (at byte {})", self.message, self.offset)
    }
}

impl std::error::Error for Error {}

/// The module in raw bitcode or in a container, with its debug information if that is embedded.
pub fn load(bytes: &[u8]) -> Result<Module, Error> {
    if !container::is_container(bytes) {
        return read(bytes);
    }
    let container = container::Container::parse(bytes)?;
    let missing = || Error { offset: 0, message: "the container holds no DXIL program".into() };
    let program = [*b"ILDB", *b"DXIL", *b"STAT"].into_iter().find_map(|tag| container.program(tag));
    read(program.ok_or_else(missing)?.1)
}

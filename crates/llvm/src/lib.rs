//! LLVM IR text, in and out.
//!
//! [`print`] writes any module as text that LLVM's parser accepts. [`read`] takes that text back unchanged, and takes
//! other front ends' text in three steps:
//!
//! 1. `parse` makes a tree of it.
//! 2. `import` makes IR of the tree. Values get their final form, but addresses are still byte offsets.
//! 3. `legalize` turns the addresses into typed paths, and the bindings into resources.
//!
//! A module that `read` gives has passed the verifier. Reading does not optimise, so that a pass can be tested on it.

mod changes;
mod handles;
mod import;
mod integers;
mod legalize;
mod parse;
mod print;
mod shapes;
mod triple;

use hlslc_ir::{Function, Module, Op, Type, TypeData, Types};
use hlslc_source::{Diagnostic, Loc};

pub use print::print;
pub use triple::triple;

/// How deep types, constants, metadata and inlined calls may nest.
pub const MAX_NESTING: u32 = 128;
/// How many instructions one function may grow to while it is read.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;
pub const MAX_TYPE_BYTES: u32 = 1 << 24;

/// A matrix is an array of its rows, under a type name that starts with this.
const MATRIX_PREFIX: &str = "matrix.";

pub struct Imported {
    pub module: Module,
    /// Unless the text is one that [`print`] wrote.
    pub foreign: Option<Foreign>,
}

/// What another front end's text says that the IR does not.
pub struct Foreign {
    /// The `x` of Vulkan 1.x.
    pub vulkan_minor: u8,
    pub maximal_reconvergence: bool,
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    /// Replaces the text's own.
    pub triple: Option<&'a str>,
    /// LLVM's optimiser merges accesses to different resources, behind a phi of their pointers. This parts them again.
    /// Without it the handles are merged, for `dxil-resource-access` to refuse.
    pub separates_resources: bool,
}

/// Reads `text`, whose first byte is at `start`. It stops at the first error.
pub fn read(text: &str, start: Loc, options: ReadOptions) -> Result<Imported> {
    let imported = import::import(&parse::parse(text, start)?, start, options)?;
    hlslc_ir::verify(&imported.module)?;
    Ok(imported)
}

#[cold]
fn error<T>(loc: Loc, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(loc, message)))
}

#[cold]
fn error_with_help<T>(loc: Loc, message: impl Into<String>, help: &str) -> Result<T> {
    Err(Box::new(Diagnostic::error(loc, message).help(help)))
}

fn check_size(func: &Function, loc: Loc) -> Result<()> {
    let fits = func.insts.len() + func.blocks.len() <= MAX_INSTRUCTIONS;
    if fits { Ok(()) } else { error(loc, format!("`{}` needs more than {MAX_INSTRUCTIONS} instructions", func.name)) }
}

/// Whether a name that contains `byte` can do without quotes.
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// Whether LLVM's `fast`, or the lack of it, says if the instruction is precise.
fn has_fast_math_flags(types: &Types, op: Op, result: Type) -> bool {
    match op {
        Op::Compare(predicate) => predicate.name().starts_with('f'),
        Op::Binary(_) | Op::FNeg | Op::Intrinsic(_) => {
            types.is_float(result) && !matches!(types[result], TypeData::Matrix { .. })
        }
        _ => false,
    }
}

//! LLVM IR text, in and out.

mod changes;
mod handles;
mod print;
mod triple;

pub use print::print;

/// Whether a name that contains `byte` can do without quotes.
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// A matrix is an array of its rows, under a type name that starts with this.
const MATRIX_PREFIX: &str = "matrix.";

/// Whether LLVM's `fast`, or the lack of it, says if the instruction is precise.
fn has_fast_math_flags(types: &hlslc_ir::Types, op: hlslc_ir::Op, result: hlslc_ir::Type) -> bool {
    use hlslc_ir::{Op, TypeData};
    match op {
        Op::Compare(predicate) => predicate.name().starts_with('f'),
        Op::Binary(_) | Op::FNeg | Op::Intrinsic(_) => {
            types.is_float(result) && !matches!(types[result], TypeData::Matrix { .. })
        }
        _ => false,
    }
}

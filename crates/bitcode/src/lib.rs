//! LLVM 3.7 bitcode and the DXBC container, as DXIL uses them. Nothing here knows HLSL or the compiler's own IR.
//!
//! A [`Module`] is built by appending. Types, constants and metadata are interned, so equal ids mean equal things, and
//! an entity's operands have lower ids than it has (metadata cycles aside). Making one that nothing uses is harmless:
//! the writer leaves it out.

mod model;

pub use model::*;

//! DXC's flags: one table, and the parser and help text that come from it.
//!
//! This crate knows how flags are spelt, not what they mean, and does no I/O. Every flag that DXC knows has a row, which
//! says that it works, has no effect, or is refused.

mod arguments;
mod depfile;
mod help;
mod split;
mod table;

pub use arguments::Arguments;
pub use help::help;
pub use split::split_line;
pub use table::Flag;

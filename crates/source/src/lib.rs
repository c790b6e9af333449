//! Source files, locations in them, interned names and diagnostics. Nothing here does I/O.

mod diagnostic;
mod map;
mod names;
mod render;
mod scan;

pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity};
pub use map::{Expansion, File, FileId, Loc, Position, SourceMap, Text};
pub use names::{Head, Names, Symbol};
pub use render::{Style, render};
pub use scan::{find_any_byte, find_byte};

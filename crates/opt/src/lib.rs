//! The passes that serve both targets. [`optimize`] runs them in order.
//!
//! Every pass takes and leaves a reducible function without aliases. None moves, merges or duplicates a convergent
//! or writing instruction across a branch, and none threads jumps or rotates loops, so control flow stays close to
//! the source.
//!
//! After [`optimize`]:
//! - Nothing is called but externals, and internal functions are empty.
//! - Statics and locals are values, except dynamically indexed arrays, which hold no structs, and locals whose
//!   address is given away.
//! - No struct or array is a value, except results, gather offsets, arguments of externals, and for SPIR-V the
//!   constants that fill group-shared memory.
//! - Only vectors are indexed dynamically as values.
//! - Each handle and pointer leads straight to its one resource or variable.
//! - No `Precise` or `NonUniform` marker is left, and each loop has a preheader and one latch.

mod aggregates;
mod copy;
mod dead_code;
mod handles;
mod inline;
mod loops;
mod memory;
mod nodes;
mod pipeline;
mod precise;
mod simplify;

pub use aggregates::split_aggregates;
pub use dead_code::remove_dead_code;
pub use handles::resolve_handles;
pub use inline::inline;
pub use loops::normalize_loops;
pub use memory::promote;
pub use nodes::check_node_tokens;
pub use pipeline::{Observer, PASSES, Pass, optimize};
pub use simplify::{Effort, simplify, simplify_with};

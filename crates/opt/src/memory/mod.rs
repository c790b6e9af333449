//! Passes on variables: which must stay in memory, and in what shape.

mod globals;
mod members;
mod promote;
mod shape;
mod ssa;

pub(crate) use globals::localize_statics;
pub(crate) use members::{split_struct_arrays, use_stage_members};
pub use promote::promote;
pub(crate) use promote::promote_to_aggregates;

use hlslc_ir::{Builder, Step, Type, TypeData, Types, Value};

/// The address of a part of what `root` points to.
pub(crate) fn follow_path(b: &mut Builder, root: Value, path: &[Step]) -> Value {
    path.iter().fold(root, |pointer, step| b.element(step.container, pointer, step.index))
}

pub(crate) fn contains_handle(types: &Types, ty: Type) -> bool {
    types.holds(ty, |part| matches!(part, TypeData::Handle(_)))
}

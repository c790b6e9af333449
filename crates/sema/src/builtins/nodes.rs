//! Which of a work graph's objects have which methods.

use hlslc_ir::{Intrinsic, NodeFlags as F};

use super::patterns::{UINT, VOID};
use super::{Builtin, Class, Lowering, Param, builtins};
use crate::types::{Object, ObjectKind};

macro_rules! receivers {
    ($($name:ident($flags:pat) = $condition:expr;)*) => {
        $(pub(crate) fn $name(object: &Object) -> bool {
            matches!(object.kind, ObjectKind::Node($flags) if $condition)
        })*
    };
}

receivers! {
    any_records(flags) = flags.is_records();
    one_record(flags) = flags.contains(F::INPUT) && flags.contains(F::THREAD);
    record_batch(flags) = flags.sharing() == F::GROUP || flags.contains(F::OUTPUT | F::THREAD);
    counted_input(flags) = flags.contains(F::INPUT) && !flags.contains(F::THREAD);
    shared_input(flags) = flags.contains(F::DISPATCH | F::WRITABLE);
    output_records(flags) = flags.contains(F::OUTPUT) && flags.is_records();
    node_output(flags) = !flags.is_records() && !flags.contains(F::ARRAY);
    record_output(flags) = flags == F::OUTPUT | F::WRITABLE;
    empty_output(flags) = flags == F::OUTPUT | F::EMPTY;
}

/// `outputs[index]`. The result's type depends on the array's.
pub(crate) static OUTPUT_ELEMENT: &[Builtin] = builtins! {
    subscript(index: UINT) VOID = Lowering::Named(Intrinsic::NodeOutputElement);
};

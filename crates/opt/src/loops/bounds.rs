//! How large an integer can be.

use hlslc_ir::{BinaryOp, CastOp, Context, Function, Intrinsic, Op, Type, Value};

const MAX_DEPTH: u32 = 4;
/// Of a phi.
const MAX_OPERANDS: usize = 4;

/// Of a scalar, taken as unsigned.
pub(super) fn upper_bound(cx: &Context, func: &Function, value: Value) -> Option<u64> {
    bound_within(cx, func, value, MAX_DEPTH)
}

fn bound_within(cx: &Context, func: &Function, value: Value, depth: u32) -> Option<u64> {
    let Some(inst) = func.inst(value) else { return cx.as_bits(value) };
    let depth = depth.checked_sub(1)?;
    let bound = |value| bound_within(cx, func, value, depth);
    let greatest = |values: &[Value]| values.iter().try_fold(0, |most, &value| Some(bound(value)?.max(most)));
    match (inst.op, &inst.args[..]) {
        (Op::Select, [_, choices @ ..]) | (Op::Phi, choices) if choices.len() <= MAX_OPERANDS => greatest(choices),
        (Op::Binary(BinaryOp::And) | Op::Intrinsic(Intrinsic::UMin), &[a, b]) => {
            [a, b].into_iter().filter_map(bound).min()
        }
        (Op::Binary(BinaryOp::UDiv | BinaryOp::LShr), &[a, _]) => bound(a),
        (Op::Binary(BinaryOp::URem), &[_, divisor]) => cx.as_bits(divisor)?.checked_sub(1),
        (Op::Cast(CastOp::ZExt), &[truth]) if func.type_of(cx, truth) == Type::BOOL => Some(1),
        _ => None,
    }
}

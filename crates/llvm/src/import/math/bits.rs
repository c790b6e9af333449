//! Functions of integers: counting bits, shifts, and arithmetic that overflows.

use hlslc_ir::BinaryOp::{self, *};
use hlslc_ir::Intrinsic::{self, *};
use hlslc_ir::Predicate::{self, *};
use hlslc_ir::{Builder, CastOp, Op, Type, Value};

use super::{Call, tuple};
use crate::integers::{low_bits, mask, sign_extend};

/// An intrinsic that gives `i32` lanes.
pub fn counted(b: &mut Builder, intrinsic: Intrinsic, x: Value) -> Value {
    let ty = b.cx.types.with_scalar(b.type_of(x), Type::I32);
    b.append(Op::Intrinsic(intrinsic), ty, &[x])
}

pub fn like_operand(b: &mut Builder, call: &Call, count: Value) -> Value {
    b.resize_int(count, b.cx.types.scalar(b.type_of(call.args[0])), CastOp::ZExt)
}

pub fn trailing_zeros(b: &mut Builder, call: &Call) -> Value {
    let position = counted(b, FirstBitLow, call.args[0]);
    let width = b.cx.int(b.type_of(position), call.bits.into());
    let count = b.math(UMin, &[position, width]);
    like_operand(b, call, count)
}

/// The position counted from the most significant bit, or the width where there is none.
pub fn from_top(b: &mut Builder, intrinsic: Intrinsic, call: &Call) -> Value {
    let position = counted(b, intrinsic, call.args[0]);
    let top = b.cx.int(b.type_of(position), (call.bits - 1).into());
    b.binary(Sub, top, position)
}

/// DirectX counts from the top, and SPIR-V from the bottom.
pub fn first_bit_high(b: &mut Builder, call: &Call, intrinsic: Intrinsic) -> Value {
    if b.cx.target.is_spirv() {
        return counted(b, intrinsic, call.args[0]);
    }
    let position = from_top(b, intrinsic, call);
    let (is_none, none) = (b.compare_with(Eq, position, call.bits.into()), b.cx.int(b.type_of(position), u64::MAX));
    b.select(is_none, none, position)
}

pub fn swap_bytes(b: &mut Builder, call: &Call) -> Value {
    (0..u64::from(call.bits / 8)).fold(b.cx.zero(b.type_of(call.args[0])), |swapped, byte| {
        let shifted = b.with_int(LShr, call.args[0], 8 * byte);
        let (low, high) = (b.with_int(And, shifted, 0xFF), b.with_int(Shl, swapped, 8));
        b.binary(Or, high, low)
    })
}

/// One operand is shifted by the count, and the other fills the gap.
pub fn funnel_shift(b: &mut Builder, call: &Call, shifts: [BinaryOp; 2], operands: [usize; 2]) -> Value {
    let count = b.with_int(URem, call.args[2], call.bits.into());
    let top = b.cx.int(b.type_of(count), (call.bits - 1).into());
    // In two steps, since a shift by the whole width is undefined.
    let (rest, other) = (b.binary(Sub, top, count), b.with_int(shifts[1], call.args[operands[1]], 1));
    let (shifted, filling) = (b.binary(shifts[0], call.args[operands[0]], count), b.binary(shifts[1], other, rest));
    let joined = b.binary(Or, shifted, filling);
    mask(b, joined, call.bits)
}

pub fn three_way(b: &mut Builder, call: &Call, greater: Predicate) -> Option<Value> {
    let [x, y] = [0, 1].map(|i| if greater == Sgt { sign_extend(b, call.args[i], call.bits) } else { call.args[i] });
    let scalar = Some(b.cx.types.scalar(call.result)).filter(|ty| matches!(*ty, Type::I16 | Type::I32 | Type::I64))?;
    let [above, below] = [(x, y), (y, x)].map(|(x, y)| {
        let holds = b.compare(greater, x, y);
        b.cast(CastOp::ZExt, holds, scalar)
    });
    let order = b.binary(Sub, above, below);
    Some(mask(b, order, call.result_bits))
}

/// The wrapped result, and whether it wrapped.
fn wrapping(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> [Value; 2] {
    let (x, y) = (call.args[0], call.args[1]);
    let result = b.binary(op, x, y);
    let result = mask(b, result, call.bits);
    let wrapped = match op {
        Mul => {
            let (one, most) = (b.cx.int(b.type_of(x), 1), b.cx.int(b.type_of(x), low_bits(call.bits)));
            let divisor = b.math(UMax, &[y, one]);
            let limit = b.binary(UDiv, most, divisor);
            b.compare(Ugt, x, limit)
        }
        _ if is_signed => {
            let (changed, other) = (b.binary(Xor, result, x), b.binary(Xor, y, if op == Add { result } else { x }));
            let both = b.binary(And, changed, other);
            b.compare_with(Ugt, both, low_bits(call.bits - 1))
        }
        _ => b.compare(Ult, if op == Add { result } else { x }, y),
    };
    [result, wrapped]
}

pub fn with_overflow(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> Value {
    let both = wrapping(b, call, op, is_signed);
    tuple(b, &both)
}

pub fn saturating(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> Value {
    let [result, wrapped] = wrapping(b, call, op, is_signed);
    let limit = if is_signed {
        let sign = b.with_int(LShr, call.args[0], (call.bits - 1).into());
        b.with_int(Add, sign, low_bits(call.bits - 1))
    } else {
        b.cx.int(b.type_of(result), if op == Add { low_bits(call.bits) } else { 0 })
    };
    b.select(wrapped, limit, result)
}

/// The high half, then the low.
pub fn wide_product(b: &mut Builder, call: &Call, extension: CastOp) -> Option<Value> {
    let [x, y] = [0, 1].map(|i| b.resize_int(call.args[i], Type::I64, extension));
    let low = b.binary(Mul, x, y);
    let halves = [b.with_int(LShr, low, 32), low].map(|half| b.cast(CastOp::Trunc, half, Type::I32));
    (call.bits == 32).then(|| tuple(b, &halves))
}

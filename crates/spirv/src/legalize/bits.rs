//! Integer and bit operations, in terms of the 32-bit ones that Vulkan has.

use hlslc_ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use hlslc_ir::{Builder, CastOp, Intrinsic, Predicate, Type, Value};

pub fn integer_type(bits: u32) -> Type {
    match bits {
        8 => Type::I8,
        16 => Type::I16,
        64 => Type::I64,
        _ => Type::I32,
    }
}

/// The low and the high 32 bits.
pub fn halves(b: &mut Builder, value: Value) -> [Value; 2] {
    [value, b.with_int(LShr, value, 32)].map(|half| b.cast(CastOp::Trunc, half, Type::I32))
}

pub fn join_halves(b: &mut Builder, low: Value, high: Value) -> Value {
    let [low, high] = [low, high].map(|half| b.cast(CastOp::ZExt, half, Type::I64));
    let high = b.with_int(Shl, high, 32);
    b.binary(Or, low, high)
}

/// Counts, finds or reverses the bits of a 16-bit or 64-bit value.
pub fn of_other_width(b: &mut Builder, intrinsic: Intrinsic, x: Value) -> Value {
    use Intrinsic::{CountBits, FirstBitHigh, FirstBitHighSigned, FirstBitLow, ReverseBits, SMax, UMin};
    let (scalar, bits) = (b.cx.types.scalar(b.type_of(x)), b.cx.types.bits(b.type_of(x)));
    if bits < 32 {
        let wide = b.cast(if intrinsic == FirstBitHighSigned { CastOp::SExt } else { CastOp::ZExt }, x, Type::I32);
        let result = b.math(intrinsic, &[wide]);
        if intrinsic != ReverseBits {
            return result;
        }
        let lowered = b.with_int(LShr, result, (32 - bits).into());
        return b.cast(CastOp::Trunc, lowered, scalar);
    }
    if intrinsic == FirstBitHighSigned {
        let sign = b.with_int(AShr, x, 63);
        let magnitude = b.binary(Xor, x, sign);
        return of_other_width(b, FirstBitHigh, magnitude);
    }
    let [low, high] = halves(b, x).map(|half| b.math(intrinsic, &[half]));
    match intrinsic {
        CountBits => b.binary(Add, low, high),
        ReverseBits => join_halves(b, high, low),
        _ => {
            // This leaves the -1 of an empty half as it is.
            let high = b.with_int(Or, high, 32);
            b.math(if intrinsic == FirstBitLow { UMin } else { SMax }, &[low, high])
        }
    }
}

/// The four bytes of a word, as `i32` lanes.
pub fn unpack(b: &mut Builder, word: Value, is_signed: bool) -> Value {
    let distances = [24, 16, 8, 0].map(|distance| b.cx.u32(distance));
    let (copies, distances) = (b.splat(word, 4), b.vector(&distances));
    let at_top = b.binary(Shl, copies, distances);
    b.with_int(if is_signed { AShr } else { LShr }, at_top, 24)
}

pub fn pack(b: &mut Builder, lanes: Value, range: Option<[i64; 2]>) -> Value {
    let mut lanes = b.resize_int(lanes, Type::I32, CastOp::SExt);
    if let Some(range) = range {
        let [low, high] = range.map(|end| b.cx.int(b.type_of(lanes), end as u64));
        lanes = b.math(Intrinsic::SClamp, &[lanes, low, high]);
    }
    let distances = [0, 8, 16, 24].map(|distance| b.cx.u32(distance));
    let (bytes, distances) = (b.with_int(And, lanes, 0xff), b.vector(&distances));
    let placed = b.binary(Shl, bytes, distances);
    reduce(b, Or, placed)
}

pub fn reduce(b: &mut Builder, op: BinaryOp, vector: Value) -> Value {
    let lanes = b.parts(vector);
    lanes[1..].iter().fold(lanes[0], |sum, &lane| b.binary(op, sum, lane))
}

pub fn dot_of_bytes(b: &mut Builder, args: &[Value], is_signed: bool) -> Value {
    let [x, y] = [args[1], args[2]].map(|word| unpack(b, word, is_signed));
    let products = b.binary(Mul, x, y);
    let dot = reduce(b, Add, products);
    b.binary(Add, args[0], dot)
}

pub fn masked_difference(b: &mut Builder, args: &[Value]) -> Value {
    let [reference, source] = [args[0], args[1]].map(|word| unpack(b, word, false));
    let difference = b.binary(Sub, reference, source);
    let (distance, zero) = (b.math(Intrinsic::SAbs, &[difference]), b.cx.zero(b.type_of(difference)));
    let is_masked = b.compare(Predicate::Eq, reference, zero);
    let counted = b.select(is_masked, zero, distance);
    let sum = reduce(b, Add, counted);
    b.binary(Add, args[2], sum)
}

pub fn is_normal(b: &mut Builder, x: Value) -> Value {
    let bits = b.cx.types.bits(b.type_of(x));
    let (fraction_bits, largest_exponent) = match bits {
        16 => (10, 0x1f),
        32 => (23, 0xff),
        _ => (52, 0x7ff),
    };
    let integer = b.cast(CastOp::Bitcast, x, integer_type(bits));
    let shifted = b.with_int(LShr, integer, fraction_bits);
    let exponent = b.with_int(And, shifted, largest_exponent);
    let above_least = b.with_int(Sub, exponent, 1);
    b.compare_with(Predicate::Ult, above_least, largest_exponent - 1)
}

pub fn add_with_carry(b: &mut Builder, ty: Type, args: &[Value]) -> Value {
    let sum = b.binary(Add, args[0], args[1]);
    let carry = b.compare(Predicate::Ult, sum, args[0]);
    b.construct(ty, &[sum, carry])
}

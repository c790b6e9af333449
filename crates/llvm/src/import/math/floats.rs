//! Functions of floats.

use hlslc_ir::BinaryOp::*;
use hlslc_ir::Intrinsic::{self, *};
use hlslc_ir::Predicate::*;
use hlslc_ir::{Builder, CastOp, Op, Type, Value};

use super::bits::counted;
use super::{Call, is_scalar};
use crate::integers::to_bits;

/// `n` as floats, with the type of `x`.
fn float_like(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let ty = b.type_of(x);
    let n = if is_scalar(b, n) { b.splat(n, b.cx.types.lanes(ty)) } else { n };
    Some(b.cast(CastOp::SiToFp, n, b.cx.types.scalar(ty))).filter(|&float| b.type_of(float) == ty)
}

pub fn ldexp(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let n = float_like(b, x, n)?;
    let power = b.math(Exp2, &[n]);
    Some(b.binary(FMul, x, power))
}

/// A shader's `pow` takes no negative base.
pub fn integer_power(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let one = b.cx.float(b.type_of(x), 1.0);
    if let Some(exponent) = b.cx.as_signed(n) {
        let mut power = one;
        for bit in (0..64 - exponent.unsigned_abs().leading_zeros()).rev() {
            power = if power == one { one } else { b.binary(FMul, power, power) };
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                power = if power == one { x } else { b.binary(FMul, power, x) };
            }
        }
        return Some(if exponent < 0 { b.binary(FDiv, one, power) } else { power });
    }
    let (exponent, base) = (float_like(b, x, n)?, b.math(FAbs, &[x]));
    let magnitude = b.math(Pow, &[base, exponent]);
    let (signed, is_odd) = (copy_sign(b, magnitude, x), b.cast(CastOp::Trunc, n, Type::BOOL));
    let (power, is_zero) = (b.select(is_odd, signed, magnitude), b.compare_with(Eq, n, 0));
    Some(b.select(is_zero, one, power))
}

pub fn copy_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let (ty, sign) = (b.type_of(magnitude), to_bits(b, sign));
    let (is_negative, positive) = (b.compare_with(Slt, sign, 0), b.math(FAbs, &[magnitude]));
    let negative = b.emit(Op::FNeg, ty, &[positive]);
    b.select(is_negative, negative, positive)
}

pub fn round_away(b: &mut Builder, x: Value) -> Value {
    let whole = b.math(Trunc, &[x]);
    let fraction = b.binary(FSub, x, whole);
    let doubled = b.with_float(FMul, fraction, 2.0);
    let carry = b.math(Trunc, &[doubled]);
    let (rounded, is_whole) = (b.binary(FAdd, whole, carry), b.compare(Oeq, x, whole));
    b.select(is_whole, x, rounded)
}

pub fn keeping_nans(b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
    let (has_nan, nan) = (b.compare(Uno, args[0], args[1]), b.cx.float(b.type_of(args[0]), f64::NAN));
    let chosen = b.math(intrinsic, args);
    b.select(has_nan, nan, chosen)
}

/// Each class is a range of bit patterns.
pub fn is_in_classes(b: &mut Builder, call: &Call) -> Option<Value> {
    let (classes, bits) = (b.cx.as_bits(call.args[1])?, to_bits(b, call.args[0]));
    let (sign, normal) =
        (1u64 << (call.bits - 1), b.cx.float(b.cx.types.scalar(b.type_of(call.args[0])), f64::INFINITY));
    let infinity = b.cx.as_bits(normal)?;
    let normal = 1 << infinity.trailing_zeros();
    let quiet = infinity + normal / 2;
    // The class's bit in the mask for a positive number and for a negative one, then the range of magnitudes.
    let ranges = [
        ([6, 5], 0..1),
        ([7, 4], 1..normal),
        ([8, 3], normal..infinity),
        ([9, 2], infinity..infinity + 1),
        ([0, 0], infinity + 1..quiet),
        ([1, 1], quiet..sign),
    ];
    let mut found = b.compare_with(Ult, bits, 0);
    for (class_bits, range) in ranges {
        for (_, sign) in class_bits.into_iter().zip([0, sign]).filter(|(bit, _)| classes >> bit & 1 == 1) {
            let distance = b.with_int(Sub, bits, sign | range.start);
            let is_inside = b.compare_with(Ult, distance, range.end - range.start);
            found = b.binary(Or, found, is_inside);
        }
    }
    Some(found)
}

pub fn unpack_halves(b: &mut Builder, packed: Value) -> Option<Value> {
    (b.type_of(packed) == Type::I32).then(|| {
        let floats = [packed, b.with_int(LShr, packed, 16)].map(|half| b.intrinsic(F16ToF32, Type::F32, &[half]));
        b.vector(&floats)
    })
}

pub fn pack_halves(b: &mut Builder, floats: Value) -> Option<Value> {
    let [low, high] =
        b.parts(floats)[..].try_into().ok().map(|pair: [Value; 2]| pair.map(|x| counted(b, F32ToF16, x)))?;
    let high = b.with_int(Shl, high, 16);
    Some(b.binary(Or, low, high))
}

//! The DXIL operations that depend on nothing but their arguments.

use hlslc_bitcode::dxil::OpCode::{self, *};
use smallvec::smallvec;

use super::{Args, Scalars};
use crate::Scalar;
use crate::scalar::Fpu;

/// `None` if `op` is not one of them.
pub fn evaluate(fpu: &mut Fpu, op: OpCode, args: Args) -> Option<Scalars> {
    let ty = args.step.result.ty;
    if let Some(function) = float_function(op) {
        return Some(args.each(|args| {
            let [a, b, c] = std::array::from_fn(|index| fpu.operand(ty, args.bits(index)));
            fpu.round(ty, function(a, b, c))
        }));
    }
    if let Some(function) = bits_function(op) {
        return Some(args.each(function));
    }
    let (a, b) = (u64::from(args.u32(0)), u64::from(args.u32(1)));
    let halves = |bits: u64| smallvec![bits >> 32, bits & 0xFFFF_FFFF];
    let elements = || (0..args.step.arg(0).len).map(|element| args.at(element));
    let dot = |first: usize, len| (first..first + len).map(|i| args.float(i) * args.float(i + len)).sum::<f64>();
    Some(match op {
        FMad => args.each(|args| {
            let [a, b, c] = std::array::from_fn(|index| fpu.operand(ty, args.bits(index)));
            let product = ty.decode(fpu.round(ty, a * b));
            fpu.round(ty, product + c)
        }),
        Dot2 | Dot3 | Dot4 => {
            let len = args.step.args.len() / 2;
            smallvec![sum_of_products(fpu, ty, (0..len).map(|index| [args.float(index), args.float(index + len)]))]
        }
        FDot => smallvec![sum_of_products(fpu, ty, elements().map(|args| args.floats(0)))],
        Dot2AddHalf => smallvec![fpu.round(ty, args.float(0) + dot(1, 2))],
        LegacyF32ToF16 => args.each(|args| fpu.round(Scalar::F16, args.float(0))),
        VectorReduceAnd => smallvec![elements().fold(u64::MAX, |all, args| all & args.bits(0))],
        VectorReduceOr => smallvec![elements().fold(0, |all, args| all | args.bits(0))],
        IMul => halves(args.signed(0).wrapping_mul(args.signed(1)) as u64),
        UMul => halves(a * b),
        UDiv => [a.checked_div(b), a.checked_rem(b)].map(|part| part.unwrap_or(u32::MAX.into())).into_iter().collect(),
        UAddc => smallvec![(a + b) & 0xFFFF_FFFF, (a + b) >> 32],
        USubb => smallvec![a.wrapping_sub(b) & 0xFFFF_FFFF, (a < b).into()],
        SplitDouble => smallvec![a, args.bits(0) >> 32],
        Unpack4x8 => args.each(|each| byte(args.u32(1), each.element % 4, args.u32(0) == 1) as u64),
        _ => return None,
    })
}

/// Rounds after each operation, as a chain of `mad`s may.
fn sum_of_products(fpu: &mut Fpu, ty: Scalar, factors: impl Iterator<Item = [f64; 2]>) -> u64 {
    factors.fold(ty.encode(-0.0), |sum, [a, b]| {
        let product = ty.decode(fpu.round(ty, a * b));
        fpu.round(ty, ty.decode(sum) + product)
    })
}

fn float_function(op: OpCode) -> Option<fn(f64, f64, f64) -> f64> {
    Some(match op {
        Saturate => |x, _, _| if x > 0.0 { x.min(1.0) } else { 0.0 },
        Cos => |x, _, _| libm::cos(x),
        Sin => |x, _, _| libm::sin(x),
        Tan => |x, _, _| libm::tan(x),
        Acos => |x, _, _| libm::acos(x),
        Asin => |x, _, _| libm::asin(x),
        Atan => |x, _, _| libm::atan(x),
        Hcos => |x, _, _| libm::cosh(x),
        Hsin => |x, _, _| libm::sinh(x),
        Htan => |x, _, _| libm::tanh(x),
        Exp => |x, _, _| libm::exp2(x),
        Log => |x, _, _| libm::log2(x),
        Frc => |x, _, _| x - x.floor(),
        Sqrt => |x, _, _| x.sqrt(),
        Rsqrt => |x, _, _| 1.0 / x.sqrt(),
        RoundNe => |x, _, _| x.round_ties_even(),
        RoundNi => |x, _, _| x.floor(),
        RoundPi => |x, _, _| x.ceil(),
        RoundZ => |x, _, _| x.trunc(),
        FMax => |a, b, _| maximum(a, b),
        FMin => |a, b, _| -maximum(-a, -b),
        Fma => f64::mul_add,
        _ => return None,
    })
}

/// Ignores a NaN, and prefers a positive zero.
pub fn maximum(a: f64, b: f64) -> f64 {
    if b.is_nan() || (!a.is_nan() && a.total_cmp(&b).is_gt()) { a } else { b }
}

fn bits_function(op: OpCode) -> Option<fn(Args) -> u64> {
    Some(match op {
        FAbs => |x| x.bits(0) & x.ty(0).truncate(u64::MAX) >> 1,
        IsNaN => |x| x.float(0).is_nan().into(),
        IsInf => |x| x.float(0).is_infinite().into(),
        IsFinite => |x| x.float(0).is_finite().into(),
        IsNormal => |x| (x.float(0).is_normal() && !x.ty(0).is_subnormal(x.bits(0))).into(),
        Bfrev => |x| x.bits(0).reverse_bits() >> (64 - x.ty(0).bits()),
        Countbits => |x| x.bits(0).count_ones().into(),
        FirstbitLo => |x| if x.bits(0) == 0 { u64::MAX } else { x.bits(0).trailing_zeros().into() },
        FirstbitHi => |x| zeros_above(x.ty(0), x.bits(0)),
        FirstbitSHi => |x| zeros_above(x.ty(0), (x.signed(0) ^ x.signed(0) >> 63) as u64),
        IMax => |x| x.signed(0).max(x.signed(1)) as u64,
        IMin => |x| x.signed(0).min(x.signed(1)) as u64,
        UMax => |x| x.bits(0).max(x.bits(1)),
        UMin => |x| x.bits(0).min(x.bits(1)),
        IMad | UMad => |x| x.bits(0).wrapping_mul(x.bits(1)).wrapping_add(x.bits(2)),
        Msad => |x| {
            let pairs = (0..4).map(|index| [0, 1].map(|source| byte(x.u32(source), index, false)));
            let sum: u64 = pairs.filter(|&[reference, _]| reference != 0).map(|[a, b]| a.abs_diff(b)).sum();
            x.bits(2).wrapping_add(sum)
        },
        Ibfe => |x| extract_field(x, x.signed(2) as u64, true),
        Ubfe => |x| extract_field(x, x.bits(2), false),
        Bfi => |x| {
            let [width, offset] = [0, 1].map(|index| x.u32(index) % x.ty(2).bits());
            let field = ((1 << width) - 1) << offset;
            x.bits(2) << offset & field | x.bits(3) & !field
        },
        MakeDouble => |x| x.bits(1) << 32 | x.bits(0),
        BitcastI16toF16 | BitcastF16toI16 | BitcastI32toF32 | BitcastF32toI32 | BitcastI64toF64 | BitcastF64toI64 => {
            |x| x.bits(0)
        }
        LegacyF16ToF32 => |x| Scalar::F16.resize(x.bits(0), false, Scalar::F32),
        LegacyDoubleToFloat => |x| Scalar::F32.encode(x.float(0)),
        LegacyDoubleToSInt32 => |x| x.float(0) as i32 as u64,
        LegacyDoubleToUInt32 => |x| (x.float(0) as u32).into(),
        Dot4AddI8Packed => |x| packed_dot(x, true),
        Dot4AddU8Packed => |x| packed_dot(x, false),
        Pack4x8 => |x| {
            let (least, greatest) = [(i64::MIN, i64::MAX), (0, 255), (-128, 127)][x.u32(0) as usize % 3];
            (1..=4).rev().fold(0, |packed, index| packed << 8 | x.signed(index).clamp(least, greatest) as u64 & 255)
        },
        CheckAccessFullyMapped => |_| 1,
        _ => return None,
    })
}

/// All ones if no bit is set.
fn zeros_above(ty: Scalar, bits: u64) -> u64 {
    if bits == 0 { u64::MAX } else { bits.leading_zeros().wrapping_sub(64 - ty.bits()).into() }
}

fn byte(packed: u32, index: u32, signed: bool) -> i64 {
    let byte = packed.to_le_bytes()[index as usize];
    if signed { (byte as i8).into() } else { byte.into() }
}

fn packed_dot(args: Args, signed: bool) -> u64 {
    let product = |index| byte(args.u32(1), index, signed) * byte(args.u32(2), index, signed);
    args.bits(0).wrapping_add_signed((0..4).map(product).sum())
}

/// `value` is already extended to 64 bits.
fn extract_field(args: Args, value: u64, signed: bool) -> u64 {
    let [width, offset] = [0, 1].map(|index| args.u32(index) % args.ty(2).bits());
    let shifted = if signed { (value as i64 >> offset) as u64 } else { value >> offset };
    if width == 0 {
        0
    } else {
        Scalar::Int(width as u8).resize(Scalar::Int(width as u8).truncate(shifted), signed, Scalar::Int(64))
    }
}

//! The value of an operation on one lane.

use std::f64::consts::PI;

use half::f16;

use crate::{BinaryOp, CastOp, Intrinsic, Op, Predicate};

#[derive(Clone, Copy, Default)]
pub(super) struct Number {
    pub bits: u64,
    pub width: u32,
}

impl Number {
    pub fn signed(self) -> i64 {
        (self.bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    pub fn float(self) -> f64 {
        match self.width {
            16 => f16::from_bits(self.bits as u16).to_f64(),
            32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }
}

/// Not yet cut or rounded to the result's type. A `double` is wide enough for that second rounding to be harmless.
pub(super) enum Outcome {
    Bits(u64),
    Float(f64),
}

use Outcome::{Bits, Float};

/// `width` is that of the result. Missing operands are zero.
pub(super) fn evaluate(op: Op, [a, b, c]: [Number; 3], width: u32) -> Option<Outcome> {
    match op {
        Op::Binary(op) => Some(binary(op, a, b)),
        Op::FNeg => Some(Bits(a.bits ^ a.sign_bit())),
        Op::Compare(predicate) => Some(Bits(compare(predicate, a, b).into())),
        Op::Cast(op) => Some(cast(op, a, width)),
        Op::Intrinsic(intrinsic) => match float_function(intrinsic, a.float(), b.float(), c.float()) {
            Some(result) => Some(Float(result)),
            None => bit_function(intrinsic, a, b, c).map(Bits),
        },
        _ => None,
    }
}

fn binary(op: BinaryOp, a: Number, b: Number) -> Outcome {
    use BinaryOp::*;
    let shift = b.bits % u64::from(a.width);
    match op {
        UDiv | SDiv | URem | SRem if b.bits == 0 => Bits(u64::MAX),
        Add => Bits(a.bits.wrapping_add(b.bits)),
        Sub => Bits(a.bits.wrapping_sub(b.bits)),
        Mul => Bits(a.bits.wrapping_mul(b.bits)),
        UDiv => Bits(a.bits / b.bits),
        URem => Bits(a.bits % b.bits),
        SDiv => Bits(a.signed().wrapping_div(b.signed()) as u64),
        SRem => Bits(a.signed().wrapping_rem(b.signed()) as u64),
        Shl => Bits(a.bits << shift),
        LShr => Bits(a.bits >> shift),
        AShr => Bits((a.signed() >> shift) as u64),
        And => Bits(a.bits & b.bits),
        Or => Bits(a.bits | b.bits),
        Xor => Bits(a.bits ^ b.bits),
        FAdd => Float(a.float() + b.float()),
        FSub => Float(a.float() - b.float()),
        FMul => Float(a.float() * b.float()),
        FDiv => Float(a.float() / b.float()),
        FRem => Float(libm::fmod(a.float(), b.float())),
    }
}

fn compare(predicate: Predicate, a: Number, b: Number) -> bool {
    use Predicate::*;
    let order = match predicate {
        Eq | Ne | Ult | Ule | Ugt | Uge => Some(a.bits.cmp(&b.bits)),
        Slt | Sle | Sgt | Sge => Some(a.signed().cmp(&b.signed())),
        _ => a.float().partial_cmp(&b.float()),
    };
    predicate.holds_for(order)
}

fn cast(op: CastOp, a: Number, width: u32) -> Outcome {
    let signed_max = i64::MAX >> (64 - width);
    match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast => Bits(a.bits),
        CastOp::SExt => Bits(a.signed() as u64),
        CastOp::FpTrunc | CastOp::FpExt => Float(a.float()),
        CastOp::FpToUi => Bits((a.float() as u64).min(u64::MAX >> (64 - width))),
        CastOp::FpToSi => Bits((a.float() as i64).clamp(!signed_max, signed_max) as u64),
        // Rounding 64 bits to a `double` first would round twice.
        CastOp::UiToFp if width == 32 => Float((a.bits as f32).into()),
        CastOp::SiToFp if width == 32 => Float((a.signed() as f32).into()),
        CastOp::UiToFp => Float(a.bits as f64),
        CastOp::SiToFp => Float(a.signed() as f64),
    }
}

/// Zero for a NaN.
fn saturate(x: f64) -> f64 {
    if x > 0.0 { x.min(1.0) } else { 0.0 }
}

fn float_function(intrinsic: Intrinsic, x: f64, y: f64, z: f64) -> Option<f64> {
    use Intrinsic::*;
    Some(match intrinsic {
        Saturate => saturate(x),
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Tan => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Atan2 => libm::atan2(x, y),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        // As in DXC, a constant base may be negative, though devices give no number for one.
        Pow => libm::pow(x, y),
        Sqrt => libm::sqrt(x),
        Rsqrt => 1.0 / libm::sqrt(x),
        Frac => x - libm::floor(x),
        Floor => libm::floor(x),
        Ceil => libm::ceil(x),
        Trunc => libm::trunc(x),
        Round => libm::roundeven(x),
        Degrees => x * (180.0 / PI),
        Radians => x * (PI / 180.0),
        FMin => libm::fmin(x, y),
        FMax => libm::fmax(x, y),
        FClamp => libm::fmin(libm::fmax(x, y), z),
        FMad => x * y + z,
        Fma => libm::fma(x, y, z),
        Fmod => libm::fmod(x, y),
        Lerp => x + z * (y - x),
        Step => f64::from(u8::from(y >= x || x.is_nan() || y.is_nan())),
        SmoothStep => {
            let t = saturate((z - x) / (y - x));
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

fn bit_function(intrinsic: Intrinsic, a: Number, b: Number, c: Number) -> Option<u64> {
    use Intrinsic::*;
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match intrinsic {
        FAbs => a.bits & !a.sign_bit(),
        FSign => (i64::from(a.float() > 0.0) - i64::from(a.float() < 0.0)) as u64,
        IsNan => a.float().is_nan().into(),
        IsInf => a.float().is_infinite().into(),
        IsFinite => a.float().is_finite().into(),
        IsNormal => match a.width {
            16 => f16::from_bits(a.bits as u16).is_normal().into(),
            32 => f32::from_bits(a.bits as u32).is_normal().into(),
            _ => a.float().is_normal().into(),
        },
        F16ToF32 => f16::from_bits(a.bits as u16).to_f32().to_bits().into(),
        // Devices round in different directions, so only what needs no rounding is folded.
        F32ToF16 => Some(f16::from_f64(a.float())).filter(|half| half.to_f64() == a.float())?.to_bits().into(),
        MakeDouble => a.bits | b.bits << 32,
        SAbs => a.signed().unsigned_abs(),
        SMin => a.signed().min(b.signed()) as u64,
        SMax => a.signed().max(b.signed()) as u64,
        UMin => a.bits.min(b.bits),
        UMax => a.bits.max(b.bits),
        SClamp => a.signed().max(b.signed()).min(c.signed()) as u64,
        UClamp => a.bits.max(b.bits).min(c.bits),
        SMad | UMad => a.bits.wrapping_mul(b.bits).wrapping_add(c.bits),
        ReverseBits => a.bits.reverse_bits() >> (64 - a.width),
        CountBits => a.bits.count_ones().into(),
        SSign => a.signed().signum() as u64,
        FirstBitLow => highest_bit(a.bits & a.bits.wrapping_neg()),
        FirstBitHigh => highest_bit(a.bits),
        FirstBitHighSigned => highest_bit((a.signed() ^ (a.signed() >> 63)) as u64),
        _ => return None,
    })
}

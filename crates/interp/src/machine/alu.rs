//! LLVM's own operations on values. Where LLVM leaves a result undefined, it is the one that Direct3D gives.

use hlslc_bitcode::{BinaryOp, CastOp, Predicate, RmwOp};

use super::{Args, Scalars};
use crate::Scalar;
use crate::program::Action;
use crate::scalar::Fpu;

pub fn binary(fpu: &mut Fpu, op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    use BinaryOp::*;
    let mut float = |operation: fn(f64, f64) -> f64| fpu.round(ty, operation(fpu.operand(ty, a), fpu.operand(ty, b)));
    let shift = || b % u64::from(ty.bits());
    ty.truncate(match op {
        FAdd => float(|a, b| a + b),
        FSub => float(|a, b| a - b),
        FMul => float(|a, b| a * b),
        FDiv => float(|a, b| a / b),
        FRem => float(libm::fmod),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        SDiv if ty.truncate(b) == 0 => 0,
        UDiv | URem | SRem if ty.truncate(b) == 0 => u64::MAX,
        UDiv => a / b,
        URem => a % b,
        SDiv => ty.signed(a).wrapping_div(ty.signed(b)) as u64,
        SRem => ty.signed(a).wrapping_rem(ty.signed(b)) as u64,
        Shl => a << shift(),
        LShr => a >> shift(),
        AShr => (ty.signed(a) >> shift()) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
    })
}

pub fn compare(fpu: &Fpu, predicate: Predicate, args: Args) -> bool {
    use std::cmp::Ordering::*;

    use Predicate::*;
    let (ty, a, b) = (args.ty(0), args.bits(0), args.bits(1));
    match predicate {
        Eq => a == b,
        Ne => a != b,
        Ugt => a > b,
        Uge => a >= b,
        Ult => a < b,
        Ule => a <= b,
        Sgt => ty.signed(a) > ty.signed(b),
        Sge => ty.signed(a) >= ty.signed(b),
        Slt => ty.signed(a) < ty.signed(b),
        Sle => ty.signed(a) <= ty.signed(b),
        _ => {
            let outcome = match fpu.operand(ty, a).partial_cmp(&fpu.operand(ty, b)) {
                Some(Equal) => FOeq,
                Some(Greater) => FOgt,
                Some(Less) => FOlt,
                None => FUno,
            };
            predicate as u8 & outcome as u8 != 0
        }
    }
}

pub fn cast(fpu: &mut Fpu, op: CastOp, args: Args) -> u64 {
    let (from, to) = (args.ty(0), args.step.result.ty);
    let greatest = to.truncate(u64::MAX);
    match op {
        CastOp::SExt => args.signed(0) as u64,
        CastOp::FpToUi => (args.float(0) as u64).min(greatest),
        CastOp::FpToSi => (args.float(0) as i64).clamp(!(greatest >> 1) as i64, (greatest >> 1) as i64) as u64,
        // Going through `f64` would round twice.
        CastOp::UiToFp if from.bits() == 64 && to == Scalar::F32 => (args.bits(0) as f32).to_bits().into(),
        CastOp::SiToFp if from.bits() == 64 && to == Scalar::F32 => (args.signed(0) as f32).to_bits().into(),
        CastOp::UiToFp => fpu.round(to, args.bits(0) as f64),
        CastOp::SiToFp => fpu.round(to, args.signed(0) as f64),
        CastOp::FpTrunc | CastOp::FpExt => fpu.round(to, fpu.operand(from, args.bits(0))),
        // Between vectors of different lengths.
        CastOp::Bitcast => (0..to.bits()).fold(0, |bits, bit| {
            let source = args.element * to.bits() + bit;
            bits | (args.at(source / from.bits()).bits(0) >> (source % from.bits()) & 1) << bit
        }),
        _ => args.bits(0),
    }
}

/// The operations that only move scalars about.
pub fn rearrange(args: Args) -> Scalars {
    let step = args.step;
    let scalar = |args: Args| match step.action {
        Action::Select => args.bits(if args.bits(0) != 0 { 1 } else { 2 }),
        Action::ExtractElement => args.at(args.u32(1)).bits(0),
        Action::InsertElement => args.bits(if args.element == args.u32(2) { 1 } else { 0 }),
        Action::ShuffleVector => match args.u32(2).checked_sub(step.arg(0).len) {
            Some(index) => args.at(index).bits(1),
            None => args.at(args.u32(2)).bits(0),
        },
        Action::InsertValue(first) => match args.element.checked_sub(first).filter(|&index| index < step.arg(1).len) {
            Some(index) => args.at(index).bits(1),
            None => args.bits(0),
        },
        _ => unreachable!("every other action has its own code"),
    };
    (0..step.result.len).map(|element| scalar(args.at(element))).collect()
}

/// What an atomic operation leaves in memory.
pub fn atomic(op: RmwOp, ty: Scalar, old: u64, operand: u64) -> u64 {
    ty.truncate(match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => old.wrapping_add(operand),
        RmwOp::Sub => old.wrapping_sub(operand),
        RmwOp::And => old & operand,
        RmwOp::Nand => !(old & operand),
        RmwOp::Or => old | operand,
        RmwOp::Xor => old ^ operand,
        RmwOp::Max => ty.signed(old).max(ty.signed(operand)) as u64,
        RmwOp::Min => ty.signed(old).min(ty.signed(operand)) as u64,
        RmwOp::UMax => old.max(operand),
        RmwOp::UMin => old.min(operand),
    })
}

//! Exact folding: what holds for every input, whether or not the instruction is precise.
//!
//! Arithmetic follows Direct3D where LLVM leaves it undefined: conversions saturate, and a division by zero gives all
//! ones. So no division by a constant zero survives. Specialisation constants are never looked into.

mod composite;
mod constant;
mod identity;
mod scalar;

pub use constant::evaluate;

use crate::{Builder, Const, Context, Intrinsic, Op, Type, Value};

/// A simpler value for an instruction with resolved operands, which `builder` may have to build.
#[inline]
pub fn fold(builder: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if args.iter().all(|arg| arg.is_const())
        && let Some(result) = evaluate(builder.cx, op, ty, args)
    {
        return Some(result);
    }
    match (op, args) {
        (Op::Extract, &[composite, index]) => composite::extract(builder, ty, composite, index),
        (Op::Construct, _) => composite::construct(builder, ty, args),
        (Op::Insert, &[composite, part, index]) => composite::insert(builder, ty, composite, part, index),
        (Op::Load, &[pointer]) => composite::load(builder, ty, pointer),
        (Op::Binary(op), &[a, b]) => identity::binary(builder, op, ty, a, b),
        (Op::Compare(predicate), &[a, b]) => identity::compare(builder, predicate, ty, a, b),
        (Op::Cast(op), &[value]) => identity::cast(builder, op, ty, value),
        (Op::Select, &[condition, a, b]) => identity::select(builder, condition, a, b),
        (Op::FNeg, &[value]) => builder.func.operands_of(value, Op::FNeg).map(|[inner]| inner),
        _ => None,
    }
}

impl Op {
    /// Whether each lane of the result depends on the same lane of the operands alone.
    pub fn is_lanewise(self) -> bool {
        match self {
            Op::Binary(_) | Op::FNeg | Op::Compare(_) | Op::Cast(_) | Op::Select => true,
            Op::Intrinsic(intrinsic) => {
                (Intrinsic::FAbs..=Intrinsic::MakeDouble).contains(&intrinsic)
                    || (Intrinsic::SAbs..=Intrinsic::FirstBitHighSigned).contains(&intrinsic)
            }
            _ => false,
        }
    }

    /// Whether the first two operands may change places.
    pub fn is_commutative(self) -> bool {
        use crate::BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
        use crate::Predicate::{Eq, FUne, Ne, Oeq};
        use Intrinsic::{FDot, FMad, FMax, FMin, SMax, SMin, UMax, UMin};
        matches!(
            self,
            Op::Binary(Add | Mul | And | Or | Xor | FAdd | FMul)
                | Op::Compare(Eq | Ne | Oeq | FUne)
                | Op::Intrinsic(FMin | FMax | SMin | SMax | UMin | UMax | FMad | FDot)
        )
    }
}

impl crate::Function {
    /// The resolved operands of `value`, if it is an `op`.
    #[inline]
    pub fn operands_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let inst = self.inst(value).filter(|inst| inst.op == op)?;
        Some(<[Value; N]>::try_from(&inst.args[..]).ok()?.map(|arg| self.resolve(arg)))
    }
}

impl Context {
    /// The bits of a scalar constant, or of every lane of a vector constant.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        match self.constant(value)? {
            Const::Scalar(_, bits) => Some(*bits),
            Const::Zero(_) => Some(0),
            Const::Composite(_, lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => self.as_bits(lanes[0]),
            _ => None,
        }
    }

    /// A float constant, or every lane of a vector constant. `value` must be made of floats.
    #[inline]
    pub fn splat_float(&self, value: Value) -> Option<f64> {
        let width = self.types.bits(self.constant(value)?.ty());
        Some(scalar::Number { bits: self.splat_bits(value)?, width }.float())
    }

    /// A constant that folding can look into: not an address, a string or a specialisation constant.
    #[inline]
    pub fn is_literal(&self, value: Value) -> bool {
        use Const::{Composite, Poison, Scalar, Undef, Zero};
        matches!(self.constant(value), Some(Scalar(..) | Composite(..) | Zero(_) | Undef(_) | Poison(_)))
    }
}

//! Operations that give one of their operands, or a constant, whatever the other is.

use std::cmp::Ordering;

use super::constant::spreads_undef;
use crate::{BinaryOp, Builder, CastOp, Op, Predicate, Type, Value};

pub(super) fn binary(b: &mut Builder, op: BinaryOp, ty: Type, x: Value, y: Value) -> Option<Value> {
    use BinaryOp::*;
    if !x.is_const() && !y.is_const() {
        return match op {
            And | Or if x == y => Some(x),
            Sub | Xor if x == y => Some(b.cx.zero(ty)),
            _ => None,
        };
    }
    if b.cx.is_undef(x) || b.cx.is_undef(y) {
        if spreads_undef(b.cx, Op::Binary(op)) {
            return Some(b.cx.undef(ty));
        }
        let [x, y] = [x, y].map(|operand| if b.cx.is_undef(operand) { b.cx.zero(ty) } else { operand });
        return Some(b.binary(op, x, y));
    }
    let (x, y) = if !y.is_const() && Op::Binary(op).is_commutative() { (y, x) } else { (x, y) };
    if matches!(op, Shl | LShr | AShr | UDiv | SDiv | URem | SRem) && b.cx.is_zero(x) {
        return Some(x);
    }
    let (bits, width) = (b.cx.splat_bits(y)?, b.cx.types.bits(ty).clamp(1, 64));
    let ones = u64::MAX >> (64 - width);
    match (op, bits) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr | FSub, 0) | (Mul | UDiv | SDiv, 1) => Some(x),
        (Mul | And, 0) => Some(y),
        (UDiv | SDiv | URem | SRem, 0) => Some(b.cx.int(ty, ones)),
        (URem | SRem, 1) => Some(b.cx.zero(ty)),
        (And, _) if bits == ones => Some(x),
        (Or, _) if bits == ones => Some(y),
        (FAdd, _) if bits == 1 << (width - 1) => Some(x),
        (FMul | FDiv, _) if b.cx.splat_float(y) == Some(1.0) => Some(x),
        _ => None,
    }
}

pub(super) fn compare(b: &mut Builder, predicate: Predicate, ty: Type, x: Value, y: Value) -> Option<Value> {
    if b.cx.is_undef(x) || b.cx.is_undef(y) {
        let [x, y] = [x, y].map(|operand| if b.cx.is_undef(operand) { b.cx.zero(b.type_of(x)) } else { operand });
        return Some(b.compare(predicate, x, y));
    }
    if x == y && !b.cx.types.is_float(b.type_of(x)) {
        return Some(b.cx.int(ty, predicate.holds_for(Some(Ordering::Equal)).into()));
    }
    // A `bool` that went through an integer.
    if predicate == Predicate::Ne && b.cx.is_zero(y) {
        let narrow = b.func.operands_of(x, Op::Cast(CastOp::ZExt)).map_or(x, |[narrow]| narrow);
        return (b.type_of(narrow) == ty).then_some(narrow);
    }
    None
}

pub(super) fn cast(b: &mut Builder, op: CastOp, ty: Type, value: Value) -> Option<Value> {
    use CastOp::*;
    let inner = b.func.inst(value)?;
    let Op::Cast(first) = inner.op else { return (op == Bitcast && inner.ty == ty).then_some(value) };
    let source = b.func.resolve(inner.args[0]);
    let (from, to) = (b.cx.types.bits(b.type_of(source)), b.cx.types.bits(ty));
    let direct = match (first, op) {
        (Bitcast, Bitcast) | (ZExt, ZExt | SExt) | (SExt, SExt) | (Trunc, Trunc) | (FpExt, FpExt) => first,
        (ZExt | SExt, Trunc) | (FpExt, FpTrunc) if from < to => first,
        (ZExt | SExt, Trunc) | (FpExt, FpTrunc) => op,
        _ => return None,
    };
    Some(if b.type_of(source) == ty { source } else { b.emit(Op::Cast(direct), ty, &[source]) })
}

pub(super) fn select(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    match b.cx.splat_bits(condition) {
        Some(0) => Some(y),
        Some(_) => Some(x),
        None if x == y || b.cx.is_undef(y) => Some(x),
        None if b.cx.is_undef(x) || b.cx.is_undef(condition) => Some(y),
        None => None,
    }
}

impl Predicate {
    /// `None` stands for a NaN on either side.
    pub fn holds_for(self, order: Option<Ordering>) -> bool {
        use Predicate::*;
        let Some(order) = order else { return matches!(self, FUeq | FUne | FUlt | FUle | FUgt | FUge | Uno) };
        match self {
            Eq | Oeq | FUeq => order.is_eq(),
            Ne | One | FUne => order.is_ne(),
            Ult | Slt | Olt | FUlt => order.is_lt(),
            Ule | Sle | Ole | FUle => order.is_le(),
            Ugt | Sgt | Ogt | FUgt => order.is_gt(),
            Uge | Sge | Oge | FUge => order.is_ge(),
            Ord => true,
            Uno => false,
        }
    }

    /// The predicate that holds just where this one does not.
    pub fn inverse(self) -> Predicate {
        use Predicate::*;
        #[rustfmt::skip]
        const PAIRS: &[(Predicate, Predicate)] = &[
            (Eq, Ne), (Ult, Uge), (Ule, Ugt), (Slt, Sge), (Sle, Sgt),
            (Oeq, FUne), (One, FUeq), (Olt, FUge), (Ole, FUgt), (Ogt, FUle), (Oge, FUlt), (Ord, Uno),
        ];
        self.partner(PAIRS)
    }

    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        self.partner(&[
            (Ult, Ugt),
            (Ule, Uge),
            (Slt, Sgt),
            (Sle, Sge),
            (Olt, Ogt),
            (Ole, Oge),
            (FUlt, FUgt),
            (FUle, FUge),
        ])
    }

    fn partner(self, pairs: &[(Predicate, Predicate)]) -> Predicate {
        let pair = pairs.iter().find(|&&(a, b)| a == self || b == self);
        pair.map_or(self, |&(a, b)| if a == self { b } else { a })
    }
}

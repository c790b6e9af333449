//! Exact rewrites that look at the instructions behind the operands. A constant operand comes second where it can.

use hlslc_ir::BinaryOp::{self, *};
use hlslc_ir::fold::evaluate;
use hlslc_ir::{Args, Builder, CastOp, Intrinsic, Op, Predicate, Type, TypeData, Value};

/// How many instructions deep a search for known bits or lanes goes.
const MAX_DEPTH: u32 = 4;

pub(super) fn apply(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let rewritten = match (op, args) {
        (Op::Binary(FAdd | FSub | FMul | FDiv | FRem), &[x, y]) => float_signs(b, op, ty, x, y),
        (Op::Binary(op), &[x, y]) if b.cx.is_literal(y) => with_constant(b, op, ty, x, y),
        (Op::Binary(op), &[x, y]) => cancel(b, op, x, y).or_else(|| cancel_swapped(b, op, x, y)),
        (Op::Compare(predicate), &[x, y]) => compare(b, predicate, ty, x, y),
        (Op::Select, &[condition, x, y]) => select(b, ty, condition, x, y),
        (Op::Intrinsic(intrinsic), _) => idempotent(b, intrinsic, args),
        (Op::Extract, _) => return constant_lane(b, op, args),
        _ => None,
    };
    rewritten.or_else(|| on_both_constants(b, op, ty, args))
}

/// `x`, for `!x`.
pub(super) fn negated(b: &Builder, value: Value) -> Option<Value> {
    let [inner, ones] = b.func.operands_of(value, Op::Binary(Xor))?;
    (b.cx.splat_bits(ones) == Some(1) && b.cx.types.bits(b.func[value].ty) == 1).then_some(inner)
}

/// A lane of vector arithmetic whose operands are constant in that lane alone.
pub(super) fn constant_lane(b: &mut Builder, op: Op, args: &[Value]) -> Option<Value> {
    fn lane_of(b: &mut Builder, vector: Value, lane: u32, depth: u32) -> Option<Value> {
        let vector = b.func.resolve(vector);
        let Some(inst) = b.func.inst(vector) else {
            return b.cx.constant_part(vector, lane);
        };
        let TypeData::Vector(scalar, count) = b.cx.types[inst.ty] else { return None };
        if inst.op == Op::Construct {
            return Some(b.func.resolve(*inst.args.get(lane as usize)?)).filter(|part| part.is_const());
        }
        let (op, args) = (inst.op, Args::from_slice(&inst.args));
        if depth == 0 || !op.is_lanewise() || b.cx.types.lanes(b.type_of(args[0])) != count {
            return None;
        }
        let lanes: Args = args.iter().map(|&arg| lane_of(b, arg, lane, depth - 1)).collect::<Option<_>>()?;
        evaluate(b.cx, op, scalar, &lanes)
    }
    let (Op::Extract, &[vector, index]) = (op, args) else { return None };
    lane_of(b, vector, b.cx.as_u32(index)?, MAX_DEPTH)
}

/// The bits of an integer that may be set, in any lane.
fn possible_bits(b: &Builder, value: Value, depth: u32) -> u64 {
    let value = b.func.resolve(value);
    let all = u64::MAX >> (64 - b.cx.types.bits(b.type_of(value)).clamp(1, 64));
    let Some(inst) = b.func.inst(value).filter(|_| depth > 0) else { return b.cx.splat_bits(value).unwrap_or(all) };
    let operand = |position: usize| possible_bits(b, inst.args[position], depth - 1);
    let shift = || b.cx.splat_bits(inst.args[1]).filter(|&shift| shift < u64::from(all.count_ones()));
    let up_to = |bits: u64| u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0);
    all & match inst.op {
        Op::Binary(And) => operand(0) & operand(1),
        Op::Binary(Or | Xor) => operand(0) | operand(1),
        Op::Binary(Add) => up_to(operand(0).saturating_add(operand(1))),
        Op::Binary(Shl) => shift().map_or(all, |shift| operand(0) << shift),
        Op::Binary(LShr) => shift().map_or_else(|| up_to(operand(0)), |shift| operand(0) >> shift),
        Op::Cast(CastOp::ZExt) => operand(0),
        Op::Select => operand(1) | operand(2),
        _ => all,
    }
}

fn with_constant(b: &mut Builder, op: BinaryOp, ty: Type, x: Value, constant: Value) -> Option<Value> {
    let (bits, width) = (b.cx.splat_bits(constant), u64::from(b.cx.types.bits(ty)));
    if let Some([inner, first]) = b.func.operands_of(x, Op::Binary(op)).filter(|&[_, first]| b.cx.is_literal(first)) {
        let total_shift = bits.zip(b.cx.splat_bits(first)).map(|(a, b)| a.saturating_add(b));
        let combined = match op {
            Add | Mul | And | Or | Xor => Some(b.binary(op, first, constant)),
            Shl | LShr | AShr => total_shift.filter(|&total| total < width).map(|total| b.cx.int(ty, total)),
            _ => None,
        };
        if let Some(combined) = combined {
            return Some(b.binary(op, inner, combined));
        }
    }
    // Shifting there and back clears the bits that fell off.
    if let (Shl | LShr, Some(shift)) = (op, bits.filter(|&shift| shift < width))
        && let Some([inner, first]) = b.func.operands_of(x, Op::Binary(if op == Shl { LShr } else { Shl }))
        && first == constant
    {
        let mask = b.cx.int(ty, if op == Shl { u64::MAX << shift } else { u64::MAX >> (64 - width + shift) });
        return Some(b.binary(And, inner, mask));
    }
    let power = bits.filter(|bits| bits.is_power_of_two()).map(|bits| u64::from(bits.ilog2()));
    let (op, operand) = match op {
        Sub => {
            let zero = b.cx.zero(ty);
            (Add, b.binary(Sub, zero, constant))
        }
        Mul => (Shl, b.cx.int(ty, power?)),
        UDiv => (LShr, b.cx.int(ty, power?)),
        URem => (And, b.cx.int(ty, (1 << power?) - 1)),
        And => {
            let (mask, possible) = (bits?, possible_bits(b, x, MAX_DEPTH));
            return if possible & mask == 0 { Some(b.cx.zero(ty)) } else { (possible & !mask == 0).then_some(x) };
        }
        LShr => return (possible_bits(b, x, MAX_DEPTH).checked_shr(bits? as u32)? == 0).then(|| b.cx.zero(ty)),
        Xor if width == 1 && bits == Some(1) => {
            let inst = b.func.inst(x)?;
            let (Op::Compare(predicate), &[left, right]) = (inst.op, &inst.args[..]) else { return None };
            return Some(b.compare(predicate.inverse(), left, right));
        }
        _ => return None,
    };
    Some(b.binary(op, x, operand))
}

/// An operation that undoes or repeats the one that made `x`.
fn cancel(b: &mut Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    let inst = b.func.inst(x)?;
    let (Op::Binary(inner), &[p, q]) = (inst.op, &inst.args[..]) else { return None };
    let (p, q) = (b.func.resolve(p), b.func.resolve(q));
    let other = if p == y { Some(q) } else { (q == y).then_some(p) };
    match (inner, op) {
        (Add, Sub) | (Xor, Xor) => other,
        (Sub, Add) if q == y => Some(p),
        (Sub, Add) if b.cx.is_zero(p) => Some(b.binary(Sub, y, q)),
        (And, And) | (Or, Or) => other.map(|_| x),
        (And, Or) | (Or, And) => other.map(|_| y),
        _ => None,
    }
}

fn cancel_swapped(b: &mut Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    Op::Binary(op).is_commutative().then(|| cancel(b, op, y, x))?
}

/// Negations that cancel, or that a subtraction or a constant can absorb.
fn float_signs(b: &mut Builder, op: Op, ty: Type, x: Value, y: Value) -> Option<Value> {
    let [plain_x, plain_y] = [x, y].map(|operand| b.func.operands_of(operand, Op::FNeg).map(|[inner]| inner));
    let Op::Binary(op) = op else { return None };
    match (op, plain_x, plain_y) {
        (FAdd, _, Some(y)) => Some(b.binary(FSub, x, y)),
        (FAdd, Some(x), _) => Some(b.binary(FSub, y, x)),
        (FSub, _, Some(y)) => Some(b.binary(FAdd, x, y)),
        (FMul | FDiv, Some(x), Some(y)) => Some(b.binary(op, x, y)),
        (FMul | FDiv, Some(x), _) if b.cx.is_literal(y) => {
            let opposite = b.emit(Op::FNeg, ty, &[y]);
            Some(b.binary(op, x, opposite))
        }
        _ => None,
    }
}

fn compare(b: &mut Builder, predicate: Predicate, ty: Type, x: Value, y: Value) -> Option<Value> {
    use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    if x.is_const() && !y.is_const() {
        return Some(b.compare(predicate.swapped(), y, x));
    }
    let (bits, operand_type) = (b.cx.splat_bits(y)?, b.type_of(x));
    if b.cx.types.is_float(operand_type) {
        return None;
    }
    let (highest, sign) = (possible_bits(b, x, MAX_DEPTH), 1 << (b.cx.types.bits(operand_type).clamp(1, 64) - 1));
    let known = match predicate {
        Eq | Ne if bits & !highest != 0 => Some(predicate == Ne),
        Eq | Ne if operand_type == ty => return Some(if (bits == 1) == (predicate == Eq) { x } else { b.not(x) }),
        Slt | Sle | Sgt | Sge if (highest | bits) & sign != 0 => None,
        Eq | Ne => None,
        Ugt | Ule if bits == 0 && highest != 0 => return Some(b.compare(if predicate == Ugt { Ne } else { Eq }, x, y)),
        Ult | Ule | Ugt | Uge | Slt | Sle | Sgt | Sge => {
            let [least, most] = [0, highest].map(|bound| predicate.holds_for(Some(bound.cmp(&bits))));
            (least == most).then_some(least)
        }
        _ => None,
    };
    known.map(|truth| b.cx.int(ty, truth.into()))
}

fn select(b: &mut Builder, ty: Type, condition: Value, x: Value, y: Value) -> Option<Value> {
    if let Some(plain) = negated(b, condition) {
        return Some(b.select(plain, y, x));
    }
    let same_choice = |side: Value| b.func.operands_of::<3>(side, Op::Select).filter(|inner| inner[0] == condition);
    match (same_choice(x), same_choice(y)) {
        (Some([_, x, _]), _) => return Some(b.select(condition, x, y)),
        (_, Some([_, _, y])) => return Some(b.select(condition, x, y)),
        _ => {}
    }
    let (if_true, if_false) = (b.cx.splat_bits(x), b.cx.splat_bits(y));
    if b.type_of(condition) != ty {
        return None;
    }
    match (if_true, if_false) {
        (Some(0), Some(1)) => Some(b.not(condition)),
        (Some(1), _) => Some(b.binary(Or, condition, y)),
        (_, Some(0)) => Some(b.binary(And, condition, x)),
        _ if x == condition => Some(b.binary(Or, condition, y)),
        _ if y == condition => Some(b.binary(And, condition, x)),
        _ => None,
    }
}

fn idempotent(b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let inner = b.func.inst(*args.first()?).map(|inst| inst.op);
    match (intrinsic, args) {
        (FMin | FMax | SMin | SMax | UMin | UMax, &[x, y]) if x == y => Some(x),
        (UMax, &[x, y]) if b.cx.is_zero(y) => Some(x),
        (UMin, &[_, y]) if b.cx.is_zero(y) => Some(y),
        (FAbs | Saturate | SAbs, &[x]) if inner == Some(Op::Intrinsic(intrinsic)) => Some(x),
        (FAbs, &[x]) if inner == Some(Op::Intrinsic(Saturate)) => Some(x),
        (FAbs, &[x]) if inner == Some(Op::FNeg) => Some(b.math(FAbs, &[b.func.resolve(b.func[x].args[0])])),
        (Floor | Ceil | Trunc | Round, &[x]) if matches!(inner, Some(Op::Intrinsic(Floor | Ceil | Trunc | Round))) => {
            Some(x)
        }
        (FClamp, &[x, low, high]) if b.cx.is_zero(low) && b.cx.splat_float(high) == Some(1.0) => {
            Some(b.math(Saturate, &[x]))
        }
        (SMad | UMad, &[x, y, z]) if b.cx.is_zero(x) || b.cx.is_zero(y) => Some(z),
        (Ddx | Ddy | DdxCoarse | DdyCoarse | DdxFine | DdyFine | Fwidth, &[x]) if x.is_const() => {
            Some(b.cx.zero(b.type_of(x)))
        }
        (Discard, &[condition]) if b.cx.is_zero(condition) => Some(b.cx.undef(Type::VOID)),
        _ => None,
    }
}

/// An operation on constants and one value that can only be one of a few constants.
fn on_both_constants(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let (&[variable] | &[variable, _]) = args else { return None };
    if !matches!(op, Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::FNeg)
        || !args[1..].iter().all(|arg| arg.is_const())
    {
        return None;
    }
    let inst = b.func.inst(variable)?;
    let (source, source_type) = (inst.op, inst.ty);
    let apply = |b: &mut Builder, value: Value| {
        let operands = [b.func.resolve(value), args[args.len() - 1]];
        evaluate(b.cx, op, ty, &operands[..args.len()])
    };
    let (condition, choices) = match (source, &inst.args[..]) {
        (Op::Select, &[condition, x, y]) => (condition, [x, y]),
        (Op::Cast(_), &[condition])
            if b.cx.types.bits(b.type_of(condition)) == 1 && matches!(op, Op::Compare(_) | Op::Cast(_)) =>
        {
            let [x, y] = [1, 0].map(|truth| b.cx.int(b.type_of(condition), truth));
            (condition, [evaluate(b.cx, source, source_type, &[x])?, evaluate(b.cx, source, source_type, &[y])?])
        }
        (Op::Phi, operands) if matches!(op, Op::Compare(_)) && operands.iter().all(|operand| operand.is_const()) => {
            let results: Args =
                Args::from_slice(operands).iter().map(|&operand| apply(b, operand)).collect::<Option<_>>()?;
            return results.iter().all(|&result| result == results[0]).then(|| results[0]);
        }
        _ => return None,
    };
    if b.cx.types.lanes(source_type) != b.cx.types.lanes(ty) {
        return None;
    }
    let (x, y) = (apply(b, choices[0])?, apply(b, choices[1])?);
    Some(b.select(b.func.resolve(condition), x, y))
}

//! Rewrites that may change rounding, the sign of a zero, or what becomes of infinities and NaNs.

use hlslc_ir::BinaryOp::{self, FAdd, FDiv, FMul, FSub};
use hlslc_ir::{Builder, Const, InstFlags, Intrinsic, Op, Type, Value};

pub(super) fn apply(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    match (op, args) {
        (Op::Binary(op @ (FAdd | FSub | FMul | FDiv)), &[x, y]) => {
            identity(b, op, ty, x, y).or_else(|| gather_constants(b, op, ty, x, y))
        }
        (Op::FNeg, &[x]) => match (loose(b, x, FSub), loose(b, x, FMul)) {
            (Some([p, q]), _) => Some(b.binary(FSub, q, p)),
            (_, Some([p, factor])) if b.cx.is_literal(factor) => {
                let opposite = b.emit(Op::FNeg, ty, &[factor]);
                Some(b.binary(FMul, p, opposite))
            }
            _ => None,
        },
        (Op::Intrinsic(intrinsic), _) => function(b, intrinsic, ty, args),
        _ => None,
    }
}

/// The operands of `value`, if it is an `op` that is not precise.
pub(super) fn loose(b: &Builder, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
    b.func.operands_of(value, Op::Binary(op)).filter(|_| !b.func[value].flags.contains(InstFlags::PRECISE))
}

fn identity(b: &mut Builder, op: BinaryOp, ty: Type, x: Value, y: Value) -> Option<Value> {
    match (op, b.cx.splat_float(x), b.cx.splat_float(y)) {
        (FAdd | FSub, _, Some(0.0)) => Some(x),
        (FMul, _, Some(0.0)) | (FDiv, Some(0.0), _) => Some(b.cx.zero(ty)),
        (FMul, _, Some(-1.0)) => Some(b.emit(Op::FNeg, ty, &[x])),
        (FSub, Some(0.0), _) => Some(b.emit(Op::FNeg, ty, &[y])),
        (FSub, ..) if x == y => Some(b.cx.zero(ty)),
        (FDiv, ..) if x == y => Some(b.cx.float(ty, 1.0)),
        (FSub, ..) => loose(b, x, FAdd).and_then(|[p, q]| if p == y { Some(q) } else { (q == y).then_some(p) }),
        (FAdd, ..) => {
            [(x, y), (y, x)].into_iter().find_map(|(x, y)| loose(b, x, FSub).filter(|&[_, q]| q == y)).map(|[p, _]| p)
        }
        _ => None,
    }
}

/// `x op y`, unless a lane overflows or vanishes: that would lose more than rounding does.
pub(super) fn combine(b: &mut Builder, op: BinaryOp, ty: Type, x: Value, y: Value) -> Option<Value> {
    let result = hlslc_ir::fold::evaluate(b.cx, Op::Binary(op), ty, &[x, y])?;
    let check = if matches!(op, FMul | FDiv) { Intrinsic::IsNormal } else { Intrinsic::IsFinite };
    let flags = b.cx.types.with_scalar(ty, Type::BOOL);
    let is_safe = hlslc_ir::fold::evaluate(b.cx, Op::Intrinsic(check), flags, &[result])?;
    (b.cx.splat_bits(is_safe) == Some(1) && !matches!(b.cx.constant(result), Some(Const::Undef(_)))).then_some(result)
}

fn gather_constants(b: &mut Builder, op: BinaryOp, ty: Type, x: Value, y: Value) -> Option<Value> {
    if op == FSub && b.cx.is_literal(x) {
        return from_constant(b, ty, x, y);
    }
    if !b.cx.is_literal(y) {
        return None;
    }
    let with_constant = |b: &Builder, op| loose(b, x, op).filter(|&[_, constant]| b.cx.is_literal(constant));
    let after_constant = |b: &Builder, op| loose(b, x, op).filter(|&[constant, _]| b.cx.is_literal(constant));
    match op {
        FSub => {
            let opposite = b.emit(Op::FNeg, ty, &[y]);
            Some(b.binary(FAdd, x, opposite))
        }
        FDiv => {
            let one = b.cx.float(ty, 1.0);
            let reciprocal = combine(b, FDiv, ty, one, y)?;
            Some(b.binary(FMul, x, reciprocal))
        }
        _ => {
            let inverse = if op == FAdd { FSub } else { FDiv };
            if let Some([inner, first]) = with_constant(b, op) {
                let both = combine(b, op, ty, first, y)?;
                return Some(b.binary(op, inner, both));
            }
            let [first, inner] = after_constant(b, inverse)?;
            let both = combine(b, op, ty, first, y)?;
            Some(b.binary(inverse, both, inner))
        }
    }
}

/// `c - (v + k)` is `(c - k) - v`, and `c - (k - v)` is `v + (c - k)`, for constants `c` and `k`.
fn from_constant(b: &mut Builder, ty: Type, c: Value, y: Value) -> Option<Value> {
    if let Some([v, k]) = loose(b, y, FAdd) {
        let difference = combine(b, FSub, ty, c, k)?;
        return Some(b.binary(FSub, difference, v));
    }
    let [k, v] = loose(b, y, FSub)?;
    let difference = combine(b, FSub, ty, c, k)?;
    Some(b.binary(FAdd, v, difference))
}

fn function(b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    use Intrinsic::{Cross, FDot, FMad, Lerp, MatrixMultiply, Pow};
    if !matches!(intrinsic, FMad | FDot | Cross | MatrixMultiply | Lerp | Pow) {
        return None;
    }
    let is = |value: Value, number: f64| b.cx.splat_float(value) == Some(number);
    match (intrinsic, args) {
        (FMad, &[x, y, z]) if is(x, 0.0) || is(y, 0.0) => Some(z),
        (FMad, &[x, y, z]) if is(y, 1.0) => Some(b.binary(FAdd, x, z)),
        (FMad, &[x, y, z]) if is(z, 0.0) => Some(b.binary(FMul, x, y)),
        (FDot | Cross | MatrixMultiply, &[x, y]) if is(x, 0.0) || is(y, 0.0) => Some(b.cx.zero(ty)),
        (Lerp, &[x, y, t]) if x == y || is(t, 0.0) => Some(x),
        (Lerp, &[_, y, t]) if is(t, 1.0) => Some(y),
        (Pow, &[_, y]) if is(y, 0.0) => Some(b.cx.float(ty, 1.0)),
        (Pow, &[x, y]) if is(y, 1.0) => Some(x),
        (Pow, &[x, y]) if is(y, 2.0) => Some(b.binary(FMul, x, x)),
        _ => None,
    }
}

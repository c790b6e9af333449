//! Spells out the intrinsics that DXIL has no operation for. The formulas are DXC's, so that results agree to the bit.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use hlslc_ir::Intrinsic::*;
use hlslc_ir::{Args, BinaryOp, Builder, CastOp, Context, Function, Intrinsic, Op, Predicate, Type, TypeData, Value};

use crate::build::Build;

pub fn expand_intrinsics(cx: &mut Context, func: &mut Function) {
    Builder::rewrite(cx, func, |b, value| {
        let Op::Intrinsic(intrinsic) = b.func[value].op else { return None };
        let (ty, args) = (b.func[value].ty, b.func[value].args.clone());
        scalar_math(b, intrinsic, ty, &args).or_else(|| geometry(b, intrinsic, ty, &args))
    });
}

fn scalar_math(b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    Some(match (intrinsic, args) {
        (Precise | NonUniform, &[x]) => x,
        (Atan2, &[y, x]) => atan2(b, y, x),
        (Exp, &[x]) => {
            let exponent = b.with_float(BinaryOp::FMul, x, LOG2_E);
            b.math(Exp2, &[exponent])
        }
        (Log, &[x]) => {
            let log = b.math(Log2, &[x]);
            b.with_float(BinaryOp::FMul, log, LN_2)
        }
        (Pow, &[x, y]) if y == b.float_like(y, 2.0) => b.fmul(x, x),
        (Pow, &[x, y]) => {
            let log = b.math(Log2, &[x]);
            let exponent = b.fmul(log, y);
            b.math(Exp2, &[exponent])
        }
        (Degrees, &[x]) => b.with_float(BinaryOp::FMul, x, 180.0 / PI),
        (Radians, &[x]) => b.with_float(BinaryOp::FMul, x, PI / 180.0),
        (FClamp, &[x, low, high]) => clamp(b, [FMax, FMin], x, low, high),
        (SClamp, &[x, low, high]) => clamp(b, [SMax, SMin], x, low, high),
        (UClamp, &[x, low, high]) => clamp(b, [UMax, UMin], x, low, high),
        (Fma, _) if b.cx.types.bits(ty) != 64 => b.math(FMad, args),
        (Fmod, &[x, y]) => fmod(b, x, y),
        (Lerp, &[from, to, t]) => {
            let span = b.fsub(to, from);
            let step = b.fmul(t, span);
            b.fadd(from, step)
        }
        (Step, &[edge, x]) => {
            let (below, zero, one) = (b.compare(Predicate::Olt, x, edge), b.cx.zero(ty), b.cx.float(ty, 1.0));
            b.select(below, zero, one)
        }
        (SmoothStep, &[low, high, x]) => smooth_step(b, low, high, x),
        (FSign, &[x]) => sign(b, Predicate::Olt, x),
        (SSign, &[x]) => sign(b, Predicate::Slt, x),
        (SAbs, &[x]) => {
            let zero = b.cx.zero(ty);
            let negated = b.binary(BinaryOp::Sub, zero, x);
            b.math(SMax, &[x, negated])
        }
        (Ddx, _) => b.math(DdxCoarse, args),
        (Ddy, _) => b.math(DdyCoarse, args),
        (Fwidth, &[x]) => {
            let [across, down] = [DdxCoarse, DdyCoarse].map(|derivative| {
                let slope = b.math(derivative, &[x]);
                b.math(FAbs, &[slope])
            });
            b.fadd(across, down)
        }
        (IsNan | IsInf | IsFinite | IsNormal, &[x]) => classify(b, intrinsic, ty, x)?,
        (SplitDouble, &[x]) if b.cx.types.lanes(b.type_of(x)) > 1 => {
            let pair = b.cx.types.tuple(&[Type::I32; 2]);
            let pairs: Args = b.scalars(x).iter().map(|&lane| b.intrinsic(SplitDouble, pair, &[lane])).collect();
            let halves = [0, 1].map(|half| {
                let lanes: Args = pairs.iter().map(|&pair| b.part(pair, half)).collect();
                b.vector(&lanes)
            });
            b.construct(ty, &halves)
        }
        (QuadAny | QuadAll, &[condition]) if b.cx.target.model.0 < 7 => {
            let word = b.resize(condition, Type::I32);
            let op = if intrinsic == QuadAny { BinaryOp::Or } else { BinaryOp::And };
            let vote =
                [QuadReadAcrossX, QuadReadAcrossY, QuadReadAcrossDiagonal].into_iter().fold(word, |vote, read| {
                    let other = b.math(read, &[word]);
                    b.binary(op, vote, other)
                });
            b.is_nonzero(vote)
        }
        _ => return None,
    })
}

fn geometry(b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    Some(match (intrinsic, args) {
        (Any, &[x]) => reduce(b, BinaryOp::Or, x),
        (All, &[x]) => reduce(b, BinaryOp::And, x),
        (FDot, &[x, y]) if !has_dot_operation(b, x) => dot(b, x, y),
        (SDot | UDot, &[x, y]) => {
            let (x, y) = (b.scalars(x), b.scalars(y));
            sum_of_products(b, if intrinsic == SDot { SMad } else { UMad }, &x, &y)
        }
        (Cross, &[x, y]) => {
            let (x, y) = (b.scalars(x), b.scalars(y));
            let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| cross_term(b, [x[i], y[j], x[j], y[i]]));
            b.vector(&lanes)
        }
        (Length, &[x]) => length(b, x),
        (Distance, &[x, y]) => {
            let difference = b.fsub(x, y);
            length(b, difference)
        }
        (Normalize, &[x]) => {
            let square = dot(b, x, x);
            let inverse = b.math(Rsqrt, &[square]);
            times_scalar(b, x, inverse)
        }
        (Reflect, &[incident, normal]) => {
            let cosine = dot(b, incident, normal);
            let twice = b.with_float(BinaryOp::FMul, cosine, 2.0);
            let bounce = times_scalar(b, normal, twice);
            b.fsub(incident, bounce)
        }
        (Refract, &[incident, normal, eta]) => refract(b, incident, normal, eta),
        (FaceForward, &[normal, incident, reference]) => {
            let cosine = dot(b, incident, reference);
            let zero = b.float_like(cosine, 0.0);
            let (is_facing, flipped) = (b.compare(Predicate::Olt, cosine, zero), b.fneg(normal));
            b.select(is_facing, normal, flipped)
        }
        (MatrixMultiply, &[x, y]) => multiply(b, ty, x, y),
        (Transpose, &[matrix]) => {
            let columns = columns(b, matrix);
            b.assemble(ty, &mut columns.into_iter().flatten())
        }
        (Determinant, &[matrix]) => {
            let rows = rows(b, matrix);
            determinant(b, &rows, &[0, 1, 2, 3][..rows.len()])
        }
        _ => return None,
    })
}

fn times_scalar(b: &mut Builder, vector: Value, scalar: Value) -> Value {
    let factor = b.splat(scalar, b.cx.types.lanes(b.type_of(vector)));
    b.fmul(vector, factor)
}

fn clamp(b: &mut Builder, [max, min]: [Intrinsic; 2], x: Value, low: Value, high: Value) -> Value {
    let raised = b.math(max, &[x, low]);
    b.math(min, &[raised, high])
}

fn sign(b: &mut Builder, less: Predicate, x: Value) -> Value {
    let zero = b.cx.zero(b.type_of(x));
    let [positive, negative] = [(zero, x), (x, zero)].map(|(low, high)| {
        let holds = b.compare(less, low, high);
        b.resize(holds, Type::I32)
    });
    b.binary(BinaryOp::Sub, positive, negative)
}

fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    let ratio = b.fdiv(y, x);
    let angle = b.math(Atan, &[ratio]);
    let [zero, pi, up, down] = [0.0, PI, FRAC_PI_2, -FRAC_PI_2].map(|number| b.float_like(x, number));
    let [left, upright, above, below] =
        [(Predicate::Olt, x), (Predicate::Oeq, x), (Predicate::Oge, y), (Predicate::Olt, y)]
            .map(|(predicate, value)| b.compare(predicate, value, zero));
    let (more, less) = (b.fadd(angle, pi), b.fsub(angle, pi));
    let cases = [(left, above, more), (left, below, less), (upright, below, down), (upright, above, up)];
    cases.into_iter().fold(angle, |otherwise, (horizontal, vertical, result)| {
        let applies = b.binary(BinaryOp::And, horizontal, vertical);
        b.select(applies, result, otherwise)
    })
}

fn fmod(b: &mut Builder, x: Value, y: Value) -> Value {
    let ratio = b.fdiv(x, y);
    let negated = b.fneg(ratio);
    let (is_positive, size) = (b.compare(Predicate::Oge, ratio, negated), b.math(FAbs, &[ratio]));
    let fraction = b.math(Frac, &[size]);
    let negative = b.fneg(fraction);
    let signed = b.select(is_positive, fraction, negative);
    b.fmul(signed, y)
}

fn smooth_step(b: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let (span, offset) = (b.fsub(high, low), b.fsub(x, low));
    let ratio = b.fdiv(offset, span);
    let t = b.math(Saturate, &[ratio]);
    let (three, twice) = (b.float_like(t, 3.0), b.with_float(BinaryOp::FMul, t, 2.0));
    let (square, rest) = (b.fmul(t, t), b.fsub(three, twice));
    b.fmul(square, rest)
}

/// The operations take no `double`, and no `half` before shader model 6.9.
fn classify(b: &mut Builder, test: Intrinsic, ty: Type, x: Value) -> Option<Value> {
    let (word, mantissa_bits, infinity) = match b.cx.types.scalar(b.type_of(x)) {
        Type::F16 if !b.cx.target.native_16bit => {
            let wide = b.resize(x, Type::F32);
            return Some(b.intrinsic(test, ty, &[wide]));
        }
        Type::F16 if b.cx.target.model.0 < 9 => (Type::I16, 10, 0x7c00),
        Type::F64 => (Type::I64, 52, 0x7ff << 52),
        _ => return None,
    };
    let smallest: u64 = 1 << mantissa_bits;
    let bits = b.cast(CastOp::Bitcast, x, word);
    let size = b.with_int(BinaryOp::And, bits, infinity | (smallest - 1));
    let (predicate, size, limit) = match test {
        IsNan => (Predicate::Ugt, size, infinity),
        IsInf => (Predicate::Eq, size, infinity),
        IsFinite => (Predicate::Ult, size, infinity),
        _ => (Predicate::Ult, b.with_int(BinaryOp::Sub, size, smallest), infinity - smallest),
    };
    Some(b.compare_with(predicate, size, limit))
}

fn reduce(b: &mut Builder, op: BinaryOp, vector: Value) -> Value {
    b.scalars(vector).into_iter().reduce(|sum, lane| b.binary(op, sum, lane)).unwrap_or(vector)
}

fn has_dot_operation(b: &Builder, operand: Value) -> bool {
    matches!(b.cx.types[b.type_of(operand)], TypeData::Vector(Type::F16 | Type::F32, 2..=4))
}

fn dot(b: &mut Builder, x: Value, y: Value) -> Value {
    if has_dot_operation(b, x) {
        return b.intrinsic(FDot, b.cx.types.scalar(b.type_of(x)), &[x, y]);
    }
    let (x, y) = (b.scalars(x), b.scalars(y));
    sum_of_products(b, FMad, &x, &y)
}

fn sum_of_products(b: &mut Builder, mad: Intrinsic, x: &[Value], y: &[Value]) -> Value {
    let first = b.binary(if mad == FMad { BinaryOp::FMul } else { BinaryOp::Mul }, x[0], y[0]);
    x.iter().zip(y).skip(1).fold(first, |sum, (&x, &y)| b.math(mad, &[x, y, sum]))
}

fn cross_term(b: &mut Builder, [p, q, r, s]: [Value; 4]) -> Value {
    let (left, right) = (b.fmul(p, q), b.fmul(r, s));
    b.fsub(left, right)
}

fn length(b: &mut Builder, x: Value) -> Value {
    if b.cx.types.lanes(b.type_of(x)) == 1 {
        return b.math(FAbs, &[x]);
    }
    let squares = b.fmul(x, x);
    let sum = reduce(b, BinaryOp::FAdd, squares);
    b.math(Sqrt, &[sum])
}

fn refract(b: &mut Builder, incident: Value, normal: Value, eta: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|number| b.float_like(eta, number));
    let cosine = dot(b, incident, normal);
    let (eta_squared, cosine_squared) = (b.fmul(eta, eta), b.fmul(cosine, cosine));
    let sine_squared = b.fsub(one, cosine_squared);
    let bent = b.fmul(sine_squared, eta_squared);
    let k = b.fsub(one, bent);
    let (passes, root, along) = (b.compare(Predicate::Oge, k, zero), b.math(Sqrt, &[k]), b.fmul(eta, cosine));
    let depth = b.fadd(along, root);
    let (straight, inward) = (times_scalar(b, incident, eta), times_scalar(b, normal, depth));
    let (ray, none) = (b.fsub(straight, inward), b.float_like(incident, 0.0));
    b.select(passes, ray, none)
}

/// A vector counts as one row.
fn rows(b: &mut Builder, matrix: Value) -> Vec<Args> {
    let scalars = b.scalars(matrix);
    match b.cx.types[b.type_of(matrix)] {
        TypeData::Matrix { rows, .. } => scalars.chunks(scalars.len() / rows as usize).map(Args::from_slice).collect(),
        _ => vec![scalars],
    }
}

/// A vector counts as one column.
fn columns(b: &mut Builder, matrix: Value) -> Vec<Args> {
    let rows = rows(b, matrix);
    match b.cx.types[b.type_of(matrix)] {
        TypeData::Matrix { .. } => (0..rows[0].len()).map(|i| rows.iter().map(|row| row[i]).collect()).collect(),
        _ => rows,
    }
}

fn multiply(b: &mut Builder, ty: Type, x: Value, y: Value) -> Value {
    let (rows, columns) = (rows(b, x), columns(b, y));
    let mad = if b.cx.types.is_float(ty) { FMad } else { SMad };
    let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
    let products: Vec<Value> = pairs.map(|(row, column)| sum_of_products(b, mad, row, column)).collect();
    b.assemble(ty, &mut products.into_iter())
}

/// Of the given columns, by cofactors along the first row.
fn determinant(b: &mut Builder, rows: &[Args], columns: &[usize]) -> Value {
    let mut sum = rows[0][columns[0]];
    for (position, &column) in columns.iter().enumerate().filter(|_| columns.len() > 1) {
        let others: Vec<usize> = columns.iter().copied().filter(|&other| other != column).collect();
        let minor = determinant(b, &rows[1..], &others);
        let term = b.fmul(rows[0][column], minor);
        sum = match position {
            0 => term,
            1 | 3 => b.fsub(sum, term),
            _ => b.fadd(sum, term),
        };
    }
    sum
}

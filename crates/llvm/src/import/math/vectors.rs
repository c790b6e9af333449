//! Functions that cross the lanes of vectors and matrices.

use hlslc_ir::BinaryOp::{self, *};
use hlslc_ir::Intrinsic::{self, *};
use hlslc_ir::Predicate::*;
use hlslc_ir::{Args, Builder, Op, Type, TypeData, Value};

use super::{Call, is_scalar, tuple};
use crate::integers::{mask, sign_extend};

/// Folds the lanes of all the operands, in order.
pub fn reduce(b: &mut Builder, call: &Call, op: Op) -> Option<Value> {
    let mut lanes: Args = call.args.iter().flat_map(|&arg| b.parts(arg)).collect();
    if matches!(op, Op::Intrinsic(SMin | SMax)) {
        lanes.iter_mut().for_each(|lane| *lane = sign_extend(b, *lane, call.bits));
    }
    let is_uniform = lanes.iter().all(|&lane| b.type_of(lane) == call.result);
    let result = lanes.into_iter().filter(|_| is_uniform).reduce(|x, y| b.emit(op, call.result, &[x, y]))?;
    Some(mask(b, result, call.bits))
}

pub fn truth(b: &mut Builder, x: Value, whole: Intrinsic, join: BinaryOp) -> Option<Value> {
    let is_true = |b: &mut Builder, x| match b.cx.types.scalar(b.type_of(x)) {
        Type::BOOL => x,
        scalar => b.compare_with(if b.cx.types.is_float(scalar) { FUne } else { Ne }, x, 0),
    };
    if b.cx.types.lanes(b.type_of(x)) > 1 {
        let lanes = is_true(b, x);
        return Some(b.intrinsic(whole, Type::BOOL, &[lanes]));
    }
    let lanes: Args = b.parts(x).into_iter().map(|lane| is_true(b, lane)).collect();
    lanes.into_iter().reduce(|x, y| b.binary(join, x, y))
}

/// LLVM's matrices are vectors, a column after a column.
fn matrix_result(b: &mut Builder, call: &Call, lanes: &[Value]) -> Option<Value> {
    let (types, lane) = (&b.cx.types, b.type_of(lanes[0]));
    match types[call.result] {
        TypeData::Vector(ty, count) | TypeData::Array(ty, count) => {
            ((ty, count as usize) == (lane, lanes.len())).then(|| b.construct(call.result, lanes))
        }
        _ => (lanes.len() == 1).then(|| lanes[0]),
    }
}

fn matrix_operand(b: &mut Builder, matrix: Value, rows: Value, columns: Value) -> Option<(Args, usize, usize)> {
    let (rows, columns) = (b.cx.as_u32(rows)? as usize, b.cx.as_u32(columns)? as usize);
    Some((b.parts(matrix), rows, columns)).filter(|(lanes, ..)| rows.checked_mul(columns) == Some(lanes.len()))
}

pub fn transpose(b: &mut Builder, call: &Call) -> Option<Value> {
    let (lanes, rows, columns) = matrix_operand(b, call.args[0], call.args[1], call.args[2])?;
    let transposed: Args = (0..lanes.len()).map(|i| lanes[i % columns * rows + i / columns]).collect();
    matrix_result(b, call, &transposed)
}

pub fn multiply(b: &mut Builder, call: &Call) -> Option<Value> {
    let (left, rows, inner) = matrix_operand(b, call.args[0], call.args[2], call.args[3])?;
    let (right, _, columns) = matrix_operand(b, call.args[1], call.args[3], call.args[4])?;
    let count = b.cx.types.part_count(call.result).unwrap_or(1) as usize;
    let scalar = Some(b.type_of(left[0])).filter(|&ty| ty == b.type_of(right[0]) && count == rows * columns)?;
    let (times, plus) = if b.cx.types.is_float(scalar) { (FMul, FAdd) } else { (Mul, Add) };
    let mut entry = |row: usize, column: usize| {
        let terms: Args =
            (0..inner).map(|k| b.binary(times, left[k * rows + row], right[column * inner + k])).collect();
        terms.into_iter().reduce(|sum, term| b.binary(plus, sum, term))
    };
    let lanes: Args = (0..count).map(|i| entry(i % rows, i / rows)).collect::<Option<_>>()?;
    matrix_result(b, call, &lanes)
}

/// The first half of the scalars as a vector, and the second.
pub fn halves(b: &mut Builder, scalars: &[Value]) -> Option<[Value; 2]> {
    let (first, second) = scalars.split_at(scalars.len() / 2);
    is_scalar(b, scalars[0]).then(|| [b.vector(first), b.vector(second)])
}

pub fn dot_of_scalars(b: &mut Builder, scalars: &[Value]) -> Option<Value> {
    halves(b, scalars).map(|vectors| b.intrinsic(FDot, b.type_of(scalars[0]), &vectors))
}

/// DirectX gives a struct of four, and SPIR-V a vector.
pub fn ballot(b: &mut Builder, call: &Call) -> Value {
    let ty = b.cx.types.vector(Type::I32, 4);
    let mask = b.append(Op::Intrinsic(WaveBallot), ty, call.args);
    if call.result == ty {
        return mask;
    }
    let words = b.parts(mask);
    tuple(b, &words)
}

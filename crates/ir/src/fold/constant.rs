//! The value of an operation on constants.

use smallvec::SmallVec;

use super::scalar::{self, Number, Outcome};
use crate::{Args, BinaryOp, Const, Context, Intrinsic, Op, Type, TypeData, Value};

type Floats = SmallVec<[f64; 16]>;

/// The constant that a pure operation gives, if all of its operands are known.
pub fn evaluate(cx: &mut Context, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if !args.iter().all(|&arg| cx.is_literal(arg)) {
        return None;
    }
    match (op, args) {
        (Op::Construct, _) => Some(cx.composite(ty, args)),
        (Op::Extract, &[composite, index]) => cx.constant_part(composite, cx.as_u32(index)?),
        (Op::Insert, &[composite, part, index]) => {
            let mut parts = parts(cx, composite)?;
            *parts.get_mut(cx.as_u32(index)? as usize)? = part;
            Some(cx.composite(ty, &parts))
        }
        (Op::Select, &[condition, a, b]) if type_of(cx, condition) == Type::BOOL => {
            Some(if cx.as_bits(condition) == Some(1) { a } else { b })
        }
        _ if op.is_lanewise() => lanewise(cx, op, ty, args),
        (Op::Intrinsic(Intrinsic::Precise | Intrinsic::NonUniform), &[value]) => Some(value),
        (Op::Intrinsic(intrinsic), [_, ..]) if intrinsic <= Intrinsic::Determinant => {
            geometric(cx, intrinsic, ty, args).or_else(|| packed(cx, intrinsic, ty, args))
        }
        _ => None,
    }
}

fn type_of(cx: &Context, constant: Value) -> Type {
    cx.constant(constant).map_or(Type::VOID, Const::ty)
}

fn parts(cx: &mut Context, value: Value) -> Option<Args> {
    let count = cx.types.part_count(type_of(cx, value))?;
    (0..count).map(|index| cx.constant_part(value, index)).collect()
}

fn number(cx: &Context, value: Value) -> Option<Number> {
    let Const::Scalar(ty, bits) = *cx.constant(value)? else { return None };
    Some(Number { bits, width: cx.types.bits(ty) }).filter(|number| number.width <= 64)
}

fn lanewise(cx: &mut Context, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let count = cx.types.lanes(ty);
    if args.iter().any(|&arg| cx.types.lanes(type_of(cx, arg)) != count) {
        return None;
    }
    let TypeData::Vector(scalar, _) = cx.types[ty] else { return lane(cx, op, ty, args) };
    let mut lanes = Args::new();
    for index in 0..count {
        let operands: Args = args.iter().map(|&arg| cx.constant_part(arg, index)).collect::<Option<_>>()?;
        lanes.push(evaluate(cx, op, scalar, &operands)?);
    }
    Some(cx.composite(ty, &lanes))
}

fn lane(cx: &mut Context, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let undefined = args.iter().filter(|&&arg| cx.is_undef(arg)).count();
    if undefined == args.len() || (undefined > 0 && spreads_undef(cx, op)) {
        return Some(cx.undef(ty));
    }
    let width = Some(cx.types.bits(ty)).filter(|width| (1..=64).contains(width))?;
    let mut numbers = [Number::default(); 3];
    for (slot, &arg) in numbers.iter_mut().zip(args) {
        let defined = if cx.is_undef(arg) { cx.zero(type_of(cx, arg)) } else { arg };
        *slot = number(cx, defined)?;
    }
    Some(match scalar::evaluate(op, numbers, width)? {
        Outcome::Bits(bits) => cx.int(ty, bits),
        Outcome::Float(result) => float(cx, ty, result),
    })
}

/// Whether one undefined operand makes the result undefined, as it does in DXC. Elsewhere it counts as zero.
pub(super) fn spreads_undef(cx: &Context, op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)) && !cx.target.is_spirv()
}

/// The sign of a computed NaN depends on the host, and the output must not.
fn float(cx: &mut Context, ty: Type, number: f64) -> Value {
    cx.float(ty, if number.is_nan() { f64::from_bits(0x7ff8 << 48) } else { number })
}

/// The scalars of a scalar, vector or matrix, row by row.
fn numbers(cx: &mut Context, value: Value) -> Option<SmallVec<[Number; 16]>> {
    let Some(parts) = parts(cx, value) else { return Some(SmallVec::from_elem(number(cx, value)?, 1)) };
    let mut all = SmallVec::new();
    for part in parts {
        all.extend(numbers(cx, part)?);
    }
    Some(all)
}

/// A constant of any type from its scalars, in order.
fn assemble(cx: &mut Context, ty: Type, next: &mut dyn FnMut(&mut Context, Type) -> Option<Value>) -> Option<Value> {
    let Some(count) = cx.types.part_count(ty) else { return next(cx, ty) };
    let parts: Args = (0..count).map(|index| assemble(cx, cx.types.part(ty, index), next)).collect::<Option<_>>()?;
    Some(cx.composite(ty, &parts))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a * x + b * y`
fn combine(a: f64, x: &[f64], b: f64, y: &[f64]) -> Floats {
    x.iter().zip(y).map(|(x, y)| a * x + b * y).collect()
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    let cofactor = |column: usize| {
        let minor: Floats = (size..size * size).filter(|i| i % size != column).map(|i| matrix[i]).collect();
        determinant(&minor, size - 1) * [1.0, -1.0][column % 2]
    };
    if size == 1 { matrix[0] } else { (0..size).map(|column| matrix[column] * cofactor(column)).sum() }
}

/// Operations on whole float vectors and matrices.
fn geometric(cx: &mut Context, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let mut operands: [Floats; 3] = Default::default();
    for (floats, &arg) in operands.iter_mut().zip(args) {
        *floats = numbers(cx, arg)?.iter().map(|number| number.float()).collect();
    }
    let [a, b, c] = &operands;
    let rows = |index: usize| cx.types.part_count(type_of(cx, args[index])).map(|count| count as usize);
    let one = |number: f64| Floats::from_elem(number, 1);
    let scaled = |factor: f64| a.iter().map(|lane| lane * factor).collect();
    let result: Floats = match intrinsic {
        FDot => one(dot(a, b)),
        Dot2Add => one(a[0] + dot(b, c)),
        Cross => (0..3).map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]).collect(),
        Length => one(libm::sqrt(dot(a, a))),
        Distance => one(libm::sqrt(combine(1.0, a, -1.0, b).iter().map(|lane| lane * lane).sum())),
        Normalize => a.iter().map(|lane| lane / libm::sqrt(dot(a, a))).collect(),
        Reflect => combine(1.0, a, -2.0 * dot(a, b), b),
        Refract => {
            let (eta, cosine) = (c[0], dot(a, b));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { Floats::from_elem(0.0, a.len()) } else { combine(eta, a, -(eta * cosine + libm::sqrt(k)), b) }
        }
        FaceForward => scaled(if dot(b, c) < 0.0 { 1.0 } else { -1.0 }),
        MatrixMultiply => {
            let inner = rows(1)?;
            let columns = b.len() / inner;
            let cell = |i: usize| (0..inner).map(|k| a[i / columns * inner + k] * b[k * columns + i % columns]).sum();
            (0..a.len() / inner * columns).map(cell).collect()
        }
        Transpose => {
            let rows = rows(0)?;
            (0..a.len()).map(|i| a[i % rows * (a.len() / rows) + i / rows]).collect()
        }
        Determinant => one(determinant(a, rows(0)?)),
        _ => return None,
    };
    if intrinsic == Transpose && (!cx.types.is_float(ty) || result.iter().any(|cell| cell.is_nan())) {
        return None;
    }
    let mut result = result.into_iter();
    assemble(cx, ty, &mut |cx, scalar| Some(float(cx, scalar, result.next()?)))
}

/// Integer operations that cross lanes or bytes.
fn packed(cx: &mut Context, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let mut operands: [SmallVec<[Number; 16]>; 3] = Default::default();
    for (lanes, &arg) in operands.iter_mut().zip(args) {
        *lanes = numbers(cx, arg)?;
    }
    let [a, b, c] = &operands;
    let bytes = |number: Number, is_signed: bool| {
        (number.bits as u32).to_le_bytes().map(|byte| if is_signed { byte as i8 as u64 } else { byte.into() })
    };
    let pack =
        |low, high| a.iter().rev().fold(0, |all, lane| all << 8 | (lane.signed().clamp(low, high) as u64 & 0xff));
    let result: Vec<u64> = match intrinsic {
        Any => vec![a.iter().any(|lane| lane.bits != 0).into()],
        All => vec![a.iter().all(|lane| lane.bits != 0).into()],
        SDot | UDot => vec![a.iter().zip(b).fold(0, |sum, (a, b)| a.bits.wrapping_mul(b.bits).wrapping_add(sum))],
        SplitDouble => a.iter().map(|lane| lane.bits).chain(a.iter().map(|lane| lane.bits >> 32)).collect(),
        AddCarry if a.len() == 1 => {
            let sum = u128::from(a[0].bits) + u128::from(b[0].bits);
            vec![sum as u64, (sum >> a[0].width) as u64]
        }
        Msad => {
            let pairs = bytes(a[0], false).into_iter().zip(bytes(b[0], false));
            vec![c[0].bits + pairs.filter(|&(reference, _)| reference != 0).map(|(a, b)| a.abs_diff(b)).sum::<u64>()]
        }
        Dot4AddI8 | Dot4AddU8 => {
            let [x, y] = [b[0], c[0]].map(|number| bytes(number, intrinsic == Dot4AddI8));
            vec![x.iter().zip(y).fold(a[0].bits, |sum, (x, y)| x.wrapping_mul(y).wrapping_add(sum))]
        }
        UnpackS8 | UnpackU8 => bytes(a[0], intrinsic == UnpackS8).to_vec(),
        Pack8 => vec![pack(i64::MIN, i64::MAX)],
        PackClampS8 => vec![pack(-128, 127)],
        PackClampU8 => vec![pack(0, 255)],
        _ => return None,
    };
    let mut result = result.into_iter();
    assemble(cx, ty, &mut |cx, scalar| Some(cx.int(scalar, result.next()?)))
}

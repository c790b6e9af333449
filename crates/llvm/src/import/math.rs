//! LLVM's intrinsics that the IR lacks, or has with other operands, in terms of those that it has.

use std::f64::consts::{LOG2_10, LOG10_2};

use hlslc_ir::BinaryOp::{self, *};
use hlslc_ir::Intrinsic::{self, *};
use hlslc_ir::Predicate::{self, *};
use hlslc_ir::{Args, Builder, CastOp, Op, Type, TypeData, Value};

use crate::integers::{low_bits, mask, resize, sign_extend, spare_bits, to_bits, with_constant};

pub struct Call<'a> {
    pub args: &'a [Value],
    pub result: Type,
    /// The width in LLVM of the first operand's lanes.
    pub bits: u32,
}

/// A name, a letter for each operand, and the code. The letters are:
///
/// - `f` or `i`: a float or an integer, scalar or vector. All those with one letter have one type.
/// - `F` or `I`: any of those, or a long vector.
/// - `N`: either of the last two.
/// - `c`: an integer constant.
pub struct Expansion(&'static str, &'static str, fn(&mut Builder, &Call) -> Option<Value>);

pub fn expansion(name: &str) -> Option<&'static Expansion> {
    EXPANSIONS.iter().find(|expansion| expansion.0 == name)
}

impl Expansion {
    /// `None` if the operands do not suit it. A last operand that is optional has a `?` after its letter.
    pub fn expand(&self, b: &mut Builder, call: &Call) -> Option<Value> {
        let letters = self.1.trim_end_matches('?');
        let optional = self.1.len() - letters.len();
        let fits = |(letter, &arg): (char, &Value)| {
            let (types, ty) = (&b.cx.types, b.type_of(arg));
            let lane = match types[ty] {
                TypeData::Array(lane, 1..) if letter.is_ascii_uppercase() => lane,
                TypeData::Vector(lane, _) => lane,
                _ => ty,
            };
            let is_like_first = letters.find(letter).is_some_and(|first| b.type_of(call.args[first]) == ty);
            match (letter, &types[lane]) {
                ('f', TypeData::Float(_)) | ('i', TypeData::Int(_)) => is_like_first,
                ('F' | 'N', TypeData::Float(_)) | ('I' | 'N', TypeData::Int(_)) => true,
                ('c', TypeData::Int(_)) => b.cx.as_bits(arg).is_some(),
                _ => false,
            }
        };
        let count_fits = (letters.len() - optional..=letters.len()).contains(&call.args.len());
        if count_fits && letters.chars().zip(call.args).all(fits) { self.2(b, call) } else { None }
    }
}

macro_rules! expansions {
    ($($name:literal $operands:literal => |$b:pat_param, $call:pat_param| $code:expr;)*) => {
        const EXPANSIONS: &[Expansion] = &[$(Expansion($name, $operands, |$b, $call| $code.into()),)*];
    };
}

expansions! {
    "llvm.expect" "ii" => |_, c| c.args[0];
    "llvm.canonicalize" "f" => |_, c| c.args[0];
    "llvm.arithmetic.fence" "f" => |b, c| b.math(Precise, c.args);

    "llvm.log10" "f" => |b, c| { let log = b.math(Log2, c.args); scaled(b, log, LOG10_2) };
    "llvm.exp10" "f" => |b, c| { let exponent = scaled(b, c.args[0], LOG2_10); b.math(Exp2, &[exponent]) };
    "llvm.ldexp" "fi" => |b, c| ldexp(b, c.args[0], c.args[1]);
    "llvm.powi" "fi" => |b, c| integer_power(b, c.args[0], c.args[1]);
    "llvm.round" "f" => |b, c| round_away(b, c.args[0]);
    "llvm.copysign" "ff" => |b, c| copy_sign(b, c.args[0], c.args[1]);
    "llvm.minimum" "ff" => |b, c| keeping_nans(b, FMin, c.args);
    "llvm.maximum" "ff" => |b, c| keeping_nans(b, FMax, c.args);
    "llvm.is.fpclass" "fc" => |b, c| is_in_classes(b, c);
    "llvm.sincos" "f" => |b, c| { let both = [Sin, Cos].map(|op| b.math(op, c.args)); tuple(b, &both) };
    "llvm.modf" "f" => |b, c| { let whole = b.math(Trunc, c.args); let rest = b.binary(FSub, c.args[0], whole); tuple(b, &[rest, whole]) };

    "llvm.abs" "ic?" => |b, c| { let x = sign_extend(b, c.args[0], c.bits); let x = b.math(SAbs, &[x]); mask(b, x, c.bits) };
    "llvm.ctpop" "i" => |b, c| { let count = counted(b, CountBits, c.args[0]); like_operand(b, c, count) };
    "llvm.cttz" "ic" => |b, c| trailing_zeros(b, c);
    "llvm.ctlz" "ic" => |b, c| { let count = from_top(b, FirstBitHigh, c); like_operand(b, c, count) };
    "llvm.bitreverse" "i" => |b, c| { let x = b.math(ReverseBits, c.args); with_constant(b, LShr, x, spare_bits(b, x, c.bits).into()) };
    "llvm.bswap" "i" => |b, c| swap_bytes(b, c);
    "llvm.fshl" "iii" => |b, c| funnel_shift(b, c, [Shl, LShr], [0, 1]);
    "llvm.fshr" "iii" => |b, c| funnel_shift(b, c, [LShr, Shl], [1, 0]);
    "llvm.scmp" "ii" => |b, c| three_way(b, c, Sgt);
    "llvm.ucmp" "ii" => |b, c| three_way(b, c, Ugt);
    "llvm.uadd.with.overflow" "ii" => |b, c| with_overflow(b, c, Add, false);
    "llvm.usub.with.overflow" "ii" => |b, c| with_overflow(b, c, Sub, false);
    "llvm.umul.with.overflow" "ii" => |b, c| with_overflow(b, c, Mul, false);
    "llvm.sadd.with.overflow" "ii" => |b, c| with_overflow(b, c, Add, true);
    "llvm.ssub.with.overflow" "ii" => |b, c| with_overflow(b, c, Sub, true);
    "llvm.uadd.sat" "ii" => |b, c| saturating(b, c, Add, false);
    "llvm.usub.sat" "ii" => |b, c| saturating(b, c, Sub, false);
    "llvm.sadd.sat" "ii" => |b, c| saturating(b, c, Add, true);
    "llvm.ssub.sat" "ii" => |b, c| saturating(b, c, Sub, true);

    "llvm.vector.reduce.add" "I" => |b, c| reduce(b, c, Op::Binary(Add));
    "llvm.vector.reduce.mul" "I" => |b, c| reduce(b, c, Op::Binary(Mul));
    "llvm.vector.reduce.and" "I" => |b, c| reduce(b, c, Op::Binary(And));
    "llvm.vector.reduce.or" "I" => |b, c| reduce(b, c, Op::Binary(Or));
    "llvm.vector.reduce.xor" "I" => |b, c| reduce(b, c, Op::Binary(Xor));
    "llvm.vector.reduce.smin" "I" => |b, c| reduce(b, c, Op::Intrinsic(SMin));
    "llvm.vector.reduce.smax" "I" => |b, c| reduce(b, c, Op::Intrinsic(SMax));
    "llvm.vector.reduce.umin" "I" => |b, c| reduce(b, c, Op::Intrinsic(UMin));
    "llvm.vector.reduce.umax" "I" => |b, c| reduce(b, c, Op::Intrinsic(UMax));
    "llvm.vector.reduce.fmin" "F" => |b, c| reduce(b, c, Op::Intrinsic(FMin));
    "llvm.vector.reduce.fmax" "F" => |b, c| reduce(b, c, Op::Intrinsic(FMax));
    "llvm.vector.reduce.fadd" "fF" => |b, c| reduce(b, c, Op::Binary(FAdd));
    "llvm.vector.reduce.fmul" "fF" => |b, c| reduce(b, c, Op::Binary(FMul));
    "llvm.matrix.transpose" "Ncc" => |b, c| transpose(b, c);
    "llvm.matrix.multiply" "NNccc" => |b, c| multiply(b, c);

    "*.any" "N" => |b, c| truth(b, c.args[0], Any, Or);
    "*.all" "N" => |b, c| truth(b, c.args[0], All, And);
    "*.sign" "N" => |b, c| counted(b, if b.cx.types.is_float(b.type_of(c.args[0])) { FSign } else { SSign }, c.args[0]);
    "*.clamp" "NNN" => |b, c| b.append(Op::Intrinsic(if b.cx.types.is_float(c.result) { FClamp } else { SClamp }), c.result, c.args);
    "*.firstbituhigh" "i" => |b, c| first_bit_high(b, c, FirstBitHigh);
    "*.firstbitshigh" "i" => |b, c| first_bit_high(b, c, FirstBitHighSigned);
    "*.dot2" "ffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot3" "ffffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot4" "ffffffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot2add" "Fffff" => |b, c| halves(b, &c.args[1..]).map(|[x, y]| b.math(Dot2Add, &[c.args[0], x, y]));
    "*.umul" "ii" => |b, c| wide_product(b, c, CastOp::ZExt);
    "*.imul" "ii" => |b, c| wide_product(b, c, CastOp::SExt);
    "*.unpackhalf2x16" "i" => |b, c| unpack_halves(b, c.args[0]);
    "*.packhalf2x16" "f" => |b, c| pack_halves(b, c.args[0]);
    "*.wave.ballot" "i" => |b, c| ballot(b, c);
    "*.discard" "i?" => |b, c| { let always = b.cx.bool(true); b.append(Op::Intrinsic(Discard), Type::VOID, &[*c.args.first().unwrap_or(&always)]) };
}

fn tuple(b: &mut Builder, members: &[Value]) -> Value {
    let ty = b.cx.types.tuple(&members.iter().map(|&member| b.type_of(member)).collect::<Vec<_>>());
    b.construct(ty, members)
}

fn is_scalar(b: &Builder, value: Value) -> bool {
    b.cx.types.part_count(b.type_of(value)).is_none()
}

fn compare_with(b: &mut Builder, predicate: Predicate, value: Value, number: u64) -> Value {
    let number = b.cx.int(b.type_of(value), number);
    b.compare(predicate, value, number)
}

fn scaled(b: &mut Builder, x: Value, factor: f64) -> Value {
    let factor = b.cx.float(b.type_of(x), factor);
    b.binary(FMul, x, factor)
}

/// `n` as floats, with the type of `x`.
fn float_like(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let ty = b.type_of(x);
    let n = if is_scalar(b, n) { b.splat(n, b.cx.types.lanes(ty)) } else { n };
    Some(b.cast(CastOp::SiToFp, n, b.cx.types.scalar(ty))).filter(|&float| b.type_of(float) == ty)
}

fn ldexp(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let n = float_like(b, x, n)?;
    let power = b.math(Exp2, &[n]);
    Some(b.binary(FMul, x, power))
}

/// A shader's `pow` takes no negative base.
fn integer_power(b: &mut Builder, x: Value, n: Value) -> Option<Value> {
    let one = b.cx.float(b.type_of(x), 1.0);
    if let Some(exponent) = b.cx.as_signed(n) {
        let mut power = one;
        for bit in (0..64 - exponent.unsigned_abs().leading_zeros()).rev() {
            power = if power == one { one } else { b.binary(FMul, power, power) };
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                power = if power == one { x } else { b.binary(FMul, power, x) };
            }
        }
        return Some(if exponent < 0 { b.binary(FDiv, one, power) } else { power });
    }
    let (exponent, base) = (float_like(b, x, n)?, b.math(FAbs, &[x]));
    let magnitude = b.math(Pow, &[base, exponent]);
    let (signed, is_odd) = (copy_sign(b, magnitude, x), b.cast(CastOp::Trunc, n, Type::BOOL));
    let (power, is_zero) = (b.select(is_odd, signed, magnitude), compare_with(b, Eq, n, 0));
    Some(b.select(is_zero, one, power))
}

fn copy_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let (ty, sign) = (b.type_of(magnitude), to_bits(b, sign));
    let (is_negative, positive) = (compare_with(b, Slt, sign, 0), b.math(FAbs, &[magnitude]));
    let negative = b.emit(Op::FNeg, ty, &[positive]);
    b.select(is_negative, negative, positive)
}

fn round_away(b: &mut Builder, x: Value) -> Value {
    let whole = b.math(Trunc, &[x]);
    let fraction = b.binary(FSub, x, whole);
    let doubled = scaled(b, fraction, 2.0);
    let carry = b.math(Trunc, &[doubled]);
    let (rounded, is_whole) = (b.binary(FAdd, whole, carry), b.compare(Oeq, x, whole));
    b.select(is_whole, x, rounded)
}

fn keeping_nans(b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
    let (has_nan, nan) = (b.compare(Uno, args[0], args[1]), b.cx.float(b.type_of(args[0]), f64::NAN));
    let chosen = b.math(intrinsic, args);
    b.select(has_nan, nan, chosen)
}

/// Each class is a range of bit patterns.
fn is_in_classes(b: &mut Builder, call: &Call) -> Option<Value> {
    let (classes, bits) = (b.cx.as_bits(call.args[1])?, to_bits(b, call.args[0]));
    let (sign, normal) =
        (1u64 << (call.bits - 1), b.cx.float(b.cx.types.scalar(b.type_of(call.args[0])), f64::INFINITY));
    let infinity = b.cx.as_bits(normal)?;
    let normal = 1 << infinity.trailing_zeros();
    let quiet = infinity + normal / 2;
    // The class's bit in the mask for a positive number and for a negative one, then the range of magnitudes.
    let ranges = [
        ([6, 5], 0..1),
        ([7, 4], 1..normal),
        ([8, 3], normal..infinity),
        ([9, 2], infinity..infinity + 1),
        ([0, 0], infinity + 1..quiet),
        ([1, 1], quiet..sign),
    ];
    let mut found = compare_with(b, Ult, bits, 0);
    for (class_bits, range) in ranges {
        for (_, sign) in class_bits.into_iter().zip([0, sign]).filter(|(bit, _)| classes >> bit & 1 == 1) {
            let distance = with_constant(b, Sub, bits, sign | range.start);
            let is_inside = compare_with(b, Ult, distance, range.end - range.start);
            found = b.binary(Or, found, is_inside);
        }
    }
    Some(found)
}

/// An intrinsic that gives `i32` lanes.
fn counted(b: &mut Builder, intrinsic: Intrinsic, x: Value) -> Value {
    let ty = b.cx.types.with_scalar(b.type_of(x), Type::I32);
    b.append(Op::Intrinsic(intrinsic), ty, &[x])
}

fn like_operand(b: &mut Builder, call: &Call, count: Value) -> Value {
    resize(b, count, b.cx.types.scalar(b.type_of(call.args[0])), CastOp::ZExt)
}

fn trailing_zeros(b: &mut Builder, call: &Call) -> Value {
    let position = counted(b, FirstBitLow, call.args[0]);
    let width = b.cx.int(b.type_of(position), call.bits.into());
    let count = b.math(UMin, &[position, width]);
    like_operand(b, call, count)
}

/// The position counted from the most significant bit, or the width where there is none.
fn from_top(b: &mut Builder, intrinsic: Intrinsic, call: &Call) -> Value {
    let position = counted(b, intrinsic, call.args[0]);
    let top = b.cx.int(b.type_of(position), (call.bits - 1).into());
    b.binary(Sub, top, position)
}

/// DirectX counts from the top, and SPIR-V from the bottom.
fn first_bit_high(b: &mut Builder, call: &Call, intrinsic: Intrinsic) -> Value {
    if b.cx.target.is_spirv() {
        return counted(b, intrinsic, call.args[0]);
    }
    let position = from_top(b, intrinsic, call);
    let (is_none, none) = (compare_with(b, Eq, position, call.bits.into()), b.cx.int(b.type_of(position), u64::MAX));
    b.select(is_none, none, position)
}

fn swap_bytes(b: &mut Builder, call: &Call) -> Value {
    (0..u64::from(call.bits / 8)).fold(b.cx.zero(b.type_of(call.args[0])), |swapped, byte| {
        let shifted = with_constant(b, LShr, call.args[0], 8 * byte);
        let (low, high) = (with_constant(b, And, shifted, 0xFF), with_constant(b, Shl, swapped, 8));
        b.binary(Or, high, low)
    })
}

/// One operand is shifted by the count, and the other fills the gap.
fn funnel_shift(b: &mut Builder, call: &Call, shifts: [BinaryOp; 2], operands: [usize; 2]) -> Value {
    let count = with_constant(b, URem, call.args[2], call.bits.into());
    let top = b.cx.int(b.type_of(count), (call.bits - 1).into());
    // In two steps, since a shift by the whole width is undefined.
    let (rest, other) = (b.binary(Sub, top, count), with_constant(b, shifts[1], call.args[operands[1]], 1));
    let (shifted, filling) = (b.binary(shifts[0], call.args[operands[0]], count), b.binary(shifts[1], other, rest));
    let joined = b.binary(Or, shifted, filling);
    mask(b, joined, call.bits)
}

fn three_way(b: &mut Builder, call: &Call, greater: Predicate) -> Option<Value> {
    let [x, y] = [0, 1].map(|i| if greater == Sgt { sign_extend(b, call.args[i], call.bits) } else { call.args[i] });
    let scalar = Some(b.cx.types.scalar(call.result)).filter(|ty| matches!(*ty, Type::I16 | Type::I32 | Type::I64))?;
    let [above, below] = [(x, y), (y, x)].map(|(x, y)| {
        let holds = b.compare(greater, x, y);
        b.cast(CastOp::ZExt, holds, scalar)
    });
    Some(b.binary(Sub, above, below))
}

/// The wrapped result, and whether it wrapped.
fn wrapping(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> [Value; 2] {
    let (x, y) = (call.args[0], call.args[1]);
    let result = b.binary(op, x, y);
    let result = mask(b, result, call.bits);
    let wrapped = match op {
        Mul => {
            let (one, most) = (b.cx.int(b.type_of(x), 1), b.cx.int(b.type_of(x), low_bits(call.bits)));
            let divisor = b.math(UMax, &[y, one]);
            let limit = b.binary(UDiv, most, divisor);
            b.compare(Ugt, x, limit)
        }
        _ if is_signed => {
            let (changed, other) = (b.binary(Xor, result, x), b.binary(Xor, y, if op == Add { result } else { x }));
            let both = b.binary(And, changed, other);
            compare_with(b, Ugt, both, low_bits(call.bits - 1))
        }
        _ => b.compare(Ult, if op == Add { result } else { x }, y),
    };
    [result, wrapped]
}

fn with_overflow(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> Value {
    let both = wrapping(b, call, op, is_signed);
    tuple(b, &both)
}

fn saturating(b: &mut Builder, call: &Call, op: BinaryOp, is_signed: bool) -> Value {
    let [result, wrapped] = wrapping(b, call, op, is_signed);
    let limit = if is_signed {
        let sign = with_constant(b, LShr, call.args[0], (call.bits - 1).into());
        with_constant(b, Add, sign, low_bits(call.bits - 1))
    } else {
        b.cx.int(b.type_of(result), if op == Add { low_bits(call.bits) } else { 0 })
    };
    b.select(wrapped, limit, result)
}

/// Folds the lanes of all the operands, in order.
fn reduce(b: &mut Builder, call: &Call, op: Op) -> Option<Value> {
    let mut lanes: Args = call.args.iter().flat_map(|&arg| b.parts(arg)).collect();
    if matches!(op, Op::Intrinsic(SMin | SMax)) {
        lanes.iter_mut().for_each(|lane| *lane = sign_extend(b, *lane, call.bits));
    }
    let is_uniform = lanes.iter().all(|&lane| b.type_of(lane) == call.result);
    let result = lanes.into_iter().filter(|_| is_uniform).reduce(|x, y| b.emit(op, call.result, &[x, y]))?;
    Some(mask(b, result, call.bits))
}

fn truth(b: &mut Builder, x: Value, whole: Intrinsic, join: BinaryOp) -> Option<Value> {
    let is_true = |b: &mut Builder, x| match b.cx.types.scalar(b.type_of(x)) {
        Type::BOOL => x,
        scalar => compare_with(b, if b.cx.types.is_float(scalar) { FUne } else { Ne }, x, 0),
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

fn transpose(b: &mut Builder, call: &Call) -> Option<Value> {
    let (lanes, rows, columns) = matrix_operand(b, call.args[0], call.args[1], call.args[2])?;
    let transposed: Args = (0..lanes.len()).map(|i| lanes[i % columns * rows + i / columns]).collect();
    matrix_result(b, call, &transposed)
}

fn multiply(b: &mut Builder, call: &Call) -> Option<Value> {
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
fn halves(b: &mut Builder, scalars: &[Value]) -> Option<[Value; 2]> {
    let (first, second) = scalars.split_at(scalars.len() / 2);
    is_scalar(b, scalars[0]).then(|| [b.vector(first), b.vector(second)])
}

fn dot_of_scalars(b: &mut Builder, scalars: &[Value]) -> Option<Value> {
    halves(b, scalars).map(|vectors| b.intrinsic(FDot, b.type_of(scalars[0]), &vectors))
}

/// The high half, then the low.
fn wide_product(b: &mut Builder, call: &Call, extension: CastOp) -> Option<Value> {
    let [x, y] = [0, 1].map(|i| resize(b, call.args[i], Type::I64, extension));
    let low = b.binary(Mul, x, y);
    let halves = [with_constant(b, LShr, low, 32), low].map(|half| b.cast(CastOp::Trunc, half, Type::I32));
    (call.bits == 32).then(|| tuple(b, &halves))
}

fn unpack_halves(b: &mut Builder, packed: Value) -> Option<Value> {
    (b.type_of(packed) == Type::I32).then(|| {
        let floats = [packed, with_constant(b, LShr, packed, 16)].map(|half| b.intrinsic(F16ToF32, Type::F32, &[half]));
        b.vector(&floats)
    })
}

fn pack_halves(b: &mut Builder, floats: Value) -> Option<Value> {
    let [low, high] =
        b.parts(floats)[..].try_into().ok().map(|pair: [Value; 2]| pair.map(|x| counted(b, F32ToF16, x)))?;
    let high = with_constant(b, Shl, high, 16);
    Some(b.binary(Or, low, high))
}

/// DirectX gives a struct of four, and SPIR-V a vector.
fn ballot(b: &mut Builder, call: &Call) -> Value {
    let ty = b.cx.types.vector(Type::I32, 4);
    let mask = b.append(Op::Intrinsic(WaveBallot), ty, call.args);
    if call.result == ty {
        return mask;
    }
    let words = b.parts(mask);
    tuple(b, &words)
}

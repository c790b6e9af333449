//! Functions on numbers that the IR has no single operation for.

use hlslc_ir::{self as ir, BinaryOp, Builder, CastOp, Intrinsic, Op, Predicate, Value};
use hlslc_sema::builtins::Special;
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree;
use hlslc_sema::types::Type;

use super::Call;
use crate::body::Body;

impl Body<'_, '_, '_> {
    pub(super) fn arithmetic(&mut self, special: Special, call: &Call) -> Value {
        let (x, ty, args) = (call.inputs[0], call.arg_type(0), call.written.args);
        let (own, result) = (self.b.type_of(x), self.ir_type(call.result));
        match special {
            Special::Abs => match self.by_kind(ty, [Some(Intrinsic::FAbs), Some(Intrinsic::SAbs), None]) {
                Some(abs) => self.each(abs, x),
                None => x,
            },
            Special::Sign => {
                let sign = self.by_kind(ty, [Some(Intrinsic::FSign), Some(Intrinsic::SSign), None]);
                self.by_rows(result, &[x], |b, ty, rows| match sign {
                    Some(sign) => b.intrinsic(sign, ty, rows),
                    None => {
                        let is_positive = b.compare_with(Predicate::Ne, rows[0], 0);
                        b.cast(CastOp::ZExt, is_positive, ir::Type::I32)
                    }
                })
            }
            Special::Any | Special::All => {
                let truths = self.convert(x, ty, ty.with_scalar(Scalar::Bool));
                self.reduce_truths(truths, special == Special::All)
            }
            Special::And => self.binary(tree::BinaryOp::And, ty, x, call.inputs[1]),
            Special::Or => self.binary(tree::BinaryOp::Or, ty, x, call.inputs[1]),
            Special::Bitcast if own == result => x,
            Special::Bitcast => self.by_rows(result, &[x], |b, ty, rows| b.emit(Op::Cast(CastOp::Bitcast), ty, rows)),
            Special::Clip => {
                let zero = self.b.cx.zero(own);
                let negative = self.binary(tree::BinaryOp::Less, ty, x, zero);
                let any = self.reduce_truths(negative, false);
                self.b.intrinsic(Intrinsic::Discard, result, &[any])
            }
            Special::Rcp => {
                let one = self.b.cx.float(own, 1.0);
                self.binary(tree::BinaryOp::Div, ty, one, x)
            }
            Special::Log10 => {
                let (log, scale) = (self.each(Intrinsic::Log2, x), self.b.cx.float(own, std::f64::consts::LOG10_2));
                self.binary(tree::BinaryOp::Mul, ty, log, scale)
            }
            Special::Ldexp => {
                let scale = self.each(Intrinsic::Exp2, call.inputs[1]);
                self.binary(tree::BinaryOp::Mul, ty, x, scale)
            }
            Special::SinCos => {
                for (target, function) in args[1..].iter().zip([Intrinsic::Sin, Intrinsic::Cos]) {
                    let value = self.each(function, x);
                    self.output(target, value, ty);
                }
                x
            }
            Special::Modf => {
                let whole = self.each(Intrinsic::Trunc, x);
                self.output(&args[1], whole, ty);
                self.binary(tree::BinaryOp::Sub, ty, x, whole)
            }
            Special::Frexp => {
                let exponent = self.by_rows(own, &[x], |b, _, rows| exponent(b, rows[0]));
                self.output(&args[1], exponent, ty);
                self.by_rows(own, &[x], |b, _, rows| mantissa(b, rows[0]))
            }
            Special::SplitDouble => {
                let halves = ty.with_scalar(Scalar::UInt);
                for (half, target) in (0..).zip(&args[1..]) {
                    let lowered = self.ir_type(halves);
                    let bits = self.by_rows(lowered, &[x], |b, ty, rows| {
                        let pair = b.cx.types.tuple(&[ty, ty]);
                        let pair = b.intrinsic(Intrinsic::SplitDouble, pair, rows);
                        b.extract(pair, half)
                    });
                    self.output(target, bits, halves);
                }
                x
            }
            Special::Dst => {
                let (a, b) = (self.b.parts(x), self.b.parts(call.inputs[1]));
                let scalar = ty.scalar().map_or(ty, Type::of);
                let one = self.b.cx.bool(true);
                let lanes = [
                    self.convert(one, Type::BOOL, scalar),
                    self.binary(tree::BinaryOp::Mul, scalar, a[1], b[1]),
                    a[2],
                    b[3],
                ];
                self.b.vector(&lanes)
            }
            Special::Lit => lit(&mut self.b, x, call.inputs[1], call.inputs[2]),
            Special::ColorToBytes => color_to_bytes(&mut self.b, x),
            Special::Msad4 => msad4(&mut self.b, x, call.inputs[1], call.inputs[2]),
            Special::AddUint64 => add_pairs(&mut self.b, x, call.inputs[1]),
            _ => unreachable!("{special:?} is no arithmetic"),
        }
    }

    fn each(&mut self, intrinsic: Intrinsic, value: Value) -> Value {
        self.by_rows(self.b.type_of(value), &[value], |b, ty, rows| b.intrinsic(intrinsic, ty, rows))
    }

    fn reduce_truths(&mut self, truths: Value, all: bool) -> Value {
        let (reduce, combine) = if all { (Intrinsic::All, BinaryOp::And) } else { (Intrinsic::Any, BinaryOp::Or) };
        match self.b.cx.types[self.b.type_of(truths)] {
            ir::TypeData::Vector(..) => self.b.intrinsic(reduce, ir::Type::BOOL, &[truths]),
            ir::TypeData::Matrix { .. } => {
                let rows = self.b.parts(truths);
                let combined = rows[1..].iter().fold(rows[0], |so_far, &row| self.b.binary(combine, so_far, row));
                self.reduce_truths(combined, all)
            }
            _ => truths,
        }
    }
}

const EXPONENT_BITS: u64 = 0x7F80_0000;
const HALF_AS_BITS: u64 = 0x3F00_0000;

/// `bits` where `x` is not zero, else 0.
fn unless_zero(b: &mut Builder, x: Value, bits: Value) -> Value {
    let (is_nonzero, zero) = (b.compare_with(Predicate::FUne, x, 0), b.cx.zero(b.type_of(bits)));
    b.select(is_nonzero, bits, zero)
}

fn exponent(b: &mut Builder, x: Value) -> Value {
    let bits = b.cast(CastOp::Bitcast, x, ir::Type::I32);
    let steps = [(BinaryOp::And, EXPONENT_BITS), (BinaryOp::Sub, HALF_AS_BITS), (BinaryOp::AShr, 23)];
    let exponent = steps.into_iter().fold(bits, |value, (op, operand)| b.with_int(op, value, operand));
    let exponent = unless_zero(b, x, exponent);
    b.cast(CastOp::SiToFp, exponent, ir::Type::F32)
}

/// As in DXC, it keeps the sign only for Vulkan.
fn mantissa(b: &mut Builder, x: Value) -> Value {
    let (bits, kept) =
        (b.cast(CastOp::Bitcast, x, ir::Type::I32), if b.cx.target.is_spirv() { 0x807F_FFFF } else { 0x007F_FFFF });
    let fraction = b.with_int(BinaryOp::And, bits, kept);
    let scaled = b.with_int(BinaryOp::Or, fraction, HALF_AS_BITS);
    let scaled = unless_zero(b, x, scaled);
    b.cast(CastOp::Bitcast, scaled, ir::Type::F32)
}

/// By repeated squaring, if the exponent is whole and that takes no more multiplications than FXC would spend.
pub(super) fn power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let (ty, lanes) = (b.type_of(base), b.parts(exponent));
    let is_whole = |number: &f64| number.fract() == 0.0 && lanes.iter().all(|&lane| lane == lanes[0]);
    let whole = b.cx.as_float(lanes[0]).filter(is_whole).unwrap_or(f64::MAX) as i32;
    let (count, budget) = (whole.unsigned_abs(), if whole < 0 { 1 } else { 2 } * lanes.len() as u32 + 1);
    let one = b.cx.float(ty, 1.0);
    let Some(squarings) = count.checked_ilog2() else { return one };
    if squarings + count.count_ones() - 1 > budget {
        return b.intrinsic(Intrinsic::Pow, ty, &[base, exponent]);
    }
    let product = (0..squarings).rev().fold(base, |so_far, bit| {
        let squared = b.binary(BinaryOp::FMul, so_far, so_far);
        if count >> bit & 1 == 1 { b.binary(BinaryOp::FMul, squared, base) } else { squared }
    });
    if whole < 0 { b.binary(BinaryOp::FDiv, one, product) } else { product }
}

fn lit(b: &mut Builder, n_dot_l: Value, n_dot_h: Value, power: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|number| b.cx.float(b.func.type_of(b.cx, power), number));
    let [faces_away, is_dull] = [n_dot_l, n_dot_h].map(|cosine| b.compare_with(Predicate::Olt, cosine, 0));
    let (has_no_highlight, highlight) =
        (b.binary(BinaryOp::Or, faces_away, is_dull), b.math(Intrinsic::Pow, &[n_dot_h, power]));
    let lanes = [one, b.select(faces_away, zero, n_dot_l), b.select(has_no_highlight, zero, highlight), one];
    b.vector(&lanes)
}

fn color_to_bytes(b: &mut Builder, color: Value) -> Value {
    // A little over 255, so that truncation rounds as Direct3D 9 did.
    const SCALE: f64 = 255.001953;
    let lanes = [2, 1, 0, 3].map(|lane| b.extract(color, lane));
    let swapped = b.vector(&lanes);
    let scaled = b.with_float(BinaryOp::FMul, swapped, SCALE);
    b.cast(CastOp::FpToSi, scaled, ir::Type::I32)
}

/// Compares the reference with each of four windows on the source's eight bytes.
fn msad4(b: &mut Builder, reference: Value, source: Value, sums: Value) -> Value {
    let [low, high] = [0, 1].map(|lane| b.extract(source, lane));
    let lanes = [0, 1, 2, 3].map(|lane| {
        let mut window = b.with_int(BinaryOp::LShr, low, 8 * u64::from(lane));
        if lane > 0 {
            let incoming = b.with_int(BinaryOp::Shl, high, 32 - 8 * u64::from(lane));
            window = b.binary(BinaryOp::Or, window, incoming);
        }
        let sum = b.extract(sums, lane);
        b.math(Intrinsic::Msad, &[reference, window, sum])
    });
    b.vector(&lanes)
}

/// Adds pairs of lanes as 64-bit numbers, the low half first.
fn add_pairs(b: &mut Builder, left: Value, right: Value) -> Value {
    let (left, right, mut lanes) = (b.parts(left), b.parts(right), ir::Args::new());
    let pair = b.cx.types.tuple(&[ir::Type::I32, ir::Type::BOOL]);
    for (left, right) in left.chunks(2).zip(right.chunks(2)) {
        let low = b.intrinsic(Intrinsic::AddCarry, pair, &[left[0], right[0]]);
        let (carry, high) = (b.extract(low, 1), b.binary(BinaryOp::Add, left[1], right[1]));
        let carry = b.cast(CastOp::ZExt, carry, ir::Type::I32);
        lanes.extend([b.extract(low, 0), b.binary(BinaryOp::Add, high, carry)]);
    }
    b.vector(&lanes)
}

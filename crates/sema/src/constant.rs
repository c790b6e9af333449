//! Constant expressions.

use half::f16;
use hlslc_ir::Intrinsic;
use smallvec::{SmallVec, smallvec};

use crate::builtins::{Lowering, Special};
use crate::scalar::{Kind, Scalar};
use crate::tree::{BinaryOp, BuiltinCall, Expr, ExprKind, Program, UnaryOp};
use crate::types::{Shape, Type};

/// Larger values are left to the optimiser.
const MOST_SCALARS: u64 = 1 << 16;

/// A scalar's value. An integer is extended to 64 bits as its type says; a float is rounded to its type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Number {
    Int(i64),
    Float(f64),
}

pub type Numbers = SmallVec<[Number; 4]>;

impl Number {
    pub fn as_int(self) -> i64 {
        match self {
            Number::Int(value) => value,
            Number::Float(value) => value as i64,
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Number::Int(value) => value as f64,
            Number::Float(value) => value,
        }
    }

    pub fn is_true(self) -> bool {
        self.as_float() != 0.0
    }

    pub fn convert(self, from: Scalar, to: Scalar) -> Number {
        match (self, to.kind()) {
            (_, Kind::Bool) => Number::Int(self.is_true().into()),
            (Number::Int(value), Kind::Float) => {
                let exact = if from.is_signed() { i128::from(value) } else { (value as u64).into() };
                // By way of a `double`, 64 bits would be rounded twice.
                round(if to == Scalar::Float { (exact as f32).into() } else { exact as f64 }, to)
            }
            (_, Kind::Float) => round(self.as_float(), to),
            (Number::Int(value), _) => wrap(value, to),
            // Direct3D saturates.
            (Number::Float(value), Kind::Unsigned) => wrap((value as u64).min(u64::MAX >> unused_bits(to)) as i64, to),
            (Number::Float(value), _) => {
                Number::Int((value as i64).clamp(i64::MIN >> unused_bits(to), i64::MAX >> unused_bits(to)))
            }
        }
    }
}

fn unused_bits(scalar: Scalar) -> u32 {
    64 - scalar.bits().max(16)
}

fn wrap(value: i64, scalar: Scalar) -> Number {
    let high = value << unused_bits(scalar);
    Number::Int(if scalar.is_signed() {
        high >> unused_bits(scalar)
    } else {
        (high as u64 >> unused_bits(scalar)) as i64
    })
}

fn round(value: f64, scalar: Scalar) -> Number {
    Number::Float(match scalar {
        Scalar::Double | Scalar::LiteralFloat => value,
        Scalar::Float16 => f16::from_f64(value).to_f64(),
        _ => (value as f32).into(),
    })
}

pub(crate) fn unary(op: UnaryOp, scalar: Scalar, operand: Number) -> Number {
    match (op, operand) {
        (UnaryOp::Plus, _) => operand,
        (UnaryOp::Not, _) => Number::Int((!operand.is_true()).into()),
        (UnaryOp::Minus, Number::Float(value)) => Number::Float(-value),
        (UnaryOp::Minus, Number::Int(value)) => wrap(value.wrapping_neg(), scalar),
        (UnaryOp::Complement, _) => wrap(!operand.as_int(), scalar),
    }
}

/// `None` for an integer division by zero.
pub(crate) fn binary(op: BinaryOp, scalar: Scalar, left: Number, right: Number) -> Option<Number> {
    use BinaryOp::*;
    let exact =
        |number: Number| if scalar.is_signed() { i128::from(number.as_int()) } else { (number.as_int() as u64).into() };
    let (x, y, a, b) = (left.as_float(), right.as_float(), exact(left), exact(right));
    if op.is_comparison() {
        let order = if scalar.is_float() { x.partial_cmp(&y) } else { Some(a.cmp(&b)) };
        let holds = order.map_or(op == Ne, |order| match op {
            Less => order.is_lt(),
            Greater => order.is_gt(),
            LessEq => order.is_le(),
            GreaterEq => order.is_ge(),
            Eq => order.is_eq(),
            _ => order.is_ne(),
        });
        return Some(Number::Int(holds.into()));
    }
    if scalar.is_float() {
        let result = match op {
            Add => x + y,
            Sub => x - y,
            Mul => x * y,
            Div => x / y,
            _ => x % y,
        };
        return Some(round(result, scalar));
    }
    let shift = b as u32 & (63 - unused_bits(scalar));
    let result = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        Shl => a << shift,
        Shr => a >> shift,
        BitAnd | And => a & b,
        BitOr | Or => a | b,
        _ => a ^ b,
    };
    Some(wrap(result as i64, scalar))
}

impl Program<'_> {
    /// The scalars of a number, or of arrays of numbers, if they are known.
    pub fn evaluate(&self, expr: &Expr) -> Option<Numbers> {
        let scalar = self.scalar_within(expr.ty)?;
        Some(match expr.kind {
            ExprKind::Constant(number) => smallvec![number],
            ExprKind::Variable(variable) => Numbers::from_slice(self.variables[variable].constant?),
            ExprKind::Swizzle(base, lanes) => {
                let base = self.evaluate(base)?;
                lanes.as_slice().iter().map(|&lane| base[usize::from(lane)]).collect()
            }
            ExprKind::Index([base, index]) => {
                let (index, count) = (self.evaluate(index)?[0].as_int(), self.contents(expr.ty).numbers as usize);
                let part = |all: &[Number]| Some(Numbers::from_slice(all.chunks(count).nth(index.try_into().ok()?)?));
                match base.kind {
                    ExprKind::Variable(table) => part(self.variables[table].constant?)?,
                    _ => part(&self.evaluate(base)?)?,
                }
            }
            ExprKind::Unary(op, operand) => {
                self.evaluate(operand)?.iter().map(|&lane| unary(op, scalar, lane)).collect()
            }
            ExprKind::Binary(op, [left, right]) => {
                let scalar = left.ty.scalar()?;
                let pairs = self.evaluate(left)?.into_iter().zip(self.evaluate(right)?);
                pairs.map(|(left, right)| binary(op, scalar, left, right)).collect::<Option<_>>()?
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                self.evaluate(if self.evaluate(condition)?[0].is_true() { then } else { otherwise })?
            }
            ExprKind::Select([condition, then, otherwise]) => {
                let (condition, then, otherwise) =
                    (self.evaluate(condition)?, self.evaluate(then)?, self.evaluate(otherwise)?);
                (0..then.len())
                    .map(|i| if condition[i % condition.len()].is_true() { then[i] } else { otherwise[i] })
                    .collect()
            }
            ExprKind::Convert(operand) => {
                let numbers = self.evaluate_as(operand, scalar)?;
                let count = Some(self.contents(expr.ty).numbers).filter(|&count| count <= MOST_SCALARS)? as usize;
                let source = |i: usize| match (operand.ty.shape(), expr.ty.shape()) {
                    (Some(Shape::Matrix(_, from)), Some(Shape::Matrix(_, to))) => {
                        i / usize::from(to) * usize::from(from) + i % usize::from(to)
                    }
                    _ => i,
                };
                (0..count).map(|i| numbers[source(i) % numbers.len()]).collect()
            }
            ExprKind::Construct(items) if self.contents(expr.ty).numbers <= MOST_SCALARS => {
                let mut numbers = Numbers::new();
                for item in items {
                    numbers.extend(self.evaluate_as(item, scalar)?);
                }
                numbers
            }
            ExprKind::Builtin(call) => self.evaluate_builtin(call, scalar)?,
            _ => return None,
        })
    }

    fn scalar_within(&self, ty: Type) -> Option<Scalar> {
        self.underlying(self.without_arrays(ty)).scalar()
    }

    fn evaluate_as(&self, expr: &Expr, to: Scalar) -> Option<Numbers> {
        let from = self.scalar_within(expr.ty)?;
        Some(self.evaluate(expr)?.iter().map(|number| number.convert(from, to)).collect())
    }

    /// The few intrinsics that may size an array or label a case.
    fn evaluate_builtin(&self, call: &BuiltinCall, scalar: Scalar) -> Option<Numbers> {
        let keeps_first = match call.builtin.lowering {
            Lowering::ByKind(Intrinsic::FMin, ..) => BinaryOp::LessEq,
            Lowering::ByKind(Intrinsic::FMax, ..) => BinaryOp::GreaterEq,
            Lowering::Special(Special::Bitcast) if scalar.bits() == 32 => {
                let reinterpret = |number| match (number, scalar.is_float()) {
                    (Number::Float(value), false) => Some(wrap((value as f32).to_bits().into(), scalar)),
                    (Number::Int(value), false) => Some(wrap(value, scalar)),
                    // A NaN's payload would not survive as an `f64`.
                    (Number::Int(value), true) => Some(f32::from_bits(value as u32))
                        .filter(|value| !value.is_nan())
                        .map(|value| Number::Float(value.into())),
                    (float, true) => Some(float),
                };
                return self.evaluate(&call.args[0])?.into_iter().map(reinterpret).collect();
            }
            _ => return None,
        };
        let pairs = self.evaluate(&call.args[0])?.into_iter().zip(self.evaluate(&call.args[1])?);
        let choose = |(a, b): (Number, Number)| {
            Some(if b.as_float().is_nan() || binary(keeps_first, scalar, a, b)?.is_true() { a } else { b })
        };
        pairs.map(choose).collect()
    }
}

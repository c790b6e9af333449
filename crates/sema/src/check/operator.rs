//! Operators. Those on scalar constants are folded here, so that literals keep their 64 bits.

use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::{Version, ast};
use smallvec::smallvec;

use super::expression::constant;
use super::{Checker, failed};
use crate::constant::{self, Number};
use crate::scalar::Scalar;
use crate::tree::{BinaryOp, Expr, ExprKind, UnaryOp, wide_literal_type};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    /// An operand's scalar and shape. Reports what has none.
    #[inline]
    fn numeric_operand(&mut self, operand: &Expr, op: &str, loc: Loc) -> Option<(Scalar, Shape)> {
        match self.program.underlying(operand.ty) {
            Type::Numeric(scalar, shape) => return Some((scalar, shape)),
            Type::Error => {}
            other => {
                self.error(loc, format!("`{op}` needs a scalar, a vector or a matrix, not `{}`", self.describe(other)))
            }
        }
        None
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a ast::Expr<'a>, loc: Loc) -> Expr<'a> {
        let operand = self.expression(operand);
        if let Type::Record(_) = operand.ty {
            return self.overloaded_operator(op.spelling(), smallvec![operand], loc);
        }
        let Some((scalar, shape)) = self.numeric_operand(&operand, op.spelling(), loc) else { return failed(loc) };
        let scalar = match op {
            UnaryOp::Not => Scalar::Bool,
            UnaryOp::Complement if scalar.is_float() => return self.fail(loc, "`~` needs an integer"),
            _ if scalar == Scalar::Bool => Scalar::Int,
            _ => scalar,
        };
        let ty = Type::Numeric(scalar, shape);
        let operand = self.converted(operand, ty);
        match operand.kind {
            ExprKind::Constant(number) => constant(ty, constant::unary(op, scalar, number), loc),
            _ => Expr { kind: ExprKind::Unary(op, self.alloc(operand)), ty, loc },
        }
    }

    pub(super) fn step(&mut self, op: BinaryOp, operand: &'a ast::Expr<'a>, is_postfix: bool, loc: Loc) -> Expr<'a> {
        let target = self.expression(operand);
        let spelling = if op == BinaryOp::Add { "++" } else { "--" };
        let Some((scalar, shape)) = self.numeric_operand(&target, spelling, loc) else { return failed(loc) };
        if scalar == Scalar::Bool || matches!(target.ty, Type::Enum(_)) {
            return self.fail(loc, format!("`{spelling}` cannot change a `{}`", self.describe(target.ty)));
        }
        self.require_writable(&target);
        let one = self.converted(constant(Type::INT, Number::Int(1), loc), Type::Numeric(scalar, shape));
        Expr {
            kind: ExprKind::Update { op, operands: self.alloc([target, one]), gives_old_value: is_postfix },
            ty: target.ty,
            loc,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, [left, right]: &'a [ast::Expr<'a>; 2], loc: Loc) -> Expr<'a> {
        let (left, right) = (self.expression(left), self.expression(right));
        match (left.ty, right.ty) {
            (Type::Record(_), _) | (_, Type::Record(_)) => {
                self.overloaded_operator(op.spelling(), smallvec![left, right], loc)
            }
            (Type::Enum(id), _) | (_, Type::Enum(id)) if self.program.enums[id].is_scoped && !op.is_comparison() => {
                let message = format!("`{}` needs numbers: cast the `{}`", op.spelling(), self.program.enums[id].name);
                self.fail(loc, message)
            }
            // Flags that are combined keep their type.
            (Type::Enum(a), Type::Enum(b)) if a == b && !op.is_comparison() && !op.is_logical() => {
                let combined = self.arithmetic(op, left, right, loc);
                self.converted(combined, left.ty)
            }
            (Type::Numeric(Scalar::Bool, _), Type::Numeric(Scalar::Bool, _)) if op.is_bitwise() => {
                let combined = self.arithmetic(op, left, right, loc);
                self.converted(combined, combined.ty.with_scalar(Scalar::Int))
            }
            _ => self.arithmetic(op, left, right, loc),
        }
    }

    #[inline]
    fn arithmetic(&mut self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>, loc: Loc) -> Expr<'a> {
        let Some((scalar, left_shape, right_shape)) = self.operation(op, &left, &right, loc) else {
            return failed(loc);
        };
        let Some(shape) = common_shape(left_shape, right_shape) else { return self.mismatch(&left, &right, loc) };
        let ty = Type::Numeric(scalar, shape);
        let (left, right) = (self.operand_as(left, ty), self.operand_as(right, ty));
        let result = if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };
        if let (ExprKind::Constant(a), ExprKind::Constant(b)) = (left.kind, right.kind)
            && let Some(number) = constant::binary(op, scalar, a, b)
        {
            return constant(result, number, loc);
        }
        if op.is_logical() && self.options.version >= Version::V2021 {
            return self.short_circuit(op, left, right, loc);
        }
        Expr { kind: ExprKind::Binary(op, self.alloc([left, right])), ty: result, loc }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>, loc: Loc) -> Expr<'a> {
        if left.ty.shape().is_some_and(|shape| shape.count() > 1) {
            let function = if op == BinaryOp::And { "and" } else { "or" };
            let error = Diagnostic::error(loc, format!("`{}` needs scalars since HLSL 2021", op.spelling()));
            self.report(error.help(format!("use `{function}(a, b)`, or compile with `-HV 2018`")));
            return failed(loc);
        }
        let (left, right) = (self.converted(left, Type::BOOL), self.converted(right, Type::BOOL));
        let settled = constant(Type::BOOL, Number::Int((op == BinaryOp::Or).into()), loc);
        let operands = if op == BinaryOp::And { [left, right, settled] } else { [left, settled, right] };
        Expr { kind: ExprKind::Conditional(self.alloc(operands)), ty: Type::BOOL, loc }
    }

    #[inline]
    fn operand_as(&mut self, operand: Expr<'a>, ty: Type) -> Expr<'a> {
        if operand.ty == ty {
            return operand;
        }
        if let Type::Numeric(scalar, _) = operand.ty {
            self.warn_of_loss(&operand, ty.with_scalar(scalar));
        }
        self.converted(operand, ty)
    }

    fn mismatch(&mut self, left: &Expr, right: &Expr, loc: Loc) -> Expr<'a> {
        self.fail(loc, format!("`{}` and `{}` have no common type", self.describe(left.ty), self.describe(right.ty)))
    }

    /// The scalar in which the operator works, and the shapes of its operands.
    #[inline]
    fn operation(&mut self, op: BinaryOp, left: &Expr, right: &Expr, loc: Loc) -> Option<(Scalar, Shape, Shape)> {
        let ((a, left_shape), (b, right_shape)) = match (left.ty, right.ty) {
            (Type::Numeric(a, left_shape), Type::Numeric(b, right_shape)) => ((a, left_shape), (b, right_shape)),
            _ => (self.numeric_operand(left, op.spelling(), loc)?, self.numeric_operand(right, op.spelling(), loc)?),
        };
        let scalar = match a.combine(b) {
            _ if op.is_logical() => Scalar::Bool,
            common if common.is_float() && (op.is_shift() || op.is_bitwise()) => {
                self.error(loc, format!("`{}` needs integers", op.spelling()));
                return None;
            }
            _ if op.is_shift() && a == Scalar::LiteralInt && b != a => {
                [Scalar::Int, Scalar::UInt][usize::from(b == Scalar::UInt)]
            }
            _ if op.is_shift() && a != Scalar::Bool => a,
            _ if op.is_shift() => Scalar::Int,
            Scalar::Bool if !op.is_bitwise() && !op.is_comparison() => Scalar::Int,
            common => common,
        };
        let needs_sign = || op.is_comparison() || matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shr);
        let scalar = match (scalar, left.kind, right.kind) {
            (_, ExprKind::Constant(_), ExprKind::Constant(_)) => scalar,
            (Scalar::LiteralInt, ..) if needs_sign() => wide_literal_type(&[*left, *right]).unwrap_or(scalar),
            _ => scalar,
        };
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && scalar.is_min_precision() && scalar.is_signed() {
            self.error(loc, "minimum-precision signed integers cannot be divided: convert to `int` first");
        } else if op == BinaryOp::Rem && scalar == Scalar::Double {
            self.error(loc, "`%` does not work on `double`");
        }
        Some((scalar, left_shape, right_shape))
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        [target, value]: &'a [ast::Expr<'a>; 2],
        loc: Loc,
    ) -> Expr<'a> {
        let (target, value) = (self.expression(target), self.expression(value));
        self.require_writable(&target);
        let Some(op) = op else {
            let value = self.convert(value, target.ty);
            return Expr { kind: ExprKind::Assign(self.alloc([target, value])), ty: target.ty, loc };
        };
        let Some((scalar, shape, value_shape)) = self.operation(op, &target, &value, loc) else { return failed(loc) };
        if !value_shape.converts_to(shape) {
            return self.convert(value, target.ty);
        }
        if target.ty.scalar() == Some(Scalar::Bool) && !op.is_bitwise() {
            return self.fail(loc, format!("`{}=` cannot change a `bool`", op.spelling()));
        }
        let operands = [target, self.operand_as(value, Type::Numeric(scalar, shape))];
        Expr {
            kind: ExprKind::Update { op, operands: self.alloc(operands), gives_old_value: false },
            ty: target.ty,
            loc,
        }
    }

    pub(super) fn conditional(&mut self, written: &'a [ast::Expr<'a>; 3], loc: Loc) -> Expr<'a> {
        let [condition, a, b] = [0, 1, 2].map(|index| self.expression(&written[index]));
        let Some((_, condition_shape)) = self.numeric_operand(&condition, "?:", loc) else { return failed(loc) };
        let short_circuits = self.options.version >= Version::V2021;
        if short_circuits && condition_shape.count() > 1 {
            let error = Diagnostic::error(condition.loc, "`?:` needs a scalar condition since HLSL 2021");
            self.report(error.help("use `select(condition, a, b)`, or compile with `-HV 2018`"));
            return failed(loc);
        }
        let Some(ty) = self.common_type(a.ty, b.ty, condition_shape) else { return self.mismatch(&a, &b, loc) };
        let condition_type = if condition_shape.count() > 1 { ty.with_scalar(Scalar::Bool) } else { Type::BOOL };
        let operands = [self.operand_as(condition, condition_type), self.operand_as(a, ty), self.operand_as(b, ty)];
        match operands.map(|operand| operand.kind) {
            [ExprKind::Constant(choice), ExprKind::Constant(a), ExprKind::Constant(b)] => {
                constant(ty, if choice.is_true() { a } else { b }, loc)
            }
            _ if short_circuits || ty.scalar().is_none() => {
                Expr { kind: ExprKind::Conditional(self.alloc(operands)), ty, loc }
            }
            _ => Expr { kind: ExprKind::Select(self.alloc(operands)), ty, loc },
        }
    }

    fn common_type(&self, a: Type, b: Type, condition: Shape) -> Option<Type> {
        match (self.program.underlying(a), self.program.underlying(b)) {
            (Type::Error, _) | (_, Type::Error) => Some(Type::Error),
            _ if a == b && condition.count() == 1 => Some(a),
            (Type::Numeric(a, a_shape), Type::Numeric(b, b_shape)) => {
                let shape = common_shape(a_shape, b_shape)?;
                Some(Type::Numeric(
                    a.combine(b),
                    if condition.count() > 1 { common_shape(shape, condition)? } else { shape },
                ))
            }
            _ if condition.count() > 1 => None,
            _ if self.conversion_cost(b, a).is_some() => Some(a),
            _ => self.conversion_cost(a, b).map(|_| b),
        }
    }
}

/// A scalar splats to the other operand; otherwise the larger is truncated.
#[inline]
fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    let (larger, smaller) = if a.count() >= b.count() { (a, b) } else { (b, a) };
    if smaller.converts_to(larger) { Some(larger) } else { larger.converts_to(smaller).then_some(smaller) }
}

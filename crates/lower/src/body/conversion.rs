//! Conversions, constructors and initialiser lists.

use hlslc_ir::{self as ir, Builder, CastOp, Predicate, Value};
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree::{Expr, ExprKind, Field};
use hlslc_sema::types::{RecordId, Shape, Type};
use smallvec::SmallVec;

use super::Body;
use super::place::Place;
use crate::types;

/// For each scalar of `to`, the one of `from` that it is.
pub(super) fn source_lanes(from: Shape, to: Shape) -> impl Iterator<Item = u16> {
    (0..to.count() as u16).map(move |lane| match (from, to) {
        _ if from.count() == 1 => 0,
        (Shape::Matrix(_, from), Shape::Matrix(_, to)) => lane / u16::from(to) * u16::from(from) + lane % u16::from(to),
        _ => lane % from.count() as u16,
    })
}

/// Whether an expression is arithmetic on literals alone, such as `sqrt(2.0) / 2`.
fn is_closed(expr: &Expr) -> bool {
    expr.ty.scalar().is_some_and(Scalar::is_literal)
        && match expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => is_closed(operand),
            ExprKind::Binary(_, operands) => operands.iter().all(is_closed),
            ExprKind::Builtin(call) => call.args.iter().all(is_closed),
            _ => false,
        }
}

/// Values whose scalars are still to be used, the next one last.
type Pending = SmallVec<[(Value, Type); 8]>;

impl Body<'_, '_, '_> {
    pub(super) fn conversion(&mut self, operand: &Expr, expr: &Expr) -> Value {
        let is_literal = |ty: Type| ty.scalar().is_some_and(Scalar::is_literal);
        let outer = self.has_wide_literals;
        if is_literal(operand.ty) && !is_literal(expr.ty) {
            if let Some(numbers) = expr.ty.scalar().and_then(|_| self.unit.program.evaluate(expr)) {
                let ty = self.ir_type(expr.ty);
                return types::constant(self.b.cx, ty, &numbers);
            }
            if is_closed(operand) {
                self.has_wide_literals = true;
                let exact = self.value(operand);
                if exact.is_const() {
                    let converted = self.convert(exact, operand.ty, expr.ty);
                    self.has_wide_literals = outer;
                    return converted;
                }
            }
            self.has_wide_literals = expr.ty.scalar().is_some_and(|scalar| scalar.bits() == 64);
        }
        let value = self.value(operand);
        self.b.loc = expr.loc;
        let converted = self.convert(value, operand.ty, expr.ty);
        self.has_wide_literals = outer;
        converted
    }

    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        match (self.unit.program.underlying(from), self.unit.program.underlying(to)) {
            (from, to) if from == to => value,
            (_, Type::Void) => value,
            (Type::Object(_), Type::Object(_)) => self.retype_handles(value, to),
            (Type::Array(_), Type::Array(array)) if self.unit.program.array(array).length == 0 => {
                self.retype_handles(value, to)
            }
            (Type::Array(source), Type::Array(target)) if self.unit.program.array(source).length == 0 => {
                let first: ir::Args =
                    (0..self.unit.program.array(target).length).map(|index| self.b.extract(value, index)).collect();
                let ty = self.ir_type(to);
                self.b.construct(ty, &first)
            }
            (Type::Numeric(from, from_shape), Type::Numeric(to, to_shape)) if from_shape.count() == 1 => {
                let scalar = self.scalars(value)[0];
                let scalar = self.convert_scalars(scalar, from, to, Shape::Scalar);
                self.reshape(scalar, to, Shape::Scalar, to_shape)
            }
            (Type::Numeric(from, from_shape), Type::Numeric(to, to_shape)) => {
                let reshaped = self.reshape(value, from, from_shape, to_shape);
                self.convert_scalars(reshaped, from, to, to_shape)
            }
            (Type::Numeric(scalar, shape), _) if shape.count() == 1 => {
                let value = self.scalars(value)[0];
                self.fill(value, scalar, to)
            }
            (Type::Record(_) | Type::Array(_), Type::Numeric(_, shape)) if shape.count() == 1 => {
                let first = self.first_member(Place::value(value, from));
                let value = self.read(&first);
                self.assemble(&mut smallvec::smallvec![(value, first.ty)], to)
            }
            _ => self.assemble(&mut smallvec::smallvec![(value, from)], to),
        }
    }

    /// A resource as a type that differs only in its qualifiers, or an array of them as an unbounded one.
    fn retype_handles(&mut self, value: Value, to: Type) -> Value {
        let ty = self.ir_type(to);
        match self.b.func.inst(value) {
            _ if ty == self.b.type_of(value) => value,
            Some(ir::Inst { op: op @ (ir::Op::Handle(_) | ir::Op::HeapHandle(_)), args, .. }) => {
                self.b.append(*op, ty, &[args[0]])
            }
            _ => {
                let message =
                    format!("only a global resource can be converted to `{}`", self.unit.program.describe(to));
                self.fail(self.b.loc, message, to)
            }
        }
    }

    /// `whole` with its first scalars replaced by those of `prefix`.
    pub(super) fn overwrite(&mut self, whole: (Value, Type), prefix: (Value, Type)) -> Value {
        let mut pending: Pending = smallvec::smallvec![whole];
        self.assemble(&mut pending, prefix.1);
        pending.push(prefix);
        self.assemble(&mut pending, whole.1)
    }

    fn reshape(&mut self, value: Value, scalar: Scalar, from: Shape, to: Shape) -> Value {
        if from == to {
            return value;
        }
        let (scalars, ty) = (self.scalars(value), self.ir_type(Type::Numeric(scalar, to)));
        let chosen: SmallVec<[Value; 16]> = source_lanes(from, to).map(|lane| scalars[usize::from(lane)]).collect();
        self.compose(ty, &chosen)
    }

    fn convert_scalars(&mut self, value: Value, from: Scalar, to: Scalar, shape: Shape) -> Value {
        let result = self.ir_type(Type::Numeric(to, shape));
        if result == self.b.type_of(value) {
            return value;
        }
        self.by_rows(result, &[value], |b, ty, operands| cast(b, operands[0], from, to, ty))
    }

    /// `(S)0`: every scalar of a struct or array gets the one value, as does each word of bit-fields.
    fn fill(&mut self, value: Value, scalar: Scalar, to: Type) -> Value {
        let (program, ty) = (self.unit.program, self.ir_type(to));
        match to {
            _ if self.b.cx.is_zero(value) && program.contents(to).objects == 0 => self.b.cx.zero(ty),
            _ if !self.may_take_parts(ty) => self.b.cx.undef(ty),
            Type::Array(array) => {
                let array = program.array(array);
                let element = self.fill(value, scalar, array.element);
                self.b.construct(ty, &vec![element; array.length as usize])
            }
            Type::Record(record) => {
                let slots = program.records[record].fields.iter().filter_map(Field::slot_type);
                let members: ir::Args = slots.map(|slot| self.fill(value, scalar, slot.ty)).collect();
                self.b.construct(ty, &members)
            }
            Type::Object(_) => self.b.cx.undef(ty),
            _ => self.convert(value, Type::of(scalar), to),
        }
    }

    /// Each bit-field takes a scalar of its own.
    fn assemble_record(&mut self, pending: &mut Pending, record: RecordId) -> Value {
        let (ty, mut members) = (self.ir_type(Type::Record(record)), ir::Args::new());
        for field in &self.unit.program.records[record].fields {
            let value = self.assemble(pending, field.ty.ty);
            let Some(bits) = field.bits else {
                members.push(value);
                continue;
            };
            let storage = self.b.cx.types.part(ty, field.slot);
            let others = if bits.start == 0 { self.b.cx.zero(storage) } else { members.pop().unwrap_or(value) };
            members.push(self.insert_bits(others, bits, value));
        }
        self.b.construct(ty, &members)
    }

    pub(super) fn construction(&mut self, items: &[Expr], expr: &Expr) -> Value {
        let mut pending: Pending = items.iter().map(|item| (self.value(item), item.ty)).collect();
        pending.reverse();
        self.b.loc = expr.loc;
        self.assemble(&mut pending, expr.ty)
    }

    /// Builds a value from the next scalars, taking whole values where they fit.
    fn assemble(&mut self, pending: &mut Pending, to: Type) -> Value {
        let program = self.unit.program;
        let wanted = program.contents(to).total();
        while let Some(&(value, ty)) = pending.last().filter(|_| wanted > 0) {
            let has_same_shape = ty.shape().is_some() && ty.shape() == to.shape();
            let is_leaf =
                matches!(ty, Type::Numeric(_, Shape::Scalar) | Type::Enum(_) | Type::Object(_) | Type::String);
            let is_leaf_wanted =
                matches!(to, Type::Numeric(_, Shape::Scalar) | Type::Enum(_) | Type::Object(_) | Type::String);
            if ty == to || has_same_shape || is_leaf && is_leaf_wanted {
                pending.pop();
                return self.convert(value, ty, to);
            }
            let given = program.contents(ty).total();
            if is_leaf || given <= wanted && given > 0 && !is_leaf_wanted {
                break;
            }
            pending.pop();
            self.take_apart(value, ty, pending);
        }
        let ty = self.ir_type(to);
        let (part, count) = match to {
            _ if !self.may_take_parts(ty) => return self.b.cx.undef(ty),
            Type::Record(record) => return self.assemble_record(pending, record),
            Type::Array(array) => (program.array(array).element, program.array(array).length),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => (Type::vector(scalar, columns.into()), rows.into()),
            Type::Numeric(scalar, Shape::Vector(1)) => return self.assemble(pending, Type::of(scalar)),
            Type::Numeric(scalar, Shape::Vector(lanes)) => (Type::of(scalar), lanes.into()),
            _ => return self.b.cx.undef(ty),
        };
        let parts: ir::Args = (0..count).map(|_| self.assemble(pending, part)).collect();
        self.b.construct(ty, &parts)
    }

    fn take_apart(&mut self, value: Value, ty: Type, pending: &mut Pending) {
        let (program, start) = (self.unit.program, pending.len());
        match ty {
            _ if !self.may_take_parts(self.b.type_of(value)) => {}
            Type::Record(record) => {
                for field in &program.records[record].fields {
                    let place = self.field(Place::value(value, ty), field);
                    pending.push((self.read(&place), field.ty.ty));
                }
            }
            _ => {
                let part = match ty {
                    Type::Array(array) => program.array(array).element,
                    Type::Numeric(scalar, Shape::Matrix(_, columns)) => Type::vector(scalar, columns.into()),
                    _ => ty.scalar().map_or(ty, Type::of),
                };
                pending.extend(self.b.parts(value).into_iter().map(|value| (value, part)));
            }
        }
        pending[start..].reverse();
    }
}

/// A scalar or a vector to `ty`, which is another IR type than its own.
fn cast(b: &mut Builder, value: Value, from: Scalar, to: Scalar, ty: ir::Type) -> Value {
    let is_narrowing = b.cx.types.bits(ty) < b.cx.types.bits(b.type_of(value));
    let op = match (from.is_float(), to.is_float()) {
        _ if to == Scalar::Bool => {
            let zero = b.cx.zero(b.type_of(value));
            return b.compare(if from.is_float() { Predicate::FUne } else { Predicate::Ne }, value, zero);
        }
        (true, true) if is_narrowing => CastOp::FpTrunc,
        (true, true) => CastOp::FpExt,
        (true, false) if to.is_signed() => CastOp::FpToSi,
        (true, false) => CastOp::FpToUi,
        (false, true) if from.is_signed() => CastOp::SiToFp,
        (false, true) => CastOp::UiToFp,
        (false, false) if is_narrowing => CastOp::Trunc,
        (false, false) if from.is_signed() => CastOp::SExt,
        (false, false) => CastOp::ZExt,
    };
    b.emit(ir::Op::Cast(op), ty, &[value])
}

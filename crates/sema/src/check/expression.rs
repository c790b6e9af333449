//! Expressions: the dispatch, literals and names.

use hlslc_source::Loc;
use hlslc_syntax::Version;
use hlslc_syntax::ast::{self, FloatSuffix, Name, Segment, TemplateArg};

use super::scope::Entity;
use super::{Checker, failed};
use crate::constant::Number;
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{Expr, ExprKind, Field};
use crate::types::{Object, ObjectKind, Shape, Type};

pub(super) fn constant<'a>(ty: Type, number: Number, loc: Loc) -> Expr<'a> {
    Expr { kind: ExprKind::Constant(number), ty, loc }
}

impl<'a> Checker<'a> {
    pub(super) fn expression(&mut self, written: &'a ast::Expr<'a>) -> Expr<'a> {
        use ast::ExprKind as Written;
        let loc = written.loc;
        match written.kind {
            Written::Int { value, is_unsigned, longs, is_decimal } => constant(
                Type::of(self.integer_literal_type(value, is_unsigned, longs, is_decimal)),
                Number::Int(value as i64),
                loc,
            ),
            Written::Float(value, suffix) => {
                if matches!(suffix, FloatSuffix::Sized(_)) && self.options.version < Version::V202x {
                    self.warn(
                        "hlsl-202x-extensions",
                        loc,
                        "a float's width as its suffix is an extension of HLSL 202x",
                    );
                }
                if suffix == FloatSuffix::Sized(16) && !self.options.has(Fact::Native16Bit) {
                    return self.fail(loc, "`f16` needs `-enable-16bit-types`");
                }
                let scalar = self.float_literal_type(suffix);
                constant(Type::of(scalar), Number::Float(value).convert(Scalar::Double, scalar), loc)
            }
            Written::Bool(value) => constant(Type::BOOL, Number::Int(value.into()), loc),
            Written::Char(value) => constant(Type::INT, Number::Int(value.into()), loc),
            Written::String(text) => Expr { kind: ExprKind::String(text), ty: Type::String, loc },
            Written::Name(symbol) => {
                let name = Name { symbol, loc };
                self.find(None, name)
                    .map_or(failed(loc), |entity| self.entity_as_value(entity, &Segment { name, args: None }))
            }
            Written::Path(path) => {
                self.resolve(path).map_or(failed(loc), |entity| self.entity_as_value(entity, &path.last))
            }
            Written::This => self.this(loc),
            Written::Unary(op, operand) => self.unary(op, operand, loc),
            Written::Step { operand, op, is_postfix } => self.step(op, operand, is_postfix, loc),
            Written::Binary(op, operands) => self.binary(op, operands, loc),
            Written::Assign(op, operands) => self.assignment(op, operands, loc),
            Written::Conditional(operands) => self.conditional(operands, loc),
            Written::Comma([first, second]) => {
                let operands = [self.expression(first), self.expression(second)];
                Expr { kind: ExprKind::Comma(self.alloc(operands)), ty: operands[1].ty, loc }
            }
            Written::Index(operands) => self.index(operands, loc),
            Written::Member(base, symbol) => {
                let base = self.expression(base);
                self.member(base, Name { symbol, loc })
            }
            Written::MemberPath(base, path) => {
                let base = self.expression(base);
                self.qualified_member(base, path)
            }
            Written::Call(parts) => self.call(&parts[0], &parts[1..]),
            Written::Cast(ty, operand) => {
                let (ty, operand) = (self.type_name(ty).ty, self.expression(operand));
                self.cast(operand, ty, loc)
            }
            Written::SizeOf(&operand) => self.size_of(operand, loc),
            Written::Type(_) => self.fail(loc, "expected a value, found a type"),
            Written::List(_) => self.fail(loc, "a list in braces can only initialise a variable"),
        }
    }

    fn integer_literal_type(&self, value: u64, is_unsigned: bool, longs: u8, is_decimal: bool) -> Scalar {
        let is_wide = longs > u8::from(self.options.version < Version::V202x) || value > u32::MAX.into();
        match (is_unsigned, is_wide) {
            (true, false) => Scalar::UInt,
            (true, true) => Scalar::UInt64,
            _ if longs == 0 && self.options.version < Version::V202x => Scalar::LiteralInt,
            (_, false) if value <= i32::MAX as u64 => Scalar::Int,
            (_, false) if !is_decimal => Scalar::UInt,
            _ if value > i64::MAX as u64 => Scalar::UInt64,
            _ => Scalar::Int64,
        }
    }

    fn float_literal_type(&self, suffix: FloatSuffix) -> Scalar {
        match suffix {
            FloatSuffix::None if self.options.version < Version::V202x => Scalar::LiteralFloat,
            FloatSuffix::Half | FloatSuffix::Sized(16) if self.options.has(Fact::Native16Bit) => Scalar::Float16,
            FloatSuffix::Double | FloatSuffix::Sized(64) => Scalar::Double,
            _ => Scalar::Float,
        }
    }

    #[inline]
    pub(super) fn entity_as_value(&mut self, entity: Entity<'a>, segment: &Segment<'a>) -> Expr<'a> {
        let (Name { symbol, loc }, args) = (segment.name, segment.args);
        match entity {
            Entity::Variable(id) if args.is_none() => {
                let variable = &mut self.program.variables[id];
                variable.is_written |= self.body.initializing == Some(id);
                Expr { kind: ExprKind::Variable(id), ty: variable.ty.ty, loc }
            }
            // In its own initialiser, an instance hides its template.
            Entity::Variable(_)
                if let Some(outer) = self.scopes.table[self.scopes.current].parent
                    && let Some(template @ Entity::Template(_)) = self.lookup_from(outer, symbol) =>
            {
                self.entity_as_value(template, segment)
            }
            Entity::Constant(ty, value) => constant(ty, Number::Int(value), loc),
            Entity::Field(record, index) => {
                let this = self.this(loc);
                self.field_of(this, record, index, loc)
            }
            Entity::Heap { of_samplers } => {
                let ty = self.object_type(Object::plain(ObjectKind::Heap { of_samplers }));
                Expr { kind: ExprKind::Absent, ty, loc }
            }
            Entity::Template(id) if self.is_variable_template(id) => {
                let instance =
                    self.template_arguments(args.unwrap_or(&[])).and_then(|args| self.instantiate(id, &args, loc));
                instance
                    .map_or(failed(loc), |instance| self.entity_as_value(instance, &Segment { args: None, ..*segment }))
            }
            Entity::Functions(..) => {
                self.fail(loc, format!("`{}` is a function, and must be called", self.text(symbol)))
            }
            _ => self.fail(loc, format!("`{}` is not a value", self.text(symbol))),
        }
    }

    pub(super) fn this(&mut self, loc: Loc) -> Expr<'a> {
        match self.body.receiver {
            Some(record) => Expr { kind: ExprKind::This, ty: Type::Record(record), loc },
            None => self.fail(loc, "this needs an object, and only a method that is not `static` has one"),
        }
    }

    /// Reports what is not one.
    pub(super) fn integer_constant(&mut self, written: &'a ast::Expr<'a>) -> Option<i64> {
        let value = self.expression(written);
        match self.program.evaluate(&value).as_deref() {
            Some(&[Number::Int(value)]) => return Some(value),
            _ if value.ty == Type::Error => {}
            Some(_) => self.error(value.loc, format!("expected an integer, found `{}`", self.describe(value.ty))),
            None => {
                self.error(value.loc, "expected a constant integer, but this is not known when the shader is compiled")
            }
        }
        None
    }

    fn size_of(&mut self, operand: TemplateArg<'a>, loc: Loc) -> Expr<'a> {
        let ty = match self.disambiguate(operand) {
            Some(TemplateArg::Type(ty)) => self.type_name(ty).ty,
            Some(TemplateArg::Value(value)) => self.expression(value).ty,
            None => Type::Error,
        };
        let has_size =
            self.program.contents(ty).objects == 0 && ty != Type::Void && !ty.scalar().is_some_and(Scalar::is_literal);
        match ty {
            Type::Error => failed(loc),
            _ if !has_size || self.is_unbounded(ty) => self.fail(loc, format!("`{}` has no size", self.describe(ty))),
            _ => constant(Type::UINT, Number::Int(self.size_and_alignment(ty).0.into()), loc),
        }
    }

    /// As in a structured buffer.
    fn size_and_alignment(&self, ty: Type) -> (u32, u32) {
        match self.program.underlying(ty) {
            Type::Numeric(scalar, shape) => {
                let size = self.scalar_size(scalar);
                (size * Shape::count(shape), size)
            }
            _ if self.program.contents(ty).numbers == 0 => (0, 1),
            Type::Array(array) => {
                let array = self.program.array(array);
                let (size, alignment) = self.size_and_alignment(array.element);
                (size.saturating_mul(array.length), alignment)
            }
            Type::Record(record) => {
                let slots = self.program.records[record].fields.iter().filter_map(Field::slot_type);
                let (end, alignment) = slots.fold((0u32, 1), |(end, widest), slot| {
                    let (size, alignment) = self.size_and_alignment(slot.ty);
                    (end.next_multiple_of(alignment) + size, alignment.max(widest))
                });
                (end.next_multiple_of(alignment), alignment)
            }
            _ => (0, 1),
        }
    }
}

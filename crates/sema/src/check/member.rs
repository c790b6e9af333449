//! Members, swizzles and subscripts.

use hlslc_ir::{HandleFlags, ResourceKind};
use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::Version;
use hlslc_syntax::ast::{self, Name, Segment};
use smallvec::smallvec;

use super::expression::constant;
use super::scope::Entity;
use super::{Checker, failed};
use crate::constant::Number;
use crate::scalar::Scalar;
use crate::tree::{Expr, ExprKind, Lanes};
use crate::types::{Object, ObjectKind, RecordId, Shape, Type};

impl<'a> Checker<'a> {
    pub(super) fn member(&mut self, base: Expr<'a>, name: Name) -> Expr<'a> {
        let base = self.view_contents(base);
        match base.ty {
            Type::Numeric(scalar, shape) => self.swizzle(base, scalar, shape, name),
            Type::Record(record) => {
                self.complete(base.ty, name.loc);
                let entity = self.find(Some(self.record_states[record].scope), name);
                entity
                    .map_or(failed(name.loc), |entity| self.member_entity(base, entity, &Segment { name, args: None }))
            }
            Type::Array(array) if self.text(name.symbol) == "Length" && self.options.version == Version::V2016 => {
                constant(Type::UINT, Number::Int(self.program.array(array).length.into()), name.loc)
            }
            Type::Error => base,
            _ => match self.program.as_object(base.ty) {
                Some(patch) if patch.kind.is_patch() && self.text(name.symbol) == "Length" => {
                    constant(Type::UINT, Number::Int(patch.constants[0].into()), name.loc)
                }
                _ => self.fail(
                    name.loc,
                    format!("no member named `{}` in `{}`", self.text(name.symbol), self.describe(base.ty)),
                ),
            },
        }
    }

    /// `value.Base::member`
    pub(super) fn qualified_member(&mut self, base: Expr<'a>, path: &'a ast::Path<'a>) -> Expr<'a> {
        let entity = self.resolve_member(&base, path);
        entity.map_or(failed(path.last.name.loc), |entity| self.member_entity(base, entity, &path.last))
    }

    pub(super) fn resolve_member(&mut self, base: &Expr<'a>, path: &ast::Path<'a>) -> Option<Entity<'a>> {
        let name = path.last.name;
        match base.ty {
            Type::Record(_) if path.is_qualified() => self.resolve(path),
            Type::Record(record) => {
                self.complete(base.ty, name.loc);
                self.find(Some(self.record_states[record].scope), name)
            }
            Type::Error => None,
            other => {
                self.error(
                    name.loc,
                    format!("no member named `{}` in `{}`", self.text(name.symbol), self.describe(other)),
                );
                None
            }
        }
    }

    pub(super) fn member_entity(&mut self, base: Expr<'a>, entity: Entity<'a>, segment: &Segment<'a>) -> Expr<'a> {
        match entity {
            Entity::Field(record, index) => self.field_of(base, record, index, segment.name.loc),
            other => self.entity_as_value(other, segment),
        }
    }

    #[inline]
    pub(super) fn field_of(&mut self, base: Expr<'a>, owner: RecordId, index: u32, loc: Loc) -> Expr<'a> {
        let base = self.unnamed_part(base, owner).unwrap_or(base);
        match base.ty {
            Type::Error => base,
            Type::Record(record) if record == owner => Expr {
                kind: ExprKind::Field(self.alloc(base), index),
                ty: self.program.records[owner].fields[index as usize].ty.ty,
                loc,
            },
            _ => self.fail(loc, format!("this member needs an object of type `{}`", self.program.records[owner].name)),
        }
    }

    /// The base or the anonymous member of `value` that has the type `owner`, or `value` itself.
    fn unnamed_part(&self, value: Expr<'a>, owner: RecordId) -> Option<Expr<'a>> {
        let Type::Record(record) = value.ty else { return None };
        if record == owner {
            return Some(value);
        }
        let fields = (0..).zip(&self.program.records[record].fields);
        fields.filter(|(_, field)| field.name.symbol == hlslc_syntax::symbols::EMPTY).find_map(|(index, field)| {
            self.unnamed_part(Expr { kind: ExprKind::Field(self.alloc(value), index), ty: field.ty.ty, ..value }, owner)
        })
    }

    fn swizzle(&mut self, base: Expr<'a>, scalar: Scalar, shape: Shape, name: Name) -> Expr<'a> {
        let text = self.text(name.symbol);
        let lanes = match shape {
            Shape::Matrix(rows, columns) => matrix_lanes(text, rows, columns),
            _ if shape.count() > 4 => None,
            _ => vector_lanes(text, shape.count() as u8),
        };
        let Some(lanes) = lanes else {
            let error = Diagnostic::error(name.loc, format!("no component `{text}` in `{}`", self.describe(base.ty)));
            let help = match shape {
                Shape::Matrix(rows, columns) => format!(
                    "choose up to four of `_m00` to `_m{}{}`, or of `_11` to `_{rows}{columns}`",
                    rows - 1,
                    columns - 1
                ),
                _ if shape.count() > 4 => "a vector of more than four components has no swizzles".into(),
                _ => format!(
                    "choose up to four of `{}`, or of `{}`",
                    &"xyzw"[..shape.count() as usize],
                    &"rgba"[..shape.count() as usize]
                ),
            };
            self.report(error.help(help));
            return failed(name.loc);
        };
        let ty = Type::Numeric(scalar, Shape::lanes(lanes.count.into()));
        match base.kind {
            ExprKind::Constant(_) => self.converted(base, ty),
            _ => Expr { kind: ExprKind::Swizzle(self.alloc(base), lanes), ty, loc: name.loc },
        }
    }

    pub(super) fn index(&mut self, [base, index]: &'a [ast::Expr<'a>; 2], loc: Loc) -> Expr<'a> {
        let base = match base.kind {
            ast::ExprKind::Index(
                [ast::Expr { kind: ast::ExprKind::Member(owner, symbol), loc: member_loc }, level],
            ) => {
                let (owner, name) = (self.expression(owner), Name { symbol: *symbol, loc: *member_loc });
                if let Some(&texture) = self.program.as_object(owner.ty).filter(|object| !object.is_view()) {
                    return self.subresource(owner, &texture, name, [level, index], loc);
                }
                let (array, level) = (self.member(owner, name), self.expression(level));
                self.subscript(array, level, base.loc)
            }
            _ => self.expression(base),
        };
        let index = self.expression(index);
        self.subscript(base, index, loc)
    }

    /// `texture.mips[level][index]` and `texture.sample[sample][index]`.
    fn subresource(
        &mut self,
        base: Expr<'a>,
        texture: &Object,
        name: Name,
        indices: [&'a ast::Expr<'a>; 2],
        loc: Loc,
    ) -> Expr<'a> {
        let kind = texture.resource().map(|(kind, _)| kind).filter(|kind| kind.is_texture() && !kind.is_cube());
        let has_member = |kind: &ResourceKind| match self.text(name.symbol) {
            "mips" => !kind.is_multisampled() && !self.is_writable(texture),
            member => member == "sample" && kind.is_multisampled(),
        };
        let Some(kind) = kind.filter(has_member) else { return self.member(base, name) };
        let [level, index] = indices.map(|index| self.expression(index));
        let operands = [base, self.convert(level, Type::UINT), self.convert(index, coordinates(kind))];
        Expr { kind: ExprKind::Subresource(self.alloc(operands)), ty: texture.element.ty, loc }
    }

    fn subscript(&mut self, base: Expr<'a>, index: Expr<'a>, loc: Loc) -> Expr<'a> {
        let object = self.program.as_object(base.ty).copied();
        let (ty, length) = match (base.ty, object) {
            _ if base.ty == Type::Error || index.ty == Type::Error => return failed(loc),
            (Type::Array(array), _) => (self.program.array(array).element, self.program.array(array).length),
            (Type::Numeric(scalar, Shape::Vector(lanes)), _) => (Type::of(scalar), lanes.into()),
            (Type::Numeric(scalar, Shape::Matrix(rows, columns)), _) => {
                (Type::vector(scalar, columns.into()), rows.into())
            }
            (Type::Record(_), _) => return self.overloaded_operator("[]", smallvec![base, index], loc),
            (_, Some(patch)) if patch.kind.is_patch() => (patch.element.ty, patch.constants[0]),
            (_, Some(object)) => return self.object_subscript(base, &object, index, loc),
            _ => return self.fail(loc, format!("`{}` cannot be indexed", self.describe(base.ty))),
        };
        let index = match self.program.underlying(index.ty) {
            Type::Numeric(scalar, shape) if shape.count() == 1 => {
                self.converted(index, if scalar.is_signed() && !scalar.is_literal() { Type::INT } else { Type::UINT })
            }
            other => return self.fail(index.loc, format!("an index must be a scalar, not `{}`", self.describe(other))),
        };
        if let ExprKind::Constant(Number::Int(position)) = index.kind
            && length > 0
            && !(0..length.into()).contains(&position)
        {
            let message = format!("the index {} is out of bounds for `{}`", position as i32, self.describe(base.ty));
            // DXC lets these pass: a template may guard the access, and C has used `member[1]` for any length.
            let is_tolerated = self.templates.depth > 0
                || base.ty.is_matrix()
                || self.options.version == Version::V2016
                || length == 1 && matches!(base.kind, ExprKind::Field(..));
            if !is_tolerated {
                return self.fail(index.loc, message);
            }
        }
        Expr { kind: ExprKind::Index(self.alloc([base, index])), ty, loc }
    }

    fn object_subscript(&mut self, base: Expr<'a>, object: &Object, index: Expr<'a>, loc: Loc) -> Expr<'a> {
        let index_type = match object.kind {
            ObjectKind::Node(_) => return self.node_subscript(base, *object, index, loc),
            ObjectKind::Heap { of_samplers } => {
                // Intrinsics that take an entry directly find these types while they only look.
                for (kind, flags) in [
                    (ResourceKind::Sampler, HandleFlags::empty()),
                    (ResourceKind::Sampler, HandleFlags::COMPARISON),
                    (ResourceKind::AccelerationStructure, HandleFlags::empty()),
                ] {
                    self.object_type(Object { kind: ObjectKind::Resource(kind, flags), ..*object });
                }
                let ty =
                    self.object_type(Object { kind: ObjectKind::HeapEntry { is_sampler: of_samplers }, ..*object });
                let index = self.convert(index, Type::UINT);
                return Expr { kind: ExprKind::HeapEntry(self.alloc(index)), ty, loc };
            }
            ObjectKind::Resource(ResourceKind::StructuredBuffer, flags)
                if !flags.intersects(HandleFlags::APPEND | HandleFlags::CONSUME) =>
            {
                Type::UINT
            }
            ObjectKind::Resource(kind, _)
                if kind.is_texture() && !kind.is_cube() || kind == ResourceKind::TypedBuffer =>
            {
                coordinates(kind)
            }
            _ => return self.fail(loc, format!("`{}` cannot be indexed", self.describe(base.ty))),
        };
        let operands = [base, self.convert(index, index_type)];
        Expr { kind: ExprKind::Element(self.alloc(operands)), ty: object.element.ty, loc }
    }
}

fn coordinates(kind: ResourceKind) -> Type {
    Type::Numeric(Scalar::UInt, Shape::lanes(kind.coordinates()))
}

fn collect_lanes(mut indices: impl Iterator<Item = Option<u8>>) -> Option<Lanes> {
    indices.try_fold(Lanes { indices: [0; 4], count: 0 }, |mut lanes, index| {
        *lanes.indices.get_mut(usize::from(lanes.count))? = index?;
        lanes.count += 1;
        Some(lanes)
    })
}

fn vector_lanes(text: &str, count: u8) -> Option<Lanes> {
    let letters = if text.starts_with(['x', 'y', 'z', 'w']) { b"xyzw" } else { b"rgba" };
    let index = |letter| letters[..count.into()].iter().position(|&lane| lane == letter).map(|index| index as u8);
    collect_lanes(text.bytes().map(index))
}

/// `_m01_m10`, or from one, `_12_21`.
fn matrix_lanes(text: &str, rows: u8, columns: u8) -> Option<Lanes> {
    let (separator, first) = if text.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    collect_lanes(text.strip_prefix(separator)?.split(separator).map(|digits| {
        let &[row, column] = digits.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < rows && column < columns).then(|| row * columns + column)
    }))
}

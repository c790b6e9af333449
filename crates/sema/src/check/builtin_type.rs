//! Instances of the built-in templates: vectors, matrices and objects.

use hlslc_ir::ResourceKind;
use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::ast::Modifiers;

use super::Checker;
use crate::builtins::names::{ObjectClass, Params};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::types::{Argument, Object, ObjectKind, Qualified, Shape, Type};

const LONG_VECTOR_LIMIT: i64 = 1024;

impl Checker<'_> {
    /// `vector<T, N>` or `matrix<T, R, C>`.
    pub(super) fn numeric_template(&mut self, args: &[Argument], rank: usize, loc: Loc) -> Option<Qualified> {
        let element = match args.first() {
            None => Type::FLOAT.into(),
            Some(Argument::Type(element)) => *element,
            Some(_) => Type::Void.into(),
        };
        let Type::Numeric(scalar, Shape::Scalar) = self.program.underlying(element.ty) else {
            self.error(loc, "the element of a vector or matrix must be a scalar type");
            return None;
        };
        let most = if rank == 1 && self.options.has(Fact::Model6_9) { LONG_VECTOR_LIMIT } else { 4 };
        let size = |index| match args.get(index) {
            None => Some(4),
            Some(&Argument::Value(size)) => (1..=most).contains(&size).then_some(size),
            Some(_) => None,
        };
        let shape = match (size(1), size(2)) {
            _ if args.len() > rank + 1 => None,
            (Some(lanes), _) if rank == 1 => Some(Shape::Vector(lanes as u16)),
            (Some(rows), Some(columns)) => Some(Shape::Matrix(rows as u8, columns as u8)),
            _ => None,
        };
        if shape.is_none() {
            let mut error =
                Diagnostic::error(loc, format!("expected {} from 1 to {most}", ["a size", "two sizes"][rank - 1]));
            if rank == 1 && most == 4 {
                error = error.help("longer vectors need shader model 6.9");
            }
            self.report(error);
        }
        Some(Qualified { ty: Type::Numeric(scalar, shape?), modifiers: element.modifiers & Modifiers::NORMALIZED })
    }

    pub(super) fn object_template(&mut self, class: &ObjectClass, args: &[Argument], loc: Loc) -> Option<Type> {
        use Argument::{Type as Of, Value};
        let mut object = Object::plain(class.kind);
        let is_multisampled = object.resource().is_some_and(|(kind, _)| kind.is_multisampled());
        match (class.params, args) {
            (Params::None, []) => {}
            (Params::Texel, []) if !class.name.starts_with("R") => {
                object.element = Type::vector(Scalar::Float, 4).into()
            }
            (Params::Texel | Params::Data | Params::Record, &[Of(element)]) => object.element = element,
            (Params::Texel, &[Of(element), Value(count)]) if is_multisampled => {
                (object.element, object.constants[0]) = (element, count as u32)
            }
            (Params::Patch, &[Of(element), Value(count @ 0..=32)])
                if count > 0 || class.kind != ObjectKind::InputPatch =>
            {
                (object.element, object.constants[0]) = (element, count as u32)
            }
            (Params::Constants, &[Value(first)]) => object.constants[0] = first as u32,
            (Params::Constants, &[Value(first), Value(second)]) => object.constants = [first as u32, second as u32],
            (params, _) => {
                let wanted = match params {
                    Params::None => "no template arguments",
                    Params::Patch => "a type and a number of control points up to 32",
                    Params::Constants => "a constant as its template argument",
                    _ => "a type as its template argument",
                };
                self.error(loc, format!("`{}` takes {wanted}", class.name));
                return None;
            }
        }
        object.element.modifiers -= Modifiers::CONST;
        // As in DXC, a Direct3D buffer of bare matrices has the default order, whatever its argument says.
        if object.element.modifiers.intersects(Modifiers::MATRIX_ORDER) && !self.options.has(Fact::Spirv) {
            object.element.modifiers -= Modifiers::MATRIX_ORDER;
        }
        if class.kind == ObjectKind::RayQuery {
            self.check_query_flags(object.constants, loc);
        }
        if let Some(problem) = self.element_problem(class.params, &object, loc) {
            self.error(loc, format!("`{}` cannot hold `{}`: {problem}", class.name, self.describe(object.element.ty)));
            return None;
        }
        Some(self.object_type(object))
    }

    fn check_query_flags(&mut self, [ray_flags, query_flags]: [u32; 2], loc: Loc) {
        const FORCE_OMM_2_STATE: u32 = 0x400;
        const ALLOW_OPACITY_MICROMAPS: u32 = 1;
        if ray_flags & FORCE_OMM_2_STATE != 0 && query_flags & ALLOW_OPACITY_MICROMAPS == 0 {
            self.warn(
                "hlsl-rayquery-flags",
                loc,
                "`RAY_FLAG_FORCE_OMM_2_STATE` needs `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`",
            );
        }
    }

    fn element_problem(&mut self, params: Params, object: &Object, loc: Loc) -> Option<&'static str> {
        const LONG_VECTOR: &str = "it has a vector of more than four components";
        let element = object.element.ty;
        if matches!(params, Params::None | Params::Constants) {
            return None;
        }
        if !self.complete(element, loc) || element == Type::Void {
            return Some("the type is incomplete");
        }
        let contents = self.program.contents(element);
        let is_buffer =
            object.resource().is_some_and(|(kind, _)| kind == ResourceKind::CBuffer || kind == ResourceKind::TBuffer);
        match (params, element) {
            (
                Params::Texel,
                Type::Numeric(_, Shape::Matrix(..)) | Type::Array(_) | Type::Record(_) | Type::Object(_) | Type::String,
            ) => Some("a texel is a scalar or a vector"),
            (Params::Texel, Type::Numeric(scalar, shape))
                if shape.count() > 4 || self.scalar_size(scalar) * shape.count() > 16 =>
            {
                Some("a texel is at most four 32-bit values")
            }
            (Params::Record, _) if !matches!(element, Type::Record(_)) => Some("it needs a struct"),
            (Params::Record, _) if contents.total() == 0 && !is_buffer => Some("a record cannot be empty"),
            (Params::Record | Params::Patch, _) if contents.has_long_vector => Some(LONG_VECTOR),
            _ if contents.has_long_vector && object.kind.stream_primitive().is_some() => Some(LONG_VECTOR),
            _ if contents.objects > 0 && !(is_buffer && self.options.has(Fact::Spirv)) => Some("it contains an object"),
            _ => None,
        }
    }
}

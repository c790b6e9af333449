//! Types as written to types.

use hlslc_source::Loc;
use hlslc_syntax::ast::{Dimensions, Modifiers, Path, Segment, TypeKind, TypeName};

use super::Checker;
use super::scope::Entity;
use crate::scalar::Scalar;
use crate::types::{Qualified, Type};

/// The most scalars in one type.
const SIZE_LIMIT: u64 = 1 << 24;
/// How deep arrays and structs may lie in each other.
const DEPTH_LIMIT: u32 = 256;

/// The modifiers that a typedef or a template argument carries along.
const PART_OF_TYPE: Modifiers = Modifiers::CONST
    .union(Modifiers::PRECISE)
    .union(Modifiers::MATRIX_ORDER)
    .union(Modifiers::NORMALIZED)
    .union(Modifiers::COHERENCE);

impl<'a> Checker<'a> {
    /// The type of something that takes up space.
    #[inline]
    pub(super) fn type_name(&mut self, written: &'a TypeName<'a>) -> Qualified {
        let mut ty = self.base_type(written);
        if !self.complete(ty.ty, written.loc) {
            self.error(written.loc, format!("`{}` is declared but not defined", self.describe(ty.ty)));
            ty.ty = Type::Error;
        }
        self.with_dimensions(ty, written.dimensions, written.loc)
    }

    /// A type that is only named, so that a template instance need not be made yet.
    pub(super) fn lazy_type(&mut self, written: &'a TypeName<'a>) -> Qualified {
        let ty = self.base_type(written);
        let ty = self.with_dimensions(ty, written.dimensions, written.loc);
        Qualified { modifiers: ty.modifiers & PART_OF_TYPE, ..ty }
    }

    pub(super) fn base_type(&mut self, written: &'a TypeName<'a>) -> Qualified {
        let mut ty = match &written.kind {
            TypeKind::Named(path) => self.named_type(path),
            TypeKind::Record(record) => self.record(record).into(),
            TypeKind::Enum(declaration) => self.enumeration(declaration).into(),
            TypeKind::Decltype(operand) => self.expression(operand).ty.concrete().into(),
            TypeKind::Auto => self.fail(written.loc, "`auto` needs a variable with an initialiser").ty.into(),
        };
        if !written.modifiers.is_empty() && ty.ty != Type::Error {
            self.apply_modifiers(&mut ty, written.modifiers, written.loc);
        }
        ty
    }

    /// The type that a typedef or alias names. A matrix keeps the order that `#pragma pack_matrix` gives it here.
    pub(super) fn aliased_type(&mut self, written: &'a TypeName<'a>) -> Qualified {
        let named = self.lazy_type(written);
        if self.program.without_arrays(named.ty).is_matrix() { self.with_default_order(named, written) } else { named }
    }

    /// Applies `#pragma pack_matrix`, unless the type has an order already.
    #[inline]
    pub(super) fn with_default_order(&self, mut ty: Qualified, written: &TypeName) -> Qualified {
        if let Some(row_major) = written.pragma_row_major.filter(|_| !ty.has(Modifiers::MATRIX_ORDER)) {
            ty.modifiers |= if row_major { Modifiers::ROW_MAJOR } else { Modifiers::COLUMN_MAJOR };
        }
        ty
    }

    pub(super) fn named_type(&mut self, path: &Path<'a>) -> Qualified {
        let Some(entity) = self.resolve(path) else { return Type::Error.into() };
        let entity = if path.is_qualified() { entity } else { self.behind_variable(entity, path.last.name.symbol) };
        self.entity_as_type(entity, &path.last)
    }

    #[inline]
    pub(super) fn entity_as_type(&mut self, entity: Entity<'a>, segment: &Segment<'a>) -> Qualified {
        match (entity, segment.args) {
            (Entity::Type(ty), None) => ty,
            _ => self.applied_type(entity, segment).unwrap_or(Type::Error.into()),
        }
    }

    fn applied_type(&mut self, entity: Entity<'a>, segment: &Segment<'a>) -> Option<Qualified> {
        let (loc, args) = (segment.name.loc, self.template_arguments(segment.args.unwrap_or(&[]))?);
        let entity = match self.as_template(entity) {
            Entity::Vector => return self.numeric_template(&args, 1, loc),
            Entity::Matrix => return self.numeric_template(&args, 2, loc),
            Entity::Object(class) => return self.object_template(class, &args, loc).map(Qualified::from),
            Entity::Template(template) => self.instantiate(template, &args, loc)?,
            Entity::Vulkan(template) => return self.vulkan_template(template, &args, loc),
            Entity::IsSame => self.is_same(&args, loc)?,
            Entity::Type(_) => {
                self.error(loc, format!("`{}` takes no template arguments", self.text(segment.name.symbol)));
                return None;
            }
            other => other,
        };
        let Entity::Type(ty) = entity else {
            self.error(loc, format!("`{}` is not a type", self.text(segment.name.symbol)));
            return None;
        };
        Some(ty)
    }

    fn apply_modifiers(&mut self, ty: &mut Qualified, modifiers: Modifiers, loc: Loc) {
        let inner = self.program.without_arrays(ty.ty);
        if modifiers.contains(Modifiers::UNSIGNED) {
            match ty.ty.scalar().filter(|scalar| scalar.is_integer()) {
                Some(scalar) => ty.ty = ty.ty.with_scalar(unsigned(scalar)),
                None => self.error(loc, format!("`{}` cannot be unsigned", self.describe(inner))),
            }
        }
        let is_uav = || {
            self.program.as_object(inner).is_some_and(|object| self.is_writable(object) || object.resource().is_none())
        };
        let misuse = if modifiers.contains(Modifiers::MATRIX_ORDER) {
            "a matrix cannot be both `row_major` and `column_major`"
        } else if modifiers.intersects(Modifiers::MATRIX_ORDER) && !inner.is_matrix() {
            "only a matrix can be `row_major` or `column_major`"
        } else if modifiers.contains(Modifiers::NORMALIZED) {
            "a type cannot be both `snorm` and `unorm`"
        } else if modifiers.intersects(Modifiers::NORMALIZED) && !inner.scalar().is_some_and(Scalar::is_float) {
            "only a float can be `snorm` or `unorm`"
        } else if modifiers.intersects(Modifiers::COHERENCE) && !is_uav() {
            "only a writable resource can be coherent"
        } else {
            ""
        };
        if !misuse.is_empty() {
            self.error(loc, misuse);
        }
        if modifiers.intersects(Modifiers::MATRIX_ORDER) {
            ty.modifiers -= Modifiers::MATRIX_ORDER;
        }
        ty.modifiers |= modifiers - Modifiers::UNSIGNED;
    }

    #[inline]
    pub(super) fn with_dimensions(&mut self, mut ty: Qualified, dimensions: Dimensions<'a>, loc: Loc) -> Qualified {
        for dimension in dimensions.iter().rev() {
            ty.ty = self.dimension(ty.ty, dimension.as_ref(), loc).unwrap_or(Type::Error);
        }
        ty
    }

    fn dimension(&mut self, element: Type, length: Option<&'a hlslc_syntax::ast::Expr<'a>>, loc: Loc) -> Option<Type> {
        let loc = length.map_or(loc, |length| length.loc);
        if element == Type::Error {
            return None;
        }
        if self.is_unbounded(element) {
            self.error(loc, "only an array's first dimension can be left open");
            return None;
        }
        let Some(length) = length else { return Some(self.array_of(element, 0)) };
        let length = self.integer_constant(length)?;
        self.complete(element, loc);
        let problem = match element {
            _ if length <= 0 || length > u32::MAX.into() => format!("an array cannot have {length} elements"),
            Type::Void | Type::String => format!("there are no arrays of `{}`", self.describe(element)),

            _ => {
                let array = self.array_of(element, length as u32);
                return self.check_size(array, loc).then_some(array);
            }
        };
        self.error(loc, problem);
        None
    }

    pub(super) fn is_unbounded(&self, ty: Type) -> bool {
        matches!(ty, Type::Array(array) if self.program.array(array).length == 0)
    }

    pub(super) fn check_size(&mut self, ty: Type, loc: Loc) -> bool {
        let contents = self.program.contents(ty);
        let size = contents.numbers.max(contents.members);
        if size > SIZE_LIMIT {
            self.error(loc, format!("the type is too large: the limit is {SIZE_LIMIT} scalars or members"));
        } else if contents.depth > DEPTH_LIMIT {
            self.error(loc, format!("arrays and structs are nested more than {DEPTH_LIMIT} levels deep"));
        }
        size <= SIZE_LIMIT && contents.depth <= DEPTH_LIMIT
    }
}

fn unsigned(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Int => Scalar::UInt,
        Scalar::Int16 => Scalar::UInt16,
        Scalar::Int64 => Scalar::UInt64,
        Scalar::Min12Int | Scalar::Min16Int => Scalar::Min16UInt,
        other => other,
    }
}

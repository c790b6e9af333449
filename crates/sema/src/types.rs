//! Types. Numeric ones are plain values; the others index the program's tables.

use hlslc_ir::{HandleFlags, Primitive, ResourceKind, entity};
use hlslc_syntax::ast::Modifiers;

use crate::scalar::Scalar;

entity!(RecordId, "record");
entity!(EnumId, "enum");
entity!(TemplateId, "template");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ArrayId(pub(crate) u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ObjectId(pub(crate) u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// Of what has been reported already. It fits everywhere, so that one mistake gives one error.
    Error,
    Void,
    Numeric(Scalar, Shape),
    Array(ArrayId),
    Record(RecordId),
    Enum(EnumId),
    Object(ObjectId),
    String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    Scalar,
    Vector(u16),
    /// Rows and columns.
    Matrix(u8, u8),
}

impl Shape {
    #[inline]
    pub fn count(self) -> u32 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(lanes) => lanes.into(),
            Shape::Matrix(rows, columns) => u32::from(rows * columns),
        }
    }

    /// A scalar for one lane.
    pub const fn lanes(count: u32) -> Shape {
        if count == 1 { Shape::Scalar } else { Shape::Vector(count as u16) }
    }

    /// Whether a value of this shape splats, truncates or reshapes to `to`.
    #[inline]
    pub fn converts_to(self, to: Shape) -> bool {
        match (self, to) {
            _ if self.count() == 1 || to.count() == 1 => true,
            (Shape::Matrix(rows, columns), Shape::Matrix(to_rows, to_columns)) => {
                to_rows <= rows && to_columns <= columns
            }
            (Shape::Matrix(rows, columns), _) | (_, Shape::Matrix(rows, columns)) if rows > 1 && columns > 1 => {
                self.count() == to.count()
            }
            _ => to.count() <= self.count(),
        }
    }
}

impl Type {
    pub const BOOL: Type = Type::of(Scalar::Bool);
    pub const INT: Type = Type::of(Scalar::Int);
    pub const UINT: Type = Type::of(Scalar::UInt);
    pub const FLOAT: Type = Type::of(Scalar::Float);

    pub const fn of(scalar: Scalar) -> Type {
        Type::Numeric(scalar, Shape::Scalar)
    }

    pub const fn vector(scalar: Scalar, lanes: u16) -> Type {
        Type::Numeric(scalar, Shape::Vector(lanes))
    }

    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        if let Type::Numeric(scalar, _) = self { Some(scalar) } else { None }
    }

    #[inline]
    pub fn shape(self) -> Option<Shape> {
        if let Type::Numeric(_, shape) = self { Some(shape) } else { None }
    }

    pub fn with_scalar(self, scalar: Scalar) -> Type {
        self.shape().map_or(self, |shape| Type::Numeric(scalar, shape))
    }

    /// With literals given their default types.
    pub fn concrete(self) -> Type {
        self.scalar().map_or(self, |scalar| self.with_scalar(scalar.concrete()))
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Type::Numeric(_, Shape::Matrix(..)))
    }
}

/// A declared type. The modifiers do not take part in conversions or overloading.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Qualified {
    pub ty: Type,
    pub modifiers: Modifiers,
}

impl Qualified {
    pub fn has(&self, modifiers: Modifiers) -> bool {
        self.modifiers.intersects(modifiers)
    }
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Qualified { ty, modifiers: Modifiers::empty() }
    }
}

/// Of a template.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Argument {
    Type(Qualified),
    Value(i64),
    Template(TemplateId),
}

impl Argument {
    /// Without the modifiers that play no part in choosing a specialisation.
    pub(crate) fn canonical(self) -> Argument {
        let Argument::Type(Qualified { ty, modifiers }) = self else { return self };
        Argument::Type(Qualified { ty, modifiers: modifiers - Modifiers::MATRIX_ORDER - Modifiers::NORMALIZED })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Array {
    pub element: Type,
    /// 0 for an unbounded array.
    pub length: u32,
}

/// An instance of a built-in class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    /// The type argument, or `void`.
    pub element: Qualified,
    /// The constant arguments: a sample count, a patch's size, a ray query's flags.
    pub constants: [u32; 2],
}

impl Object {
    /// Of a class that has no template arguments.
    pub(crate) fn plain(kind: ObjectKind) -> Object {
        Object { kind, element: Type::Void.into(), constants: [0; 2] }
    }

    pub(crate) fn hit() -> Object {
        Object::plain(ObjectKind::HitObject)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ObjectKind {
    Resource(ResourceKind, HandleFlags),
    RayQuery,
    HitObject,
    Node(hlslc_ir::NodeFlags),
    Subobject(hlslc_ir::SubobjectKind),
    /// A state or shader of Direct3D's old effects framework. Its declaration is ignored.
    Effect,
    PointStream,
    LineStream,
    TriangleStream,
    InputPatch,
    OutputPatch,
    /// By its index in [`crate::inline_spirv::InlineSpirv`].
    InlineSpirv,
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap {
        of_samplers: bool,
    },
    /// An element of a heap, which converts to any type of resource.
    HeapEntry {
        is_sampler: bool,
    },
}

impl ObjectKind {
    pub fn stream_primitive(self) -> Option<Primitive> {
        match self {
            Self::PointStream => Some(Primitive::Point),
            Self::LineStream => Some(Primitive::Line),
            Self::TriangleStream => Some(Primitive::Triangle),
            _ => None,
        }
    }

    pub fn is_patch(self) -> bool {
        matches!(self, Self::InputPatch | Self::OutputPatch)
    }
}

impl Object {
    pub fn resource(&self) -> Option<(ResourceKind, HandleFlags)> {
        if let ObjectKind::Resource(kind, flags) = self.kind { Some((kind, flags)) } else { None }
    }

    /// A `ConstantBuffer<T>` or `TextureBuffer<T>`.
    pub fn is_view(&self) -> bool {
        self.resource().is_some_and(|(_, flags)| flags.contains(HandleFlags::VIEW))
    }
}

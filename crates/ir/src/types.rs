//! Interned types.

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::{HandleType, SpirvType};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Type(pub(crate) u32);

impl Type {
    pub const VOID: Type = Type(0);
    pub const BOOL: Type = Type(1);
    pub const I8: Type = Type(2);
    pub const I16: Type = Type(3);
    pub const I32: Type = Type(4);
    pub const I64: Type = Type(5);
    pub const F16: Type = Type(6);
    pub const F32: Type = Type(7);
    pub const F64: Type = Type(8);
    /// A pointer to [`AddressSpace::Private`] memory.
    pub const PTR: Type = Type(9);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum AddressSpace {
    /// Locals and statics. A pointer parameter has this space, whatever its argument has.
    Private,
    /// Buffers, constant buffers and texels.
    Resource,
    GroupShared,
    /// Read-only stage variables.
    Input,
    Output,
    /// Work graph records.
    Record,
    /// Vulkan buffer device addresses.
    Physical,
    /// A number from LLVM text that has none of these meanings.
    Other(u8),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum TypeData {
    Void,
    Int(u16),
    Float(u16),
    Pointer(AddressSpace),
    Vector(Type, u32),
    /// `rows` values of type `row`: a vector, or a scalar where there is one column.
    Matrix {
        row: Type,
        rows: u32,
    },
    /// A length of 0 means unbounded.
    Array(Type, u32),
    Struct(Box<StructType>),
    Handle(Box<HandleType>),
    /// A ray query's state. It lives in memory, and is never loaded or stored.
    RayQuery,
    /// The result of tracing a ray, before a shader has run for it. An opaque value.
    HitObject,
    Spirv(Box<SpirvType>),
}

/// What the source called a scalar: signless types do not say, but interfaces do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum Component {
    /// A float, a bool, an unsigned integer or no scalar at all.
    #[default]
    Plain,
    Signed,
    SNorm,
    UNorm,
    PackedS8,
    PackedU8,
}

/// A struct member, or any other declared piece of memory.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Field {
    pub name: Box<str>,
    pub ty: Type,
    /// Of the scalars in `ty`, through arrays but not through structs.
    pub component: Component,
    /// Of the matrices in `ty`, likewise.
    pub row_major: bool,
    /// In bytes: from `packoffset`, `register(c)` or `[[vk::offset]]`.
    pub offset: Option<u32>,
    /// The member is a base class.
    pub is_base: bool,
    /// Reflection tells `float1` from `float`, though the IR does not.
    pub is_one_lane_vector: bool,
    /// The bit-fields that share this member: the name, first bit and width of each.
    pub bit_fields: Vec<(Box<str>, u8, u8)>,
    /// For a member of a ray payload with access qualifiers: four bits each for the caller and the closest-hit, miss
    /// and any-hit shaders, of which the first says that the stage reads it, and the second that it writes it.
    pub payload_access: Option<u16>,
    pub decorations: Vec<crate::SpirvDecoration>,
}

impl Field {
    pub fn unnamed(ty: Type) -> Self {
        let (name, component, row_major, offset, is_base, is_one_lane_vector, bit_fields) = Default::default();
        Field {
            name,
            ty,
            component,
            row_major,
            offset,
            is_base,
            is_one_lane_vector,
            bit_fields,
            payload_access: None,
            decorations: Vec::new(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct StructType {
    /// Empty for a tuple of results.
    pub name: Box<str>,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Types {
    table: IndexSet<TypeData, FxBuildHasher>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeData::{Float, Int, Pointer, Void};
        let scalars = [Void, Int(1), Int(8), Int(16), Int(32), Int(64), Float(16), Float(32), Float(64)];
        Types { table: scalars.into_iter().chain([Pointer(AddressSpace::Private)]).collect() }
    }
}

impl Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.table[ty.index()]
    }
}

impl Types {
    pub fn intern(&mut self, data: TypeData) -> Type {
        Type(self.table.insert_full(data).0 as u32)
    }

    /// One more than the highest [`Type::index`].
    pub fn count(&self) -> usize {
        self.table.len()
    }

    /// Every type, each after its parts.
    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.table.len() as u32).map(Type)
    }

    /// The scalar itself for one lane.
    pub fn vector(&mut self, scalar: Type, lanes: u32) -> Type {
        if lanes == 1 { scalar } else { self.intern(TypeData::Vector(scalar, lanes)) }
    }

    pub fn matrix(&mut self, scalar: Type, rows: u32, columns: u32) -> Type {
        let row = self.vector(scalar, columns);
        self.intern(TypeData::Matrix { row, rows })
    }

    pub fn array(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeData::Array(element, length))
    }

    pub fn pointer(&mut self, space: AddressSpace) -> Type {
        self.intern(TypeData::Pointer(space))
    }

    pub fn tuple(&mut self, members: &[Type]) -> Type {
        let fields = members.iter().map(|&ty| Field::unnamed(ty)).collect();
        self.intern(TypeData::Struct(Box::new(StructType { name: "".into(), fields })))
    }

    /// A scalar or vector with the lanes of `shape` and the scalar type `scalar`.
    pub fn with_scalar(&mut self, shape: Type, scalar: Type) -> Type {
        self.vector(scalar, self.lanes(shape))
    }

    /// The scalar of a vector or matrix; any other type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        match self[ty] {
            TypeData::Vector(scalar, _) => scalar,
            TypeData::Matrix { row, .. } => self.scalar(row),
            _ => ty,
        }
    }

    /// 1 for anything but a vector.
    #[inline]
    pub fn lanes(&self, ty: Type) -> u32 {
        if let TypeData::Vector(_, lanes) = self[ty] { lanes } else { 1 }
    }

    /// The width of a scalar, or of a vector's or matrix's scalar; else 0.
    pub fn bits(&self, ty: Type) -> u32 {
        match self[self.scalar(ty)] {
            TypeData::Int(bits) | TypeData::Float(bits) => bits.into(),
            _ => 0,
        }
    }

    /// Whether the type's [scalar](Self::scalar) is a float.
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self[self.scalar(ty)], TypeData::Float(_))
    }

    /// Whether the type, or an element or a member at any depth, passes the test.
    pub fn holds(&self, ty: Type, test: fn(&TypeData) -> bool) -> bool {
        match &self[self.without_arrays(ty)] {
            TypeData::Struct(record) => record.fields.iter().any(|field| self.holds(field.ty, test)),
            other => test(other),
        }
    }

    /// An array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array(..) | TypeData::Struct(_))
    }

    /// How many lanes, rows, elements or fields the type has, if it is made of any.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match &self[ty] {
            TypeData::Vector(_, count) | TypeData::Matrix { rows: count, .. } | TypeData::Array(_, count) => {
                Some(*count)
            }
            TypeData::Struct(record) => Some(record.fields.len() as u32),
            _ => None,
        }
    }

    /// The type of a lane, row, element or field. Only a struct looks at `index`.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match &self[ty] {
            TypeData::Vector(part, _) | TypeData::Matrix { row: part, .. } | TypeData::Array(part, _) => *part,
            TypeData::Struct(record) => record.fields[index as usize].ty,
            other => unreachable!("{other:?} has no parts"),
        }
    }

    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let TypeData::Array(element, _) = self[ty] {
            ty = element;
        }
        ty
    }

    /// The product of the lengths of nested arrays: 1 for no array, 0 for an unbounded one.
    pub fn flat_length(&self, ty: Type) -> u32 {
        if let TypeData::Array(element, length) = self[ty] {
            length.saturating_mul(self.flat_length(element))
        } else {
            1
        }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        if let TypeData::Struct(record) = &self[ty] { Some(record) } else { None }
    }

    pub fn as_handle(&self, ty: Type) -> Option<&HandleType> {
        if let TypeData::Handle(handle) = &self[ty] { Some(handle) } else { None }
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Pointer(_))
    }
}

//! Types. Pointers are typed.

use super::{Module, TypeId};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Half,
    Float,
    Double,
    Int(u32),
    Pointer {
        pointee: TypeId,
        space: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Vector {
        element: TypeId,
        len: u32,
    },
    /// Two different structs must not share a name.
    Struct {
        name: Option<Box<str>>,
        fields: Box<[TypeId]>,
        packed: bool,
    },
    Opaque(Box<str>),
    Function {
        result: TypeId,
        params: Box<[TypeId]>,
    },
}

impl TypeId {
    pub const VOID: TypeId = TypeId(0);
    pub const LABEL: TypeId = TypeId(1);
    pub const METADATA: TypeId = TypeId(2);
    pub const F16: TypeId = TypeId(3);
    pub const F32: TypeId = TypeId(4);
    pub const F64: TypeId = TypeId(5);
    pub const I1: TypeId = TypeId(6);
    pub const I8: TypeId = TypeId(7);
    pub const I16: TypeId = TypeId(8);
    pub const I32: TypeId = TypeId(9);
    pub const I64: TypeId = TypeId(10);
}

/// In the order of the constants of [`TypeId`].
pub(super) const PRIMITIVE_TYPES: [Type; 11] = {
    use Type::*;
    [Void, Label, Metadata, Half, Float, Double, Int(1), Int(8), Int(16), Int(32), Int(64)]
};

impl Module {
    pub fn intern_type(&mut self, ty: Type) -> TypeId {
        TypeId(self.types.insert_full(ty).0 as u32)
    }

    pub fn types(&self) -> impl DoubleEndedIterator<Item = (TypeId, &Type)> + ExactSizeIterator {
        self.types.iter().enumerate().map(|(index, ty)| (TypeId(index as u32), ty))
    }

    pub fn int_type(&mut self, bits: u32) -> TypeId {
        self.intern_type(Type::Int(bits))
    }

    pub fn pointer_type(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.intern_type(Type::Pointer { pointee, space })
    }

    pub fn array_type(&mut self, element: TypeId, len: u64) -> TypeId {
        self.intern_type(Type::Array { element, len })
    }

    pub fn vector_type(&mut self, element: TypeId, len: u32) -> TypeId {
        self.intern_type(Type::Vector { element, len })
    }

    /// `%name = type { ... }`
    pub fn named_struct(&mut self, name: &str, fields: &[TypeId]) -> TypeId {
        self.intern_type(Type::Struct { name: Some(name.into()), fields: fields.into(), packed: false })
    }

    /// `{ ... }`, such as the result of `cmpxchg`.
    pub fn literal_struct(&mut self, fields: &[TypeId]) -> TypeId {
        self.intern_type(Type::Struct { name: None, fields: fields.into(), packed: false })
    }

    pub fn function_type(&mut self, result: TypeId, params: &[TypeId]) -> TypeId {
        self.intern_type(Type::Function { result, params: params.into() })
    }

    /// The type at `index` of a struct, array or vector. Only a struct checks the bound.
    pub fn member_type(&self, aggregate: TypeId, index: u64) -> Option<TypeId> {
        match self[aggregate] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            Type::Struct { ref fields, .. } => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// A vector's element type, or any other type itself.
    pub fn scalar_type(&self, ty: TypeId) -> TypeId {
        match self[ty] {
            Type::Vector { element, .. } => element,
            _ => ty,
        }
    }

    pub fn is_float(&self, ty: TypeId) -> bool {
        matches!(self.scalar_type(ty), TypeId::F16 | TypeId::F32 | TypeId::F64)
    }

    /// A pointer's pointee and address space.
    pub fn pointee(&self, pointer: TypeId) -> Option<(TypeId, u32)> {
        match self[pointer] {
            Type::Pointer { pointee, space } => Some((pointee, space)),
            _ => None,
        }
    }

    /// A function type's result and parameters.
    pub fn signature(&self, function: TypeId) -> Option<(TypeId, &[TypeId])> {
        match &self[function] {
            Type::Function { result, params } => Some((*result, params)),
            _ => None,
        }
    }
}

impl Type {
    /// Calls `visit` with each type that this one is made of.
    pub fn for_each_part(&self, mut visit: impl FnMut(TypeId)) {
        match self {
            Type::Pointer { pointee: part, .. }
            | Type::Array { element: part, .. }
            | Type::Vector { element: part, .. } => visit(*part),
            Type::Struct { fields, .. } => fields.iter().copied().for_each(visit),
            Type::Function { result, params } => std::iter::once(result).chain(params).copied().for_each(visit),
            _ => {}
        }
    }
}

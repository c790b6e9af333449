//! The scalar types of signatures and typed resources.

use hlslc_ir::{Component, Type};

/// Numbered as DXIL numbers them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum ComponentType {
    Invalid,
    I1,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    SNormF16,
    UNormF16,
    SNormF32,
    UNormF32,
}

impl ComponentType {
    pub fn new(scalar: Type, component: Component) -> Self {
        use Component::{SNorm, Signed, UNorm};
        match (scalar, component) {
            (Type::BOOL, _) => Self::I1,
            (Type::I16, Signed) => Self::I16,
            (Type::I16, _) => Self::U16,
            (Type::I32, Signed) => Self::I32,
            (Type::I32, _) => Self::U32,
            (Type::I64, Signed) => Self::I64,
            (Type::I64, _) => Self::U64,
            (Type::F16, SNorm) => Self::SNormF16,
            (Type::F16, UNorm) => Self::UNormF16,
            (Type::F16, _) => Self::F16,
            (Type::F32, SNorm) => Self::SNormF32,
            (Type::F32, UNorm) => Self::UNormF32,
            (Type::F32, _) => Self::F32,
            (Type::F64, _) => Self::F64,
            _ => Self::Invalid,
        }
    }

    /// As a texel holds it: no format has `bool` or 64-bit channels.
    pub fn in_texel(self) -> Self {
        if matches!(self, Self::I1 | Self::I64 | Self::U64 | Self::F64) { Self::U32 } else { self }
    }
}

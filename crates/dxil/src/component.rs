//! The scalar types of signatures and typed resources.

pub use hlslc_bitcode::dxil::ComponentType;
use hlslc_ir::{Component, Type};

pub fn component_type(scalar: Type, component: Component) -> ComponentType {
    use Component::{SNorm, Signed, UNorm};
    match (scalar, component) {
        (Type::BOOL, _) => ComponentType::I1,
        (Type::I16, Signed) => ComponentType::I16,
        (Type::I16, _) => ComponentType::U16,
        (Type::I32, Signed) => ComponentType::I32,
        (Type::I32, _) => ComponentType::U32,
        (Type::I64, Signed) => ComponentType::I64,
        (Type::I64, _) => ComponentType::U64,
        (Type::F16, SNorm) => ComponentType::SNormF16,
        (Type::F16, UNorm) => ComponentType::UNormF16,
        (Type::F16, _) => ComponentType::F16,
        (Type::F32, SNorm) => ComponentType::SNormF32,
        (Type::F32, UNorm) => ComponentType::UNormF32,
        (Type::F32, _) => ComponentType::F32,
        (Type::F64, _) => ComponentType::F64,
        _ => ComponentType::Invalid,
    }
}

/// As a texel holds it: no format has `bool` or 64-bit channels.
pub fn in_texel(component: ComponentType) -> ComponentType {
    if matches!(component, ComponentType::I1 | ComponentType::I64 | ComponentType::U64 | ComponentType::F64) {
        ComponentType::U32
    } else {
        component
    }
}

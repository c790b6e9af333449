//! HLSL's names for the types of resources: in the names of blocks, and in the decorations of `-fspv-reflect`.

use hlslc_ir::{Component, Field, HandleFlags, HandleType, ResourceKind, Type, TypeData};
use spirv::{Decoration, Op as Opcode};

use super::Emitter;
use super::resources::{Source, View};
use super::writer::{Id, text};

impl Emitter<'_> {
    /// As DXC spells it in the names of blocks.
    pub fn type_name(&self, field: &Field) -> String {
        let types = &self.cx.types;
        let part = |ty| self.type_name(&Field { ty, ..field.clone() });
        match types[field.ty] {
            TypeData::Struct(ref record) => record.name.to_string(),
            TypeData::Vector(scalar, lanes) => format!("v{lanes}{}", part(scalar)),
            TypeData::Matrix { row, rows } => format!("mat{rows}{}", part(row)),
            TypeData::Array(element, _) => part(element),
            _ => scalar_name(field.ty, field.component).into(),
        }
    }

    pub fn reflect(&mut self, id: Id, source: Source, view: View) {
        if view == View::Counter {
            self.require_extension("SPV_GOOGLE_hlsl_functionality1", 4);
            let (buffer, _) = self.resource_variable(source, View::Usual);
            return self.w.decorations.push(Opcode::DecorateId, &[&[buffer.id, Decoration::CounterBuffer as u32, id]]);
        }
        let (handle, types) = (self.describe(source).0, &self.cx.types);
        let (mut name, Field { ty, component, .. }) = (object_name(handle).to_lowercase(), &handle.element);
        if handle.kind == ResourceKind::Sampler {
            return;
        } else if handle.kind.is_texture() || handle.kind == ResourceKind::TypedBuffer {
            let prefix = if handle.flags.contains(HandleFlags::RASTERIZER_ORDERED) {
                "rasterizerordered"
            } else if handle.is_writable() {
                "rw"
            } else {
                ""
            };
            name = format!("{prefix}{:?}", handle.kind).to_lowercase().replace("typed", "");
        }
        let scalar = scalar_name(types.scalar(*ty), *component);
        let argument = match types[*ty] {
            _ if handle.kind.holds_constants() && !handle.flags.contains(HandleFlags::VIEW) => {
                name = format!("{:?}", handle.kind).to_lowercase();
                None
            }
            TypeData::Void => None,
            TypeData::Vector(_, lanes) => Some(format!("{scalar}{lanes}")),
            TypeData::Matrix { row, rows } => Some(format!("{scalar}{rows}x{}", types.lanes(row))),
            _ => Some(self.type_name(&handle.element)),
        };
        if let Some(argument) = argument {
            let samples = if handle.kind.is_multisampled() && handle.detail > 0 {
                format!(",{}", handle.detail)
            } else {
                String::new()
            };
            name += &format!(":<{argument}{samples}>");
        }
        self.require_extension("SPV_GOOGLE_user_type", super::features::NEVER);
        self.decorate_string(id, Decoration::UserTypeGOOGLE, &name);
    }

    pub fn decorate_string(&mut self, id: Id, decoration: Decoration, string: &str) {
        self.require_extension("SPV_GOOGLE_hlsl_functionality1", 4);
        self.w.decorations.push(Opcode::DecorateString, &[&[id, decoration as u32], &text(string)]);
    }
}

/// HLSL's name for a kind of resource that has no texels.
pub fn object_name(handle: &HandleType) -> &'static str {
    let has = |flag| handle.flags.contains(flag);
    match handle.kind {
        ResourceKind::RawBuffer if has(HandleFlags::RASTERIZER_ORDERED) => "RasterizerOrderedByteAddressBuffer",
        ResourceKind::RawBuffer if handle.is_writable() => "RWByteAddressBuffer",
        ResourceKind::RawBuffer => "ByteAddressBuffer",
        ResourceKind::CBuffer => "ConstantBuffer",
        ResourceKind::TBuffer => "TextureBuffer",
        ResourceKind::AccelerationStructure => "RaytracingAccelerationStructure",
        ResourceKind::SubpassInput => "SubpassInput",
        ResourceKind::SubpassInputMS => "SubpassInputMS",
        _ if has(HandleFlags::APPEND) => "AppendStructuredBuffer",
        _ if has(HandleFlags::CONSUME) => "ConsumeStructuredBuffer",
        _ if has(HandleFlags::RASTERIZER_ORDERED) => "RasterizerOrderedStructuredBuffer",
        _ if handle.is_writable() => "RWStructuredBuffer",
        _ => "StructuredBuffer",
    }
}

fn scalar_name(scalar: Type, component: Component) -> &'static str {
    match (scalar, component == Component::Signed) {
        (Type::BOOL, _) => "bool",
        (Type::F16, _) => "half",
        (Type::F32, _) => "float",
        (Type::F64, _) => "double",
        (Type::I16, true) => "short",
        (Type::I16, false) => "ushort",
        (Type::I64, true) => "int64",
        (Type::I64, false) => "uint64",
        (_, true) => "int",
        (_, false) => "uint",
    }
}

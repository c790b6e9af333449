//! The types by which metadata and libraries name resources. Tools read the resource's HLSL type from these names.

use hlslc_ir::{Component, Context, Field, HandleFlags, HandleType, ResourceKind, Type, TypeData};

use crate::abi::{AbiTypes, scalar_name};
use crate::bindings::{Binding, OPEN, has_texels};
use crate::ops::named_struct;

/// The struct of one resource, in an array if the resource is one.
pub fn symbol_type(cx: &mut Context, abi: &mut AbiTypes, binding: &Binding) -> Type {
    let resource = &cx.resources[binding.resource];
    let (name, is_array) = (resource.name.to_string(), resource.ty != binding.ty);
    let Some(handle) = cx.types.as_handle(binding.ty).cloned() else { return binding.ty };
    let one = match handle.kind {
        ResourceKind::CBuffer | ResourceKind::TBuffer => {
            let contents = abi.of(cx, handle.element.ty);
            let members = match cx.types.as_struct(contents).filter(|_| !handle.flags.contains(HandleFlags::VIEW)) {
                Some(record) => record.fields.iter().map(|field| field.ty).collect(),
                None => vec![contents],
            };
            abi.unique_struct(cx, name, &members)
        }
        ResourceKind::StructuredBuffer => {
            let element = abi.of(cx, handle.element.ty);
            let argument = match cx.types.as_struct(element).filter(|_| cx.types.is_aggregate(handle.element.ty)) {
                Some(record) => record.name.trim_start_matches("struct.").into(),
                None => type_name(cx, &handle.element, handle.element.ty),
            };
            named_struct(cx, &format!("class.{}<{argument}>", class_name(&handle)), &[element])
        }
        kind if has_texels(kind) => {
            let scalar = abi.of(cx, cx.types.scalar(handle.element.ty));
            let texel = cx.types.vector(scalar, crate::bindings::texel_lanes(cx, &handle));
            let samples = if kind.is_multisampled() { format!(", {}", handle.detail) } else { String::new() };
            let argument = type_name(cx, &handle.element, handle.element.ty) + &samples;
            named_struct(cx, &format!("class.{}<{argument}>", class_name(&handle)).replace(">>", "> >"), &[texel])
        }
        kind if kind.is_feedback() => named_struct(cx, &format!("class.{kind:?}<{}>", handle.detail), &[Type::I32]),
        _ => named_struct(cx, &format!("struct.{}", class_name(&handle)), &[Type::I32]),
    };
    if is_array { cx.types.array(one, if binding.count == OPEN { 0 } else { binding.count }) } else { one }
}

fn class_name(handle: &HandleType) -> String {
    const PREFIXES: [(HandleFlags, &str); 4] = [
        (HandleFlags::APPEND, "Append"),
        (HandleFlags::CONSUME, "Consume"),
        (HandleFlags::RASTERIZER_ORDERED, "RasterizerOrdered"),
        (HandleFlags::WRITABLE, "RW"),
    ];
    let prefix = PREFIXES.iter().find(|(flag, _)| handle.flags.contains(*flag)).map_or("", |row| row.1);
    match handle.kind {
        ResourceKind::TypedBuffer => format!("{prefix}Buffer"),
        ResourceKind::RawBuffer => format!("{prefix}ByteAddressBuffer"),
        ResourceKind::Sampler if handle.flags.contains(HandleFlags::COMPARISON) => "SamplerComparisonState".into(),
        ResourceKind::Sampler => "SamplerState".into(),
        ResourceKind::AccelerationStructure => "RaytracingAccelerationStructure".into(),
        kind => format!("{prefix}{kind:?}"),
    }
}

fn type_name(cx: &Context, field: &Field, ty: Type) -> String {
    match cx.types[ty] {
        TypeData::Vector(scalar, lanes) => format!("vector<{}, {lanes}>", type_name(cx, field, scalar)),
        TypeData::Matrix { row, rows } => {
            format!("matrix<{}, {rows}, {}>", type_name(cx, field, cx.types.scalar(row)), cx.types.lanes(row))
        }
        TypeData::Array(element, length) => format!("{} [{length}]", type_name(cx, field, element)),
        TypeData::Struct(ref record) => record.name.to_string(),
        TypeData::Int(2..) if field.component != Component::Signed => format!("unsigned {}", scalar_name(ty)),
        _ => scalar_name(ty).into(),
    }
}

/// A struct's name as DXC has it, with C++'s spelling of template arguments: `S<vector<unsigned int, 2> >`.
pub fn canonical_name(name: &str) -> String {
    #[rustfmt::skip]
    const SCALARS: &[(&str, &str)] = &[
        ("uint16_t", "unsigned short"), ("uint64_t", "unsigned long long"), ("int16_t", "short"), ("int64_t", "long long"),
        ("float16_t", "half"), ("uint", "unsigned int"), ("int", "int"), ("bool", "bool"), ("half", "half"),
        ("float", "float"), ("double", "double"),
    ];
    let spell = |word: &str| {
        SCALARS.iter().find_map(|(hlsl, scalar)| match *word.strip_prefix(hlsl)?.as_bytes() {
            [] => Some(scalar.to_string()),
            [lanes @ b'1'..=b'4'] => Some(format!("vector<{scalar}, {}>", lanes - b'0')),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                Some(format!("matrix<{scalar}, {}, {}>", rows - b'0', columns - b'0'))
            }
            _ => None,
        })
    };
    let mut canonical = String::new();
    for piece in name.split_inclusive(['<', '>', ',', ' ', '[']) {
        let (word, mark) = piece.split_at(piece.trim_end_matches(['<', '>', ',', ' ', '[']).len());
        canonical += spell(word).as_deref().unwrap_or(word);
        canonical += if mark == ">" && canonical.ends_with('>') { " >" } else { mark };
    }
    canonical
}

//! Which semantic is which built-in where, and what each built-in is like.

use hlslc_ir::{AddressSpace, Interpolation, Rate, Stage, StageVariable, SystemValue, Type, Types};
use spirv::{BuiltIn, Capability, Decoration};

use super::inline_decoration;
use crate::Options;

/// A place where a stage has variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Point {
    VertexIn,
    VertexOut,
    /// What a hull shader gets once for its patch.
    HullIn,
    /// The vertices that a hull, domain or geometry shader reads, or a hull shader writes.
    PerVertex,
    PatchOut,
    DomainIn,
    DomainOut,
    GeometryIn,
    GeometryOut,
    PixelIn,
    PixelOut,
    GroupIn,
    MeshVertex,
    MeshPrimitive,
    Nowhere,
}

impl Point {
    pub fn of(stage: Stage, rate: Rate, space: AddressSpace) -> Point {
        match (stage, rate, space == AddressSpace::Input) {
            (Stage::Mesh, Rate::Vertex, false) => Point::MeshVertex,
            (Stage::Mesh, Rate::Primitive, false) => Point::MeshPrimitive,
            (_, Rate::Vertex, _) => Point::PerVertex,
            (Stage::Vertex, _, true) => Point::VertexIn,
            (Stage::Vertex, _, false) => Point::VertexOut,
            (Stage::Hull, _, true) => Point::HullIn,
            (Stage::Hull, _, false) => Point::PatchOut,
            (Stage::Domain, _, true) => Point::DomainIn,
            (Stage::Domain, _, false) => Point::DomainOut,
            (Stage::Geometry, _, true) => Point::GeometryIn,
            (Stage::Geometry, _, false) => Point::GeometryOut,
            (Stage::Pixel, _, true) => Point::PixelIn,
            (Stage::Pixel, _, false) => Point::PixelOut,
            (_, _, true) if stage.has_thread_groups() => Point::GroupIn,
            _ => Point::Nowhere,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Meaning {
    BuiltIn(BuiltIn),
    /// A built-in that inline SPIR-V names, and whose type it declares.
    Numbered(BuiltIn),
    Located,
    /// Invalid, but part of a struct that the stage before writes. It may be declared, though not read.
    Unreadable,
    Invalid,
}

use Point::*;

const VERTICES: &[Point] = &[VertexOut, PerVertex, DomainOut, GeometryOut, MeshVertex];
const LAYERS: &[Point] = &[VertexOut, DomainOut, GeometryOut, PixelIn, MeshPrimitive];
const UNINTERPRETED: &[Point] = &[VertexIn, PatchOut, DomainIn];
const PASSED_ON: &[Point] = &[VertexOut, PerVertex, DomainOut, GeometryOut, PixelIn];
const EVERY_INPUT: &[Point] = &[VertexIn, HullIn, DomainIn, GeometryIn, PixelIn, GroupIn];

/// Where a system value is a built-in, or with `None` an ordinary variable.
const SYSTEM_VALUES: &[(SystemValue, Option<BuiltIn>, &[Point])] = {
    use SystemValue::*;
    &[
        (Position, Some(BuiltIn::Position), VERTICES),
        (Position, Some(BuiltIn::FragCoord), &[PixelIn]),
        (Position, None, UNINTERPRETED),
        (ClipDistance, Some(BuiltIn::ClipDistance), VERTICES),
        (ClipDistance, Some(BuiltIn::ClipDistance), &[PixelIn]),
        (ClipDistance, None, UNINTERPRETED),
        (CullDistance, Some(BuiltIn::CullDistance), VERTICES),
        (CullDistance, Some(BuiltIn::CullDistance), &[PixelIn]),
        (CullDistance, None, UNINTERPRETED),
        (VertexID, Some(BuiltIn::VertexIndex), &[VertexIn]),
        (InstanceID, Some(BuiltIn::InstanceIndex), &[VertexIn]),
        (InstanceID, None, PASSED_ON),
        (StartVertexLocation, Some(BuiltIn::BaseVertex), &[VertexIn]),
        (StartInstanceLocation, Some(BuiltIn::BaseInstance), &[VertexIn]),
        (RenderTargetArrayIndex, Some(BuiltIn::Layer), LAYERS),
        (RenderTargetArrayIndex, None, &[VertexIn, PerVertex, PatchOut, DomainIn]),
        (ViewportArrayIndex, Some(BuiltIn::ViewportIndex), LAYERS),
        (ViewportArrayIndex, None, &[VertexIn, PerVertex, PatchOut, DomainIn]),
        (OutputControlPointID, Some(BuiltIn::InvocationId), &[HullIn]),
        (GSInstanceID, Some(BuiltIn::InvocationId), &[GeometryIn]),
        (DomainLocation, Some(BuiltIn::TessCoord), &[DomainIn]),
        (TessFactor, Some(BuiltIn::TessLevelOuter), &[PatchOut, DomainIn]),
        (InsideTessFactor, Some(BuiltIn::TessLevelInner), &[PatchOut, DomainIn]),
        (PrimitiveID, Some(BuiltIn::PrimitiveId), &[HullIn, DomainIn, GeometryIn, GeometryOut, PixelIn, MeshPrimitive]),
        (SampleIndex, Some(BuiltIn::SampleId), &[PixelIn]),
        (IsFrontFace, Some(BuiltIn::FrontFacing), &[PixelIn]),
        (IsFrontFace, None, &[GeometryOut]),
        (Coverage, Some(BuiltIn::SampleMask), &[PixelIn, PixelOut]),
        (InnerCoverage, Some(BuiltIn::FullyCoveredEXT), &[PixelIn]),
        (Barycentrics, Some(BuiltIn::BaryCoordKHR), &[PixelIn]),
        (Target, None, &[PixelOut]),
        (Depth, Some(BuiltIn::FragDepth), &[PixelOut]),
        (DepthLessEqual, Some(BuiltIn::FragDepth), &[PixelOut]),
        (DepthGreaterEqual, Some(BuiltIn::FragDepth), &[PixelOut]),
        (StencilRef, Some(BuiltIn::FragStencilRefEXT), &[PixelOut]),
        (ViewID, Some(BuiltIn::ViewIndex), EVERY_INPUT),
        (ShadingRate, Some(BuiltIn::ShadingRateKHR), &[PixelIn]),
        (ShadingRate, Some(BuiltIn::PrimitiveShadingRateKHR), &[VertexOut, GeometryOut, MeshPrimitive]),
        (CullPrimitive, Some(BuiltIn::CullPrimitiveEXT), &[MeshPrimitive]),
    ]
};

/// What `[[vk::builtin]]` may name, and where.
const NAMED_BUILTINS: &[(&str, BuiltIn, &[Point])] = &[
    ("PointSize", BuiltIn::PointSize, VERTICES),
    ("HelperInvocation", BuiltIn::HelperInvocation, &[PixelIn]),
    ("BaseVertex", BuiltIn::BaseVertex, &[VertexIn]),
    ("BaseInstance", BuiltIn::BaseInstance, &[VertexIn]),
    ("DrawIndex", BuiltIn::DrawIndex, &[VertexIn, GroupIn]),
    ("DeviceIndex", BuiltIn::DeviceIndex, EVERY_INPUT),
    ("ViewportMaskNV", BuiltIn::ViewportMaskNV, &[MeshPrimitive]),
];

pub fn meaning(variable: &StageVariable, point: Point) -> Meaning {
    let number = variable.vulkan_builtin.as_ref().and_then(|name| name.parse().ok());
    if let Some(number) = number.or_else(|| inline_decoration(variable, Decoration::BuiltIn)) {
        return BuiltIn::from_u32(number).map_or(Meaning::Invalid, Meaning::Numbered);
    }
    if let Some(name) = &variable.vulkan_builtin {
        let row = NAMED_BUILTINS.iter().find(|row| row.0 == &**name && row.2.contains(&point));
        let otherwise = if &**name == "PointSize" && point == PixelIn { Meaning::Unreadable } else { Meaning::Invalid };
        return row.map_or(otherwise, |row| Meaning::BuiltIn(row.1));
    }
    let Some(value) = variable.system_value else {
        let takes_any = !matches!(point, HullIn | GeometryIn | PixelOut | GroupIn | Nowhere);
        return if takes_any { Meaning::Located } else { Meaning::Invalid };
    };
    match SYSTEM_VALUES.iter().find(|row| row.0 == value && row.2.contains(&point)).map(|row| row.1) {
        Some(Some(BuiltIn::BaryCoordKHR)) if variable.interpolation.contains(Interpolation::NO_PERSPECTIVE) => {
            Meaning::BuiltIn(BuiltIn::BaryCoordNoPerspKHR)
        }
        Some(Some(builtin)) => Meaning::BuiltIn(builtin),
        Some(None) => Meaning::Located,
        None if value == SystemValue::CullPrimitive && point == PixelIn => Meaning::Unreadable,
        None => Meaning::Invalid,
    }
}

pub fn builtin_type(types: &mut Types, builtin: BuiltIn) -> Type {
    use BuiltIn::*;
    match builtin {
        Position | FragCoord => types.vector(Type::F32, 4),
        TessCoord | BaryCoordKHR | BaryCoordNoPerspKHR => types.vector(Type::F32, 3),
        WorldRayOriginKHR | WorldRayDirectionKHR | ObjectRayOriginKHR | ObjectRayDirectionKHR => {
            types.vector(Type::F32, 3)
        }
        GlobalInvocationId | WorkgroupId | LocalInvocationId | LaunchIdKHR | LaunchSizeKHR => {
            types.vector(Type::I32, 3)
        }
        ObjectToWorldKHR | WorldToObjectKHR => types.matrix(Type::F32, 4, 3),
        TessLevelOuter => types.array(Type::F32, 4),
        TessLevelInner => types.array(Type::F32, 2),
        SampleMask | ViewportMaskNV => types.array(Type::I32, 1),
        PointSize | FragDepth | RayTminKHR | RayTmaxKHR | HitTNV => Type::F32,
        FrontFacing | HelperInvocation | FullyCoveredEXT | CullPrimitiveEXT => Type::BOOL,
        _ => Type::I32,
    }
}

/// Whether the value can change while the shader runs.
pub fn is_volatile(builtin: BuiltIn, stage: Stage) -> bool {
    match builtin {
        BuiltIn::HelperInvocation => true,
        BuiltIn::RayTmaxKHR => stage == Stage::Intersection,
        BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => stage.is_ray_tracing(),
        _ => false,
    }
}

/// What a built-in needs besides its stage's own capability.
pub fn builtin_capability(builtin: BuiltIn, stage: Stage, options: &Options) -> Option<Capability> {
    use BuiltIn::*;
    let before_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
    Some(match builtin {
        ClipDistance => Capability::ClipDistance,
        CullDistance => Capability::CullDistance,
        Layer | ViewportIndex if stage == Stage::Mesh => return None,
        Layer if before_geometry && options.version() >= 5 => Capability::ShaderLayer,
        ViewportIndex if before_geometry && options.version() >= 5 => Capability::ShaderViewportIndex,
        Layer | ViewportIndex if before_geometry => Capability::ShaderViewportIndexLayerEXT,
        Layer | PrimitiveId if stage == Stage::Pixel => Capability::Geometry,
        ViewportIndex => Capability::MultiViewport,
        SampleId => Capability::SampleRateShading,
        BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
        DeviceIndex => Capability::DeviceGroup,
        ViewIndex => Capability::MultiView,
        FragStencilRefEXT => Capability::StencilExportEXT,
        FullyCoveredEXT => Capability::FragmentFullyCoveredEXT,
        BaryCoordKHR | BaryCoordNoPerspKHR => Capability::FragmentBarycentricKHR,
        ShadingRateKHR | PrimitiveShadingRateKHR => Capability::FragmentShadingRateKHR,
        CullPrimitiveEXT => Capability::MeshShadingEXT,
        SubgroupSize | SubgroupLocalInvocationId => Capability::GroupNonUniform,
        _ => return None,
    })
}

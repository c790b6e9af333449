//! What each semantic means in each place, and the type that it needs.

use hlslc_ir::{AddressSpace, Rate, ShaderModel, Stage, SystemValue};

/// A kind of input or output of a stage.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    VertexIn,
    VertexOut,
    /// What a patch constant function takes, besides control points; so the next, for the hull shader itself.
    PatchIn,
    HullIn,
    HullPointIn,
    HullPointOut,
    PatchOut,
    DomainIn,
    DomainPointIn,
    DomainOut,
    GeometryVertexIn,
    GeometryIn,
    GeometryOut,
    PixelIn,
    PixelOut,
    MeshIn,
    MeshVertexOut,
    MeshPrimitiveOut,
    /// Of a stage that has no signatures.
    Other,
}

/// One of an entry point's three signatures.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Table {
    Input,
    Output,
    /// Patch constants, or a mesh's primitives.
    Patch,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// The system gives it no meaning here.
    Arbitrary,
    System,
    /// Made by the system for the next stage, unless an earlier one writes it.
    Generated,
    ClipCull,
    TessFactor,
    Target,
    /// In the signature, without a register.
    NotPacked,
    /// Likewise, but read by an operation of its own.
    Shadow,
    /// Only an operation.
    Operation,
}

impl Role {
    pub fn has_register(self) -> bool {
        !matches!(self, Role::NotPacked | Role::Shadow | Role::Operation)
    }
}

use Point::*;

/// Where values go from vertex to vertex, and are interpolated at last.
const VERTICES: &[Point] =
    &[VertexOut, HullPointIn, HullPointOut, DomainPointIn, DomainOut, GeometryVertexIn, GeometryOut, PixelIn];
/// Where the names of per-vertex system values are like any others.
const UNINTERPRETED: &[Point] = &[VertexIn, PatchOut, DomainIn];

impl Point {
    pub fn new(stage: Stage, space: AddressSpace, rate: Rate) -> Point {
        match (stage, space == AddressSpace::Input, rate) {
            (Stage::Vertex, true, _) => VertexIn,
            (Stage::Vertex, false, _) => VertexOut,
            (Stage::Hull, true, Rate::Vertex) => HullPointIn,
            (Stage::Hull, true, Rate::Patch) => PatchIn,
            (Stage::Hull, true, _) => HullIn,
            (Stage::Hull, false, Rate::Patch) => PatchOut,
            (Stage::Hull, false, _) => HullPointOut,
            (Stage::Domain, true, Rate::Vertex) => DomainPointIn,
            (Stage::Domain, true, _) => DomainIn,
            (Stage::Domain, false, _) => DomainOut,
            (Stage::Geometry, true, Rate::Vertex) => GeometryVertexIn,
            (Stage::Geometry, true, _) => GeometryIn,
            (Stage::Geometry, false, _) => GeometryOut,
            (Stage::Pixel, true, _) => PixelIn,
            (Stage::Pixel, false, _) => PixelOut,
            (Stage::Mesh, true, _) => MeshIn,
            (Stage::Mesh, false, Rate::Primitive) => MeshPrimitiveOut,
            (Stage::Mesh, false, _) => MeshVertexOut,
            _ => Other,
        }
    }

    pub fn table(self) -> Table {
        match self {
            VertexOut | HullPointOut | DomainOut | GeometryOut | PixelOut | MeshVertexOut => Table::Output,
            PatchOut | DomainIn | MeshPrimitiveOut => Table::Patch,
            _ => Table::Input,
        }
    }

    pub fn is_input(self) -> bool {
        self.table() == Table::Input || self == DomainIn
    }

    pub fn is_interpolated(self) -> bool {
        VERTICES.contains(&self) || matches!(self, MeshVertexOut | MeshPrimitiveOut)
    }

    /// `None` where the semantic is not allowed.
    pub fn role(self, value: Option<SystemValue>) -> Option<Role> {
        use Role::*;
        use SystemValue as V;
        let meanings: &[(&[Point], Role)] = match value {
            None => {
                &[(VERTICES, Arbitrary), (UNINTERPRETED, Arbitrary), (&[MeshVertexOut, MeshPrimitiveOut], Arbitrary)]
            }
            Some(V::VertexID) => &[(&[VertexIn], System)],
            Some(V::InstanceID) => &[(&[VertexIn], System), (VERTICES, Arbitrary)],
            Some(V::Position) => &[(VERTICES, System), (&[MeshVertexOut], System), (UNINTERPRETED, Arbitrary)],
            Some(V::RenderTargetArrayIndex | V::ViewportArrayIndex) => {
                &[(VERTICES, System), (&[MeshPrimitiveOut], System), (UNINTERPRETED, Arbitrary)]
            }
            Some(V::ClipDistance | V::CullDistance) => {
                &[(VERTICES, ClipCull), (&[MeshVertexOut], ClipCull), (UNINTERPRETED, Arbitrary)]
            }
            Some(V::OutputControlPointID) => &[(&[HullIn], Operation)],
            Some(V::DomainLocation) => &[(&[DomainIn], Operation)],
            Some(V::PrimitiveID) => &[
                (&[PatchIn, HullIn, DomainIn], Operation),
                (&[GeometryIn], Shadow),
                (&[GeometryOut, PixelIn], Generated),
                (&[MeshPrimitiveOut], System),
            ],
            Some(V::GSInstanceID) => &[(&[GeometryIn], Operation)],
            Some(V::SampleIndex) => &[(&[PixelIn], Shadow)],
            Some(V::IsFrontFace) => &[(&[GeometryOut, PixelIn], Generated)],
            Some(V::Coverage) => &[(&[PixelIn], Operation), (&[PixelOut], NotPacked)],
            Some(V::InnerCoverage) => &[(&[PixelIn], Operation)],
            Some(V::Target) => &[(&[PixelOut], Target)],
            Some(V::Depth | V::DepthLessEqual | V::DepthGreaterEqual | V::StencilRef) => &[(&[PixelOut], NotPacked)],
            Some(V::TessFactor | V::InsideTessFactor) => &[(&[PatchOut, DomainIn], TessFactor)],
            Some(V::ViewID) => &[(&[VertexIn, PatchIn, HullIn, DomainIn, GeometryIn, PixelIn, MeshIn], Operation)],
            Some(V::Barycentrics) => &[(&[PixelIn], NotPacked)],
            Some(V::ShadingRate) => &[(VERTICES, System), (&[MeshPrimitiveOut], System)],
            Some(V::CullPrimitive) => &[(&[PixelIn], Operation), (&[MeshPrimitiveOut], NotPacked)],
            Some(V::StartVertexLocation | V::StartInstanceLocation) => &[(&[VertexIn], Operation)],
            Some(V::DispatchThreadID | V::GroupID | V::GroupIndex | V::GroupThreadID) => &[],
        };
        meanings.iter().find(|(points, _)| points.contains(&self)).map(|&(_, role)| role)
    }
}

pub fn first_model(value: SystemValue) -> ShaderModel {
    ShaderModel(match value {
        SystemValue::ViewID | SystemValue::Barycentrics => 1,
        SystemValue::ShadingRate => 4,
        SystemValue::StartVertexLocation | SystemValue::StartInstanceLocation => 8,
        _ => 0,
    })
}

/// The scalars that a system value may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Any,
    Float,
    Unsigned,
    Integer,
    Bool,
}

pub struct Shape {
    pub scalar: Scalar,
    pub columns: Option<u32>,
    pub is_array: bool,
    pub last_index: u32,
    /// The type, for messages.
    pub name: &'static str,
}

pub fn required_shape(value: SystemValue) -> Shape {
    use SystemValue::*;
    let (scalar, columns, is_array, last_index, name) = match value {
        Position => (Scalar::Float, Some(4), false, 0, "a `float4`"),
        Barycentrics => (Scalar::Float, Some(3), false, 1, "a `float3`"),
        Depth | DepthLessEqual | DepthGreaterEqual => (Scalar::Float, Some(1), false, 0, "a `float`"),
        ClipDistance | CullDistance => (Scalar::Float, None, true, u32::MAX, "made of `float`"),
        TessFactor | InsideTessFactor => (Scalar::Float, Some(1), true, 0, "a `float` or an array of them"),
        Target => (Scalar::Any, None, true, hlslc_ir::LAST_RENDER_TARGET, "a scalar or a vector"),
        IsFrontFace => (Scalar::Integer, Some(1), false, 0, "a `bool` or a `uint`"),
        CullPrimitive => (Scalar::Bool, Some(1), false, 0, "a `bool`"),
        _ => (Scalar::Unsigned, Some(1), false, 0, "a `uint`"),
    };
    Shape { scalar, columns, is_array, last_index, name }
}

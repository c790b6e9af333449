//! The built-in types and constants.

use hlslc_ir::{HandleFlags, NodeFlags, ResourceKind, SubobjectKind};
use hlslc_syntax::parser::NameKind;

use crate::scalar::Scalar;
use crate::types::{ObjectKind, Shape, Type};

/// What a name means to the parser when the shader does not declare it.
pub fn name_kind(name: &str) -> NameKind {
    match name {
        "vector" | "matrix" | "is_same" => NameKind::TYPE | NameKind::TEMPLATE,
        "Load" | "Store" | "RawBufferLoad" | "RawBufferStore" => NameKind::VALUE | NameKind::TEMPLATE,
        "void" | "string" | "HitObject" => NameKind::TYPE,
        _ if VulkanTemplate::named(name).is_some() => NameKind::TYPE | NameKind::TEMPLATE,
        _ if numeric_type(name).is_some() || record(name).is_some() || is_flag_type(name) => NameKind::TYPE,
        _ if OBJECTS.iter().any(|class| class.name.strip_prefix("vk::").unwrap_or(class.name) == name) => {
            NameKind::TYPE | NameKind::TEMPLATE
        }
        _ => NameKind::VALUE,
    }
}

/// `float`, `uint3`, `half4x4` and so on, as they are without 16-bit types.
pub(crate) fn numeric_type(name: &str) -> Option<(Scalar, Shape)> {
    let (length, shape) = match *name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => (3, Shape::Matrix(rows - b'0', columns - b'0')),
        [.., lanes @ b'1'..=b'4'] => (1, Shape::Vector((lanes - b'0').into())),
        _ => (0, Shape::Scalar),
    };
    let scalar = match &name[..name.len() - length] {
        "bool" => Scalar::Bool,
        "int" | "int32_t" => Scalar::Int,
        "uint" | "dword" | "uint32_t" => Scalar::UInt,
        "float" | "float32_t" => Scalar::Float,
        "half" => Scalar::Half,
        "double" | "float64_t" => Scalar::Double,
        "float16_t" => Scalar::Float16,
        "int16_t" => Scalar::Int16,
        "uint16_t" => Scalar::UInt16,
        "int64_t" => Scalar::Int64,
        "uint64_t" => Scalar::UInt64,
        "min10float" => Scalar::Min10Float,
        "min16float" => Scalar::Min16Float,
        "min12int" => Scalar::Min12Int,
        "min16int" => Scalar::Min16Int,
        "min16uint" => Scalar::Min16UInt,
        "int8_t4_packed" => Scalar::PackedS8,
        "uint8_t4_packed" => Scalar::PackedU8,
        _ => return None,
    };
    Some((scalar, shape))
}

#[derive(Debug)]
pub struct ObjectClass {
    pub name: &'static str,
    pub kind: ObjectKind,
    pub(crate) params: Params,
}

/// A built-in class's template parameters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Params {
    None,
    /// At most four lanes, `float4` by default; then a sample count, if the class is multisampled.
    Texel,
    /// Any type without objects.
    Data,
    Record,
    /// A type and a count.
    Patch,
    /// One constant, and perhaps another.
    Constants,
}

macro_rules! objects {
    (resources { $($name:literal $kind:ident $params:ident $($flag:ident)*;)* }
     nodes { $($node:literal $node_params:ident $($node_flag:ident)*;)* }
     subobjects { $($subobject:ident)* }
     others { $($other:ident $other_params:ident;)* }) => {
        pub(crate) static OBJECTS: &[ObjectClass] = &[
            $(ObjectClass {
                name: $name,
                kind: ObjectKind::Resource(ResourceKind::$kind, HandleFlags::empty()$(.union(HandleFlags::$flag))*),
                params: Params::$params,
            },)*
            $(ObjectClass {
                name: $node,
                kind: ObjectKind::Node(NodeFlags::empty()$(.union(NodeFlags::$node_flag))*),
                params: Params::$node_params,
            },)*
            $(ObjectClass {
                name: stringify!($subobject),
                kind: ObjectKind::Subobject(SubobjectKind::$subobject),
                params: Params::None,
            },)*
            ObjectClass { name: "dx::HitObject", kind: ObjectKind::HitObject, params: Params::None },
            $(ObjectClass { name: stringify!($other), kind: ObjectKind::$other, params: Params::$other_params },)*
        ];
    };
}

objects! {
    resources {
        "SamplerState" Sampler None;
        "sampler" Sampler None;
        "SamplerComparisonState" Sampler None COMPARISON;
        "ConstantBuffer" CBuffer Record VIEW;
        "TextureBuffer" TBuffer Record VIEW;
        "RaytracingAccelerationStructure" AccelerationStructure None;
        "Buffer" TypedBuffer Texel;
        "ByteAddressBuffer" RawBuffer None;
        "StructuredBuffer" StructuredBuffer Data;
        "Texture1D" Texture1D Texel;
        "Texture1DArray" Texture1DArray Texel;
        "Texture2D" Texture2D Texel;
        "Texture2DArray" Texture2DArray Texel;
        "Texture2DMS" Texture2DMS Texel;
        "Texture2DMSArray" Texture2DMSArray Texel;
        "Texture3D" Texture3D Texel;
        "TextureCube" TextureCube Texel;
        "TextureCubeArray" TextureCubeArray Texel;
        "RWBuffer" TypedBuffer Texel WRITABLE;
        "RWByteAddressBuffer" RawBuffer None WRITABLE;
        "RWStructuredBuffer" StructuredBuffer Data WRITABLE;
        "AppendStructuredBuffer" StructuredBuffer Data WRITABLE APPEND;
        "ConsumeStructuredBuffer" StructuredBuffer Data WRITABLE CONSUME;
        "RWTexture1D" Texture1D Texel WRITABLE;
        "RWTexture1DArray" Texture1DArray Texel WRITABLE;
        "RWTexture2D" Texture2D Texel WRITABLE;
        "RWTexture2DArray" Texture2DArray Texel WRITABLE;
        "RWTexture2DMS" Texture2DMS Texel WRITABLE;
        "RWTexture2DMSArray" Texture2DMSArray Texel WRITABLE;
        "RWTexture3D" Texture3D Texel WRITABLE;
        "RasterizerOrderedBuffer" TypedBuffer Texel WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedByteAddressBuffer" RawBuffer None WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedStructuredBuffer" StructuredBuffer Data WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedTexture1D" Texture1D Texel WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedTexture1DArray" Texture1DArray Texel WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedTexture2D" Texture2D Texel WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedTexture2DArray" Texture2DArray Texel WRITABLE RASTERIZER_ORDERED;
        "RasterizerOrderedTexture3D" Texture3D Texel WRITABLE RASTERIZER_ORDERED;
        "FeedbackTexture2D" FeedbackTexture2D Constants WRITABLE;
        "FeedbackTexture2DArray" FeedbackTexture2DArray Constants WRITABLE;
        "vk::SubpassInput" SubpassInput Texel;
        "vk::SubpassInputMS" SubpassInputMS Texel;
        "vk::SampledTexture1D" Texture1D Texel COMBINED;
        "vk::SampledTexture1DArray" Texture1DArray Texel COMBINED;
        "vk::SampledTexture2D" Texture2D Texel COMBINED;
        "vk::SampledTexture2DArray" Texture2DArray Texel COMBINED;
        "vk::SampledTexture2DMS" Texture2DMS Texel COMBINED;
        "vk::SampledTexture2DMSArray" Texture2DMSArray Texel COMBINED;
        "vk::SampledTexture3D" Texture3D Texel COMBINED;
        "vk::SampledTextureCUBE" TextureCube Texel COMBINED;
        "vk::SampledTextureCUBEArray" TextureCubeArray Texel COMBINED;
    }
    nodes {
        "DispatchNodeInputRecord" Record INPUT DISPATCH;
        "RWDispatchNodeInputRecord" Record INPUT DISPATCH WRITABLE;
        "GroupNodeInputRecords" Record INPUT GROUP;
        "RWGroupNodeInputRecords" Record INPUT GROUP WRITABLE;
        "ThreadNodeInputRecord" Record INPUT THREAD;
        "RWThreadNodeInputRecord" Record INPUT THREAD WRITABLE;
        "EmptyNodeInput" None INPUT EMPTY;
        "NodeOutput" Record OUTPUT WRITABLE;
        "NodeOutputArray" Record OUTPUT WRITABLE ARRAY;
        "EmptyNodeOutput" None OUTPUT EMPTY;
        "EmptyNodeOutputArray" None OUTPUT EMPTY ARRAY;
        "GroupNodeOutputRecords" Record OUTPUT GROUP WRITABLE;
        "ThreadNodeOutputRecords" Record OUTPUT THREAD WRITABLE;
    }
    subobjects {
        StateObjectConfig GlobalRootSignature LocalRootSignature SubobjectToExportsAssociation RaytracingShaderConfig
        RaytracingPipelineConfig RaytracingPipelineConfig1 TriangleHitGroup ProceduralPrimitiveHitGroup
    }
    others {
        RayQuery Constants;
        PointStream Data;
        LineStream Data;
        TriangleStream Data;
        InputPatch Patch;
        OutputPatch Patch;
    }
}

/// The templates of the `vk` namespace that are no classes of objects.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum VulkanTemplate {
    BufferPointer,
    PointerCast { is_static: bool },
    Type,
    OpaqueType,
    Constant,
    Literal,
    ResultId,
}

impl VulkanTemplate {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "BufferPointer" => Self::BufferPointer,
            "static_pointer_cast" => Self::PointerCast { is_static: true },
            "reinterpret_pointer_cast" => Self::PointerCast { is_static: false },
            "SpirvType" => Self::Type,
            "SpirvOpaqueType" => Self::OpaqueType,
            "integral_constant" => Self::Constant,
            "Literal" => Self::Literal,
            "ext_result_id" => Self::ResultId,
            _ => return None,
        })
    }
}

pub fn object_class_of(kind: ObjectKind) -> Option<&'static ObjectClass> {
    OBJECTS.iter().find(|class| class.kind == kind)
}

pub(crate) const RAY_DESC: &str = "RayDesc";

/// The fields of a built-in struct.
pub(crate) fn record(name: &str) -> Option<&'static [(&'static str, Type)]> {
    const FLOAT2: Type = Type::vector(Scalar::Float, 2);
    const FLOAT3: Type = Type::vector(Scalar::Float, 3);
    match name {
        RAY_DESC => Some(&[("Origin", FLOAT3), ("TMin", Type::FLOAT), ("Direction", FLOAT3), ("TMax", Type::FLOAT)]),
        "BuiltInTriangleIntersectionAttributes" => Some(&[("barycentrics", FLOAT2)]),
        _ => None,
    }
}

/// Other names for `uint`, after the constants that it then holds.
pub(crate) fn is_flag_type(name: &str) -> bool {
    matches!(
        name,
        "RAY_FLAG"
            | "RAYQUERY_FLAG"
            | "COMMITTED_STATUS"
            | "CANDIDATE_TYPE"
            | "MEMORY_TYPE_FLAG"
            | "BARRIER_SEMANTIC_FLAG"
    )
}

pub(crate) const EFFECT_TYPES: &[&str] = &[
    "BlendState",
    "ComputeShader",
    "DepthStencilState",
    "DepthStencilView",
    "DomainShader",
    "GeometryShader",
    "HullShader",
    "PixelShader",
    "RasterizerState",
    "RenderTargetView",
    "VertexShader",
    "pixelfragment",
    "stateblock",
    "stateblock_state",
    "texture",
    "vertexfragment",
];

pub(crate) static CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 0x1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("RAY_FLAG_FORCE_OMM_2_STATE", 0x400),
    ("RAYQUERY_FLAG_NONE", 0),
    ("RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS", 1),
    ("HIT_KIND_NONE", 0),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xFE),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xFF),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("SAMPLER_FEEDBACK_MIN_MIP", 0),
    ("SAMPLER_FEEDBACK_MIP_REGION_USED", 1),
    ("STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 0x1),
    ("STATE_OBJECT_FLAGS_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 0x2),
    ("STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 0x1),
    ("STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 0x2),
    ("STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS", 0x4),
    ("RAYTRACING_PIPELINE_FLAG_NONE", 0),
    ("RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS", 0x400),
    ("UAV_MEMORY", 0x1),
    ("GROUP_SHARED_MEMORY", 0x2),
    ("NODE_INPUT_MEMORY", 0x4),
    ("NODE_OUTPUT_MEMORY", 0x8),
    ("ALL_MEMORY", 0xF),
    ("GROUP_SYNC", 0x1),
    ("GROUP_SCOPE", 0x2),
    ("DEVICE_SCOPE", 0x4),
    ("REORDER_SCOPE", 0x8),
    ("vk::CrossDeviceScope", 0),
    ("vk::DeviceScope", 1),
    ("vk::WorkgroupScope", 2),
    ("vk::SubgroupScope", 3),
    ("vk::InvocationScope", 4),
    ("vk::QueueFamilyScope", 5),
];

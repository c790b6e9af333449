//! The description. It serialises to the JSON of `hlslc reflect`, which leaves out what is empty.

use serde::Serialize;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A struct whose `optional` fields are serialised only when they differ from their defaults.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$a:meta])* $field:ident: $ty:ty,)*
        ; optional $($(#[$b:meta])* $optional:ident: $optional_ty:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Default, Debug, Serialize)]
        pub struct $name {
            $($(#[$a])* pub $field: $ty,)*
            $($(#[$b])* #[serde(skip_serializing_if = "is_default")] pub $optional: $optional_ty,)*
        }
    };
}

/// An enum that is serialised in snake case. Its first variant is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($body:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Default, Debug, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { #[default] $($body)* }
    };
}

record!(Shader {
    /// `dxil` or `spirv`.
    format: &'static str,
    stage: Stage,
    /// DXIL's shader model, or SPIR-V's version.
    version: [u32; 2],
    resources: Vec<Resource>,
    #[serde(skip)] creator: String,
    /// Direct3D's `D3D_SHADER_REQUIRES_*` bits.
    #[serde(skip)] requirements: u64,
    /// DXIL's `dx.counters`.
    #[serde(skip)] statistics: Vec<(String, u32)>,
    #[serde(skip)] primitives: Primitives,
    ; optional
    entry_point: String,
    threads: Option<[u32; 3]>,
    inputs: Vec<Parameter>,
    outputs: Vec<Parameter>,
    /// Or a mesh shader's outputs for each primitive.
    patch_constants: Vec<Parameter>,
    /// Of a library, sorted by symbol.
    functions: Vec<Function>,
    specialization_constants: Vec<SpecializationConstant>,
});

choice!(
    /// In DXIL's order.
    Stage {
        Pixel, Vertex, Geometry, Hull, Domain, Compute, Library, RayGeneration, Intersection, AnyHit, ClosestHit, Miss,
        Callable, Mesh, Amplification, Node,
    }
);

/// What geometry and tessellation stages declare, numbered as Direct3D does.
#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Primitives {
    pub input: u32,
    pub output_topology: u32,
    pub max_vertices: u32,
    pub instances: u32,
    pub input_control_points: u32,
    pub output_control_points: u32,
    pub domain: u32,
    pub partitioning: u32,
    pub tessellator_output: u32,
}

record!(Function {
    name: String,
    /// Mangled, as the runtime knows it.
    #[serde(skip)] symbol: String,
    stage: Stage,
    /// Indices into [`Shader::resources`].
    resources: Vec<usize>,
    #[serde(skip)] requirements: u64,
    ; optional
    threads: Option<[u32; 3]>,
});

record!(Resource {
    name: String,
    kind: ResourceKind,
    /// DXIL's space, or SPIR-V's descriptor set.
    space: u32,
    /// DXIL's first register, or SPIR-V's binding.
    binding: u32,
    /// `None` if unbounded.
    count: Option<u32>,
    /// Among the resources of its register class.
    #[serde(skip)] id: u32,
    /// Of the array that it is declared as.
    #[serde(skip)] dimensions: usize,
    ; optional
    writable: bool,
    /// What a texture or typed buffer holds.
    element: Option<Scalar>,
    lanes: u32,
    normalization: Option<Normalization>,
    samples: u32,
    has_counter: bool,
    /// In bytes: the whole of a constant buffer, or one element of a structured one.
    size: u32,
    /// A structured buffer has one, `$Element`.
    members: Vec<Member>,
});

choice!(ResourceKind {
    ConstantBuffer,
    TextureBuffer,
    PushConstants,
    Sampler,
    ComparisonSampler,
    TypedBuffer,
    RawBuffer,
    StructuredBuffer,
    #[serde(rename = "texture_1d")]
    Texture1D,
    #[serde(rename = "texture_1d_array")]
    Texture1DArray,
    #[serde(rename = "texture_2d")]
    Texture2D,
    #[serde(rename = "texture_2d_array")]
    Texture2DArray,
    #[serde(rename = "texture_2d_ms")]
    Texture2DMs,
    #[serde(rename = "texture_2d_ms_array")]
    Texture2DMsArray,
    #[serde(rename = "texture_3d")]
    Texture3D,
    TextureCube,
    TextureCubeArray,
    FeedbackTexture,
    FeedbackTextureArray,
    AccelerationStructure,
    SubpassInput,
    CombinedImageSampler,
});

choice!(Normalization { Unorm, Snorm });

choice!(Scalar {
    Float,
    Bool,
    Int,
    Uint,
    Double,
    Int64,
    Uint64,
    Float16,
    Int16,
    Uint16,
    Min16Float,
    Min16Int,
    Min16Uint
});

impl Scalar {
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 13] = [
            "float",
            "bool",
            "int",
            "uint",
            "double",
            "int64_t",
            "uint64_t",
            "float16_t",
            "int16_t",
            "uint16_t",
            "min16float",
            "min16int",
            "min16uint",
        ];
        NAMES[self as usize]
    }

    /// In a buffer.
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Double | Scalar::Int64 | Scalar::Uint64 => 8,
            Scalar::Float16 | Scalar::Int16 | Scalar::Uint16 => 2,
            _ => 4,
        }
    }
}

record!(Member {
    name: String,
    #[serde(rename = "type")] type_name: String,
    /// Bytes from the start of its buffer or struct; bits, for a bit-field.
    offset: u32,
    /// Bytes, without trailing padding; bits, for a bit-field.
    size: u32,
    #[serde(skip)] shape: Shape,
    #[serde(skip)] scalar: Option<Scalar>,
    ; optional
    /// Of an array, over all its dimensions.
    elements: u32,
    row_major: bool,
    /// The shader never reads it. Known only for the outermost members of DXIL's constant buffers.
    unused: bool,
    /// Of a struct, or the bit-fields that share this scalar.
    members: Vec<Member>,
});

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Shape {
    #[default]
    Scalar,
    Vector(u32),
    Matrix {
        rows: u32,
        columns: u32,
    },
    Struct,
    BitField,
    /// A resource among a constant buffer's members.
    Object,
}

impl Shape {
    /// As in `float3` and `float4x4`.
    pub fn type_name(self, scalar: Option<Scalar>) -> String {
        let scalar = scalar.map_or("", Scalar::name);
        match self {
            Shape::Vector(lanes) => format!("{scalar}{lanes}"),
            Shape::Matrix { rows, columns } => format!("{scalar}{rows}x{columns}"),
            _ => scalar.to_owned(),
        }
    }
}

record!(
    /// One row of a DXIL signature, or one of SPIR-V's interface variables.
    Parameter {
        semantic: String,
        index: u32,
        #[serde(rename = "type")] type_name: String,
        #[serde(skip)] scalar: Option<Scalar>,
        /// DXIL's number for the kind of semantic; 0 for a user's own.
        #[serde(skip)] system_value: u32,
        ; optional
        /// DXIL's register or SPIR-V's location, where it takes one.
        location: Option<u32>,
        /// The components that it occupies, and those that the shader reads or writes.
        mask: u8,
        used_mask: u8,
        stream: u32,
        per_sample: bool,
        built_in: Option<String>,
    }
);

record!(SpecializationConstant {
    name: String,
    id: u32,
    #[serde(rename = "type")] type_name: String,
    ; optional
});

//! Entry points: their stage's settings, inputs and outputs.

use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

use crate::{FuncId, GlobalId, SpirvDecoration, Stage};

/// The highest index of `SV_Target`.
pub const LAST_RENDER_TARGET: u32 = 7;

/// The function has no parameters, except a ray tracing stage's payload and attributes, by reference.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: Box<str>,
    pub loc: Loc,
    pub stage: Stage,
    pub function: FuncId,
    /// In the order of their declarations. Inputs come from the parameters; outputs from the result, then the
    /// parameters. The four thread ids of a group are intrinsics instead.
    pub variables: Vec<StageVariable>,
    /// The text of the root signature, and where it is written.
    pub root_signature: Option<(String, Loc)>,
    pub threads: Option<[u32; 3]>,
    pub wave_size: Option<WaveSize>,
    pub early_depth_stencil: bool,
    pub wave_ops_include_helper_lanes: bool,
    /// `[[vk::...]]` execution modes that take no argument, by the attribute's name.
    pub vulkan_modes: Vec<Box<str>>,
    pub geometry: Option<Geometry>,
    pub tessellation: Option<Tessellation>,
    pub mesh: Option<Mesh>,
    pub node: Option<Box<crate::Node>>,
}

impl EntryPoint {
    pub fn new(name: Box<str>, loc: Loc, stage: Stage, function: FuncId) -> Self {
        EntryPoint {
            name,
            loc,
            stage,
            function,
            variables: Vec::new(),
            root_signature: None,
            threads: None,
            wave_size: None,
            early_depth_stencil: false,
            wave_ops_include_helper_lanes: false,
            vulkan_modes: Vec::new(),
            geometry: None,
            tessellation: None,
            mesh: None,
            node: None,
        }
    }

    pub fn hull(&self) -> Option<&Hull> {
        self.tessellation.as_ref()?.hull.as_ref()
    }

    /// Its own function, and its patch constant function if it has one.
    pub fn functions(&self) -> impl Iterator<Item = FuncId> + Clone + use<> {
        std::iter::once(self.function).chain(self.hull().map(|hull| hull.patch_constant_function))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct WaveSize {
    pub min: u32,
    pub max: Option<u32>,
    pub preferred: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Primitive {
    Point,
    Line,
    Triangle,
    LineAdjacent,
    TriangleAdjacent,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Geometry {
    pub input: Primitive,
    /// The control points of a patch that it takes in place of `input`.
    #[serde(default)]
    pub input_patch: Option<u32>,
    /// What each stream emits, by its number.
    pub streams: Vec<Primitive>,
    pub max_vertices: u32,
    pub instances: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Domain {
    Isoline,
    Triangle,
    Quad,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Partitioning {
    Integer,
    Pow2,
    FractionalOdd,
    FractionalEven,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum TessellatorOutput {
    Point,
    Line,
    TriangleCw,
    TriangleCcw,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: Domain,
    pub input_control_points: u32,
    pub hull: Option<Hull>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Hull {
    pub output_control_points: u32,
    pub partitioning: Partitioning,
    pub output: TessellatorOutput,
    pub max_factor: Option<f32>,
    /// Runs once for a patch, after its control points. It shares their input and output globals.
    pub patch_constant_function: FuncId,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Mesh {
    pub topology: Primitive,
    pub max_vertices: u32,
    pub max_primitives: u32,
    /// An output array of `i32` vectors.
    pub indices: Option<GlobalId>,
    /// An input struct.
    pub payload: Option<GlobalId>,
}

/// How many copies of a stage variable there are.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Rate {
    /// One for the invocation.
    Single,
    /// The global's outermost array has an element for each vertex or control point.
    /// A hull shader writes its own, at [`crate::Intrinsic::OutputControlPointId`].
    Vertex,
    /// The outermost array has an element for each primitive of a mesh.
    Primitive,
    /// One for the patch: what the patch constant function takes and gives, and a domain shader's other inputs.
    Patch,
}

bitflags::bitflags! {
    /// As written: no flags means the default for the type.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
    pub struct Interpolation: u8 {
        const LINEAR = 1;
        const FLAT = 2;
        const NO_PERSPECTIVE = 4;
        const CENTROID = 8;
        const SAMPLE = 16;
    }
}

/// An input or output: a scalar, vector or matrix, or arrays of one. The global's address space gives the direction.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct StageVariable {
    pub global: GlobalId,
    pub loc: Loc,
    /// As written, without its index. Empty for a Vulkan built-in that has none.
    pub semantic: Box<str>,
    /// The semantic's index for each signature row.
    pub indices: Vec<u32>,
    /// `TEXCOORD0`, as opposed to `TEXCOORD`. Vulkan's names and their order tell the two apart.
    pub index_is_written: bool,
    pub system_value: Option<SystemValue>,
    pub rate: Rate,
    pub interpolation: Interpolation,
    pub precise: bool,
    pub stream: u32,
    pub vulkan_location: Option<u32>,
    pub vulkan_index: Option<u32>,
    /// A name, or from inline SPIR-V a number.
    pub vulkan_builtin: Option<Box<str>>,
    pub vulkan_decorations: Vec<SpirvDecoration>,
}

impl StageVariable {
    /// One without a semantic.
    pub fn new(global: GlobalId, loc: Loc, rate: Rate) -> Self {
        let (semantic, indices, index_is_written, system_value, interpolation, precise, stream) = Default::default();
        let (vulkan_location, vulkan_index, vulkan_builtin, vulkan_decorations) = Default::default();
        StageVariable {
            global,
            loc,
            semantic,
            indices,
            index_is_written,
            system_value,
            rate,
            interpolation,
            precise,
            stream,
            vulkan_location,
            vulkan_index,
            vulkan_builtin,
            vulkan_decorations,
        }
    }
}

macro_rules! system_values {
    ($first:ident $($name:ident)*) => {
        /// Named as after `SV_`, and numbered as DXIL's semantic kinds.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
        pub enum SystemValue { $first = 1, $($name,)* }

        impl SystemValue {
            pub const ALL: &[SystemValue] = &[Self::$first, $(Self::$name,)*];

            pub fn name(self) -> &'static str {
                [concat!("SV_", stringify!($first)), $(concat!("SV_", stringify!($name)),)*][self as usize - 1]
            }
        }
    };
}

system_values! {
    VertexID InstanceID Position RenderTargetArrayIndex ViewportArrayIndex ClipDistance CullDistance
    OutputControlPointID DomainLocation PrimitiveID GSInstanceID SampleIndex IsFrontFace Coverage InnerCoverage Target
    Depth DepthLessEqual DepthGreaterEqual StencilRef DispatchThreadID GroupID GroupIndex GroupThreadID TessFactor
    InsideTessFactor ViewID Barycentrics ShadingRate CullPrimitive StartVertexLocation StartInstanceLocation
}

impl SystemValue {
    pub fn from_semantic(semantic: &str) -> Option<SystemValue> {
        Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(semantic))
    }
}

//! The structs of `d3d12shader.h`, and Direct3D's numbers for what [`hlslc_reflect`] found.

use std::ffi::{CString, c_char};
use std::ptr::null;

use hlslc_reflect::{Function, Member, Normalization, Parameter, Resource, ResourceKind, Scalar, Shader, Shape, Stage};

use crate::com::Bool;

/// Owns the text that descriptions point at.
#[derive(Default)]
pub struct Strings(Vec<Vec<u8>>);

impl Strings {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push_mut(CString::new(text).unwrap_or_default().into_bytes_with_nul()).as_ptr().cast()
    }
}

fn version(stage: Stage, [major, minor]: [u32; 2]) -> u32 {
    (stage as u32) << 16 | major << 4 | minor
}

/// `D3D12_SHADER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ShaderDesc {
    version: u32,
    creator: *const c_char,
    flags: u32,
    constant_buffers: u32,
    bound_resources: u32,
    inputs: u32,
    outputs: u32,
    statistics: [u32; STATISTICS.len()],
    output_topology: u32,
    max_vertices: u32,
    input_primitive: u32,
    patch_constants: u32,
    instances: u32,
    control_points: u32,
    tessellator_output: u32,
    partitioning: u32,
    domain: u32,
    later_statistics: [u32; LATER_STATISTICS.len()],
}

/// For each field from `InstructionCount` on, how the names end of the counters that it sums.
const STATISTICS: [&str; 19] = [
    "insts", "", "_bytes", "", "", "tex_norm", "tex_load", "tex_cmp", "tex_bias", "tex_grad", "floats", "ints",
    "uints", "", "branches", "", "_ldst", "gs_cut", "gs_emit",
];
const LATER_STATISTICS: [&str; 3] = ["barrier", "atomic", "tex_store"];

impl ShaderDesc {
    pub fn new(shader: &Shader, constant_buffers: usize, strings: &mut Strings) -> Self {
        const FIRST_PATCH_PRIMITIVE: u32 = 8;
        let statistic = |key: &str| {
            let counts = |name: &str| name == key || (key.starts_with('_') && name.ends_with(key));
            shader.statistics.iter().filter(|(name, _)| counts(name)).fold(0, |sum, entry| entry.1.saturating_add(sum))
        };
        let (primitives, is_hull) = (shader.primitives, shader.stage == Stage::Hull);
        let patch = primitives.input_control_points.saturating_add(FIRST_PATCH_PRIMITIVE - 1);
        ShaderDesc {
            version: version(shader.stage, shader.version),
            creator: strings.keep(&shader.creator),
            flags: 0,
            constant_buffers: constant_buffers as u32,
            bound_resources: shader.resources.len() as u32,
            inputs: shader.inputs.len() as u32,
            outputs: shader.outputs.len() as u32,
            statistics: STATISTICS.map(statistic),
            output_topology: primitives.output_topology,
            max_vertices: primitives.max_vertices,
            input_primitive: if is_hull { patch } else { primitives.input },
            patch_constants: shader.patch_constants.len() as u32,
            instances: primitives.instances,
            control_points: if is_hull { primitives.output_control_points } else { primitives.input_control_points },
            tessellator_output: primitives.tessellator_output,
            partitioning: primitives.partitioning,
            domain: primitives.domain,
            later_statistics: LATER_STATISTICS.map(statistic),
        }
    }
}

/// `D3D12_LIBRARY_DESC`
#[repr(C)]
pub struct LibraryDesc {
    pub creator: *const c_char,
    pub flags: u32,
    pub functions: u32,
}

/// `D3D12_FUNCTION_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FunctionDesc {
    version: u32,
    creator: *const c_char,
    flags: u32,
    constant_buffers: u32,
    bound_resources: u32,
    statistics: [u32; 21],
    feature_level: u32,
    requirements: u64,
    name: *const c_char,
    parameters: i32,
    has: [Bool; 3],
}

impl FunctionDesc {
    pub fn new(function: &Function, model: [u32; 2], constant_buffers: usize, strings: &mut Strings) -> Self {
        FunctionDesc {
            version: version(function.stage, model),
            creator: null(),
            flags: 0,
            constant_buffers: constant_buffers as u32,
            bound_resources: function.resources.len() as u32,
            statistics: [0; 21],
            feature_level: 0,
            requirements: function.requirements,
            name: strings.keep(&function.symbol),
            parameters: 0,
            has: [0; 3],
        }
    }
}

/// `D3D12_SHADER_INPUT_BIND_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BindingDesc {
    name: *const c_char,
    input_type: u32,
    register: u32,
    count: u32,
    flags: u32,
    return_type: u32,
    dimension: u32,
    samples: u32,
    space: u32,
    id: u32,
}

impl BindingDesc {
    pub fn new(resource: &Resource, strings: &mut Strings) -> Self {
        use ResourceKind::*;
        const USER_PACKED: u32 = 1;
        const COMPARISON: u32 = 2;
        let view = |read_only, writable| if resource.writable { writable } else { read_only };
        let lanes = if (1..=4).contains(&resource.lanes) { (resource.lanes - 1) << 2 } else { 0 };
        let texture = |dimension| (view(2, 4), dimension, lanes, u32::MAX);
        let (input_type, dimension, flags, samples) = match resource.kind {
            ConstantBuffer | PushConstants => (0, 0, USER_PACKED, 0),
            TextureBuffer => (1, 0, USER_PACKED, 0),
            Sampler => (3, 0, 0, 0),
            ComparisonSampler => (3, 0, COMPARISON, 0),
            StructuredBuffer => (if resource.has_counter { 11 } else { view(5, 6) }, 1, 0, resource.size),
            RawBuffer => (view(7, 8), 1, 0, 0),
            TypedBuffer => texture(1),
            Texture1D => texture(2),
            Texture1DArray => texture(3),
            Texture2D | SubpassInput | CombinedImageSampler => texture(4),
            Texture2DArray => texture(5),
            Texture2DMs => (view(2, 4), 6, lanes, resource.samples),
            Texture2DMsArray => (view(2, 4), 7, lanes, resource.samples),
            Texture3D => texture(8),
            TextureCube => texture(9),
            TextureCubeArray => texture(10),
            AccelerationStructure => (12, 0, 0, u32::MAX),
            FeedbackTexture => (13, 4, 0, u32::MAX),
            FeedbackTextureArray => (13, 5, 0, u32::MAX),
        };
        let return_type = match (resource.normalization, resource.element) {
            _ if matches!(resource.kind, ConstantBuffer | TextureBuffer | Sampler | ComparisonSampler) => 0,
            (Some(Normalization::Unorm), _) => 1,
            (Some(Normalization::Snorm), _) => 2,
            (_, Some(Scalar::Int | Scalar::Int16 | Scalar::Min16Int | Scalar::Int64)) => 3,
            (_, Some(Scalar::Uint | Scalar::Uint16 | Scalar::Min16Uint | Scalar::Uint64)) => 4,
            (_, Some(Scalar::Float | Scalar::Float16 | Scalar::Min16Float)) => 5,
            (_, None | Some(Scalar::Bool)) => 6,
            (_, Some(Scalar::Double)) => 7,
        };
        let unbounded = if resource.kind == ConstantBuffer { u32::MAX } else { 0 };
        let (name, count) = (strings.keep(&resource.name), resource.count.unwrap_or(unbounded));
        let &Resource { binding: register, space, id, .. } = resource;
        BindingDesc { name, input_type, register, count, flags, return_type, dimension, samples, space, id }
    }
}

/// `D3D12_SIGNATURE_PARAMETER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ParameterDesc {
    semantic: *const c_char,
    index: u32,
    register: u32,
    system_value: u32,
    component_type: u32,
    mask: u8,
    /// For an input the components that are read; for an output those that are never written.
    read_write_mask: u8,
    stream: u32,
    min_precision: u32,
}

/// `D3D_NAME`, by DXIL's kind of semantic. Tessellation factors depend on the domain.
const SYSTEM_VALUES: [u8; 31] =
    [0, 6, 8, 1, 4, 5, 2, 3, 0, 0, 7, 0, 10, 9, 66, 70, 64, 65, 68, 67, 69, 0, 0, 0, 0, 0, 0, 0, 23, 24, 25];

impl ParameterDesc {
    pub fn new(parameter: &Parameter, is_input: bool, domain: u32, strings: &mut Strings) -> Self {
        use Scalar::*;
        let by_domain = match parameter.system_value {
            25 => [0, 15, 13, 11],
            26 => [0, 0, 14, 12],
            kind => [SYSTEM_VALUES.get(kind as usize).copied().unwrap_or(0); 4],
        };
        let (component_type, min_precision) = match parameter.scalar {
            Some(Bool | Uint) => (1, 0),
            Some(Uint16 | Min16Uint) => (1, 5),
            Some(Int) => (2, 0),
            Some(Int16 | Min16Int) => (2, 4),
            Some(Float) => (3, 0),
            Some(Float16 | Min16Float) => (3, 1),
            _ => (0, 0),
        };
        let semantic = &parameter.semantic;
        ParameterDesc {
            semantic: strings.keep(&if parameter.system_value == 0 {
                semantic.clone()
            } else {
                semantic.to_uppercase()
            }),
            index: parameter.index,
            register: parameter.location.unwrap_or(u32::MAX),
            system_value: by_domain[domain as usize % 4].into(),
            component_type,
            mask: parameter.mask,
            read_write_mask: if is_input { parameter.used_mask } else { !parameter.used_mask & 15 },
            stream: parameter.stream,
            min_precision,
        }
    }
}

/// `D3D12_SHADER_BUFFER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BufferDesc {
    name: *const c_char,
    kind: u32,
    variables: u32,
    size: u32,
    flags: u32,
}

impl BufferDesc {
    pub fn new(resource: &Resource, name: &str, strings: &mut Strings) -> Self {
        let kind = match resource.kind {
            ResourceKind::TextureBuffer => 1,
            ResourceKind::StructuredBuffer => 3,
            _ => 0,
        };
        BufferDesc {
            name: strings.keep(name),
            kind,
            variables: resource.members.len() as u32,
            size: resource.size,
            flags: 0,
        }
    }
}

/// `D3D12_SHADER_VARIABLE_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct VariableDesc {
    name: *const c_char,
    offset: u32,
    size: u32,
    flags: u32,
    default_value: *const u8,
    /// The first texture and sampler, each followed by a count.
    slots: [u32; 4],
}

impl VariableDesc {
    pub fn new(member: &Member, buffer: &Resource, strings: &mut Strings) -> Self {
        const USED: u32 = 2;
        let no_slot = if buffer.kind == ResourceKind::ConstantBuffer { 0 } else { u32::MAX };
        VariableDesc {
            name: strings.keep(&member.name),
            offset: member.offset,
            size: member.size,
            flags: if member.unused { 0 } else { USED },
            default_value: null(),
            slots: [no_slot, 0, no_slot, 0],
        }
    }
}

/// `D3D12_SHADER_TYPE_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TypeDesc {
    class: u32,
    base: u32,
    rows: u32,
    columns: u32,
    pub elements: u32,
    members: u32,
    pub offset: u32,
    name: *const c_char,
}

impl TypeDesc {
    pub fn new(member: &Member, strings: &mut Strings) -> Self {
        /// `D3D_SHADER_VARIABLE_TYPE`, in the order of [`Scalar`].
        const BASES: [u32; 13] = [3, 1, 2, 19, 39, 61, 62, 60, 58, 59, 54, 56, 57];
        let (class, rows, columns) = match member.shape {
            Shape::Scalar => (0, 1, 1),
            Shape::Vector(lanes) => (1, 1, lanes),
            Shape::Matrix { rows, columns } => (if member.row_major { 2 } else { 3 }, rows, columns),
            Shape::Object => (4, 0, 0),
            Shape::Struct => (5, 1, scalar_count(member)),
            Shape::BitField => (8, 1, member.size),
        };
        let is_dword = member.scalar == Some(Scalar::Uint) && matches!(member.shape, Shape::Scalar | Shape::BitField);
        TypeDesc {
            class,
            base: member.scalar.map_or(0, |scalar| BASES[scalar as usize]),
            rows,
            columns,
            elements: member.elements,
            members: member.members.len() as u32,
            offset: member.offset,
            name: strings.keep(if is_dword { "dword" } else { &member.type_name }),
        }
    }
}

/// In one element of the member.
fn scalar_count(member: &Member) -> u32 {
    let whole = |inner: &Member| scalar_count(inner).saturating_mul(inner.elements.max(1));
    match member.shape {
        Shape::Vector(lanes) => lanes,
        Shape::Matrix { rows, columns } => rows.saturating_mul(columns),
        Shape::Struct => member.members.iter().map(whole).fold(0, u32::saturating_add),
        _ => 1,
    }
}

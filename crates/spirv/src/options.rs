//! What the `-fspv-*` and `-fvk-*` flags choose.

use hlslc_ir::layout::Rules;
use hlslc_ir::{HandleType, ResourceClass, ResourceKind};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Environment {
    #[default]
    Vulkan1_0,
    Vulkan1_1,
    Vulkan1_1Spirv1_4,
    Vulkan1_2,
    Vulkan1_3,
    Universal1_5,
}

impl Environment {
    /// As `-fspv-target-env` spells them, oldest first.
    pub const NAMES: &[(&str, Environment)] = &[
        ("vulkan1.0", Self::Vulkan1_0),
        ("vulkan1.1", Self::Vulkan1_1),
        ("vulkan1.1spirv1.4", Self::Vulkan1_1Spirv1_4),
        ("vulkan1.2", Self::Vulkan1_2),
        ("vulkan1.3", Self::Vulkan1_3),
        ("universal1.5", Self::Universal1_5),
    ];

    /// The `x` of SPIR-V 1.x.
    pub fn version(self) -> u8 {
        [0, 3, 4, 5, 6, 5][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum BufferLayout {
    #[default]
    Relaxed,
    Direct3D,
    OpenGl,
    Scalar,
}

impl BufferLayout {
    pub fn storage_rules(self) -> Rules {
        match self {
            Self::Relaxed => Rules::RelaxedStd430,
            Self::OpenGl => Rules::Std430,
            Self::Direct3D | Self::Scalar => Rules::Scalar,
        }
    }

    pub(crate) fn rules(self, handle: &HandleType) -> Rules {
        match (self, handle.kind) {
            (Self::Direct3D, ResourceKind::CBuffer | ResourceKind::TBuffer) => Rules::CBuffer,
            (Self::Relaxed, ResourceKind::CBuffer) => Rules::RelaxedStd140,
            (Self::OpenGl, ResourceKind::CBuffer) => Rules::Std140,
            _ => self.storage_rules(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Binding {
    pub set: u32,
    pub number: u32,
}

/// Added to the registers of one class. The last shift that names a space wins, and then the last that names none.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Shift {
    pub class: ResourceClass,
    pub space: Option<u32>,
    pub amount: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegisterBinding {
    pub class: ResourceClass,
    pub register: u32,
    pub space: u32,
    pub binding: Binding,
}

/// Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum DebugInfo {
    #[default]
    None,
    File,
    Source,
    Lines,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub optimize: bool,
    pub environment: Environment,
    /// The only extensions allowed, unless it is empty. `KHR` stands for all of Khronos's.
    pub extensions: Vec<String>,
    pub entry_point_name: Option<String>,
    pub debug_info: DebugInfo,
    /// Lines go in `NonSemantic.Shader.DebugInfo.100`, with their functions and inlined calls, in place of `OpLine`.
    pub debug_scopes: bool,
    /// The flags of this compilation, to record in the module.
    pub command_line: Option<String>,
    /// Record semantics, counters and HLSL types as decorations.
    pub reflect: bool,
    pub maximal_reconvergence: bool,
    pub vulkan_memory_model: bool,

    pub layout: BufferLayout,
    pub unknown_image_format: bool,
    pub flatten_resource_arrays: bool,
    pub preserve_bindings: bool,
    pub default_set: u32,
    pub shifts: Vec<Shift>,
    /// Shift resources that name no register too.
    pub shift_all: bool,
    /// If there are any, every resource needs one.
    pub register_bindings: Vec<RegisterBinding>,
    pub globals_binding: Option<Binding>,
    pub resource_heap: Option<Binding>,
    pub sampler_heap: Option<Binding>,
    pub counter_heap: Option<Binding>,

    pub preserve_interface: bool,
    pub alphabetical_locations: bool,
    pub pack_locations: bool,
    pub invert_y: bool,
    pub reciprocal_position_w: bool,
    pub subtract_base_instance: bool,
    pub subtract_base_vertex: bool,
}

impl Options {
    pub(crate) fn version(&self) -> u8 {
        self.environment.version()
    }

    pub(crate) fn names_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|named| named == name || named == "KHR" && name.starts_with("SPV_KHR_"))
    }

    pub(crate) fn allows_extension(&self, name: &str) -> bool {
        self.extensions.is_empty() || self.names_extension(name)
    }

    /// Whether `discard` leaves a helper lane running, as it does in Direct3D.
    pub(crate) fn demotes(&self) -> bool {
        self.version() >= 6 || self.names_extension("SPV_EXT_demote_to_helper_invocation")
    }

    pub(crate) fn uses_nv_ray_tracing(&self) -> bool {
        self.names_extension("SPV_NV_ray_tracing")
    }

    pub(crate) fn uses_nv_mesh_shaders(&self) -> bool {
        !self.names_extension("SPV_EXT_mesh_shader") && (self.version() < 4 || !self.extensions.is_empty())
    }
}

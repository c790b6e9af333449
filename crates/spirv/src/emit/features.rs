//! Capabilities and extensions, declared as they are needed and checked against the target environment.

use hlslc_source::Diagnostic;
use spirv::{Capability, Op as Opcode};

use super::Emitter;
use super::writer::{Section, text};
use crate::Environment;

/// No version of SPIR-V has the extension in its core.
pub const NEVER: u8 = u8::MAX;

#[derive(Default)]
pub struct Features {
    capabilities: Vec<u32>,
    extensions: Vec<Box<str>>,
}

impl Features {
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn includes(&self, other: &Features) -> bool {
        other.capabilities.iter().all(|it| self.capabilities.contains(it))
            && other.extensions.iter().all(|it| self.extensions.contains(it))
    }

    /// Gives whether it is new, like the next.
    pub fn add_capability(&mut self, number: u32) -> bool {
        let is_new = !self.capabilities.contains(&number);
        self.capabilities.extend(is_new.then_some(number));
        is_new
    }

    pub fn add_extension(&mut self, name: &str) -> bool {
        let is_new = !self.extensions.iter().any(|known| &**known == name);
        self.extensions.extend(is_new.then(|| name.into()));
        is_new
    }

    pub fn section(&self) -> Section {
        let mut section = Section::default();
        self.capabilities.iter().for_each(|&number| section.push(Opcode::Capability, &[&[number]]));
        self.extensions.iter().for_each(|name| section.push(Opcode::Extension, &[&text(name)]));
        section
    }
}

/// The extension that brings a capability, and the version that took it into the core.
fn extension_of(capability: Capability) -> Option<(&'static str, u8)> {
    use Capability::*;
    Some(match capability {
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", 3),
        DrawParameters => ("SPV_KHR_shader_draw_parameters", 3),
        DeviceGroup => ("SPV_KHR_device_group", 3),
        MultiView => ("SPV_KHR_multiview", 3),
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve => ("SPV_KHR_float_controls", 4),
        ShaderNonUniform | RuntimeDescriptorArray => ("SPV_EXT_descriptor_indexing", 5),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", 5),
        VulkanMemoryModel => ("SPV_KHR_vulkan_memory_model", 5),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", 6),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", NEVER),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", NEVER),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", NEVER),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", NEVER),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", NEVER),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", NEVER),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT | FragmentShaderShadingRateInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", NEVER)
        }
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", NEVER),
        ShaderClockKHR => ("SPV_KHR_shader_clock", NEVER),
        QuadControlKHR => ("SPV_KHR_quad_control", NEVER),
        GroupNonUniformPartitionedEXT => ("SPV_NV_shader_subgroup_partitioned", NEVER),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", NEVER),
        MeshShadingNV => ("SPV_NV_mesh_shader", NEVER),
        RayTracingKHR => ("SPV_KHR_ray_tracing", NEVER),
        RayTracingNV => ("SPV_NV_ray_tracing", NEVER),
        ShaderEnqueueAMDX => ("SPV_AMDX_shader_enqueue", NEVER),
        RayQueryKHR => ("SPV_KHR_ray_query", NEVER),
        CooperativeMatrixKHR => ("SPV_KHR_cooperative_matrix", NEVER),
        _ => return None,
    })
}

fn oldest_version(capability: Capability) -> u8 {
    use Capability::*;
    match capability {
        GroupNonUniform | GroupNonUniformVote | GroupNonUniformArithmetic | GroupNonUniformBallot => 3,
        GroupNonUniformShuffle | GroupNonUniformQuad | GroupNonUniformPartitionedEXT | VulkanMemoryModel => 3,
        RayTracingKHR | MeshShadingEXT | ShaderEnqueueAMDX => 4,
        _ => 0,
    }
}

impl Emitter<'_> {
    pub fn require(&mut self, capability: Capability) {
        if !self.features.add_capability(capability as u32) {
            return;
        }
        let oldest = oldest_version(capability);
        if self.options.version() < oldest {
            let (name, _) =
                Environment::NAMES.iter().find(|row| row.1.version() >= oldest).unwrap_or(&Environment::NAMES[0]);
            let error = Diagnostic::error(self.loc, format!("`{capability:?}` needs SPIR-V 1.{oldest}"));
            self.diagnostics.report(error.help(format!("pass `-fspv-target-env={name}` or later")));
        }
        if let Some((name, core_since)) = extension_of(capability) {
            self.require_extension(name, core_since);
        }
    }

    pub fn require_extension(&mut self, name: &str, core_since: u8) {
        if self.options.version() < core_since
            && self.features.add_extension(name)
            && !self.options.allows_extension(name)
        {
            let error =
                Diagnostic::error(self.loc, format!("this needs `{name}`, which is not among the allowed extensions"));
            self.diagnostics.report(error.help(format!("pass `-fspv-extension={name}`")));
        }
    }
}

//! The keys of a pipeline file. A misspelt key is an error; those that only Vulkan or graphics need are passed over.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::format::{Data, Format};
use super::scene::Scene;
use crate::host::{Address, Comparison, ResourceClass};

/// Declares structs whose fields are the keys of a YAML mapping, in snake case.
macro_rules! mappings {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase", deny_unknown_fields)]
        pub struct $name {
            $($(#[$attribute])* pub $field: $ty),*
        }
    )*};
}
pub(super) use mappings;

pub type Ignored = Option<IgnoredAny>;

mappings! {
    File {
        shaders: Vec<Shader>,
        buffers: Vec<Buffer>,
        #[serde(default)] samplers: Vec<Sampler>,
        #[serde(default)] descriptor_sets: Vec<DescriptorSet>,
        #[serde(default)] results: Vec<Expectation>,
        #[serde(default)] dispatch_parameters: Dispatch,
        runtime_settings: Option<RuntimeSettings>,
        acceleration_structures: Option<Scene>,
        _push_constants: Ignored,
        _bindings: Ignored,
        _ray_tracing_pipeline_config: Ignored,
        _hit_groups: Ignored,
        _shader_binding_table: Ignored,
    }
    Shader { stage: Stage, entry: String, _specialization_constants: Ignored }
    Buffer {
        name: String,
        format: Format,
        channels: Option<u32>,
        array_size: Option<usize>,
        data: Option<Data>,
        fill_size: Option<u64>,
        fill_value: Option<Data>,
        output_props: Option<Extent>,
        _stride: Ignored,
    }
    Extent { width: u16, height: u16, depth: u16, mip_levels: Option<u8> }
    Sampler {
        name: String,
        min_filter: Option<Filter>,
        mag_filter: Option<Filter>,
        mip_filter: Option<Filter>,
        address: Option<Address>,
        comparison_op: Option<Comparison>,
        #[serde(rename = "MinLOD")] min_lod: Option<f32>,
        #[serde(rename = "MaxLOD")] max_lod: Option<f32>,
        #[serde(rename = "MipLODBias")] lod_bias: Option<f32>,
        _kind: Ignored,
    }
    DescriptorSet { resources: Vec<Resource> }
    Resource {
        name: String,
        kind: Kind,
        direct_x_binding: Option<Binding>,
        heap_index: Option<u32>,
        #[serde(default)] has_counter: bool,
        #[serde(default)] is_reserved: bool,
        tiles_mapped: Ignored,
        _vulkan_binding: Ignored,
    }
    Binding { register: u32, space: u32 }
    RuntimeSettings { direct_x: DirectX }
    DirectX { #[serde(default)] root_parameters: Vec<RootParameter> }
    Expectation {
        result: String,
        rule: Rule,
        actual: String,
        expected: String,
        #[serde(rename = "ULPT")] ulps: Option<u64>,
        epsilon: Option<f64>,
        #[serde(default)] zero_tolerance: f64,
        denorm_mode: Option<DenormMode>,
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Dispatch {
    pub dispatch_group_count: Option<[u32; 3]>,
    _vertex_count: Ignored,
}

#[derive(Deserialize)]
pub enum Stage {
    Compute,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Deserialize)]
#[serde(tag = "Kind", rename_all_fields = "PascalCase")]
pub enum RootParameter {
    Constant { name: String },
    DescriptorTable,
    RootDescriptor { resource: Resource },
}

/// The shader's declaration decides the shape of a buffer or texture, so their kinds are merged.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Kind {
    #[serde(rename = "Buffer", alias = "StructuredBuffer", alias = "ByteAddressBuffer", alias = "Texture1D")]
    #[serde(alias = "Texture1DArray", alias = "Texture2D", alias = "Texture2DArray", alias = "Texture3D")]
    #[serde(alias = "TextureCube", alias = "TextureCubeArray", alias = "SampledTexture2D")]
    ReadOnly,
    #[serde(rename = "RWBuffer", alias = "RWStructuredBuffer", alias = "RWByteAddressBuffer", alias = "RWTexture1D")]
    #[serde(alias = "RWTexture1DArray", alias = "RWTexture2D", alias = "RWTexture2DArray", alias = "RWTexture3D")]
    Writable,
    ConstantBuffer,
    Sampler,
    AccelerationStructure,
}

impl Kind {
    pub fn is_writable(self) -> bool {
        self == Kind::Writable
    }

    pub fn class(self) -> ResourceClass {
        match self {
            Kind::ReadOnly | Kind::AccelerationStructure => ResourceClass::Srv,
            Kind::Writable => ResourceClass::Uav,
            Kind::ConstantBuffer => ResourceClass::CBuffer,
            Kind::Sampler => ResourceClass::Sampler,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Rule {
    #[serde(rename = "BufferExact")]
    Exact,
    #[serde(rename = "BufferFloatULP")]
    Ulp,
    #[serde(rename = "BufferFloatEpsilon")]
    Epsilon,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum DenormMode {
    Any,
    #[serde(rename = "FTZ")]
    Flush,
    Preserve,
}

impl File {
    pub fn root_parameters(&self) -> &[RootParameter] {
        self.runtime_settings.as_ref().map_or(&[], |settings| &settings.direct_x.root_parameters)
    }

    /// Those of the descriptor sets, then the root descriptors.
    pub fn resources(&self) -> impl DoubleEndedIterator<Item = &Resource> {
        let root_descriptors = self.root_parameters().iter().filter_map(|parameter| match parameter {
            RootParameter::RootDescriptor { resource } => Some(resource),
            _ => None,
        });
        self.descriptor_sets.iter().flat_map(|set| &set.resources).chain(root_descriptors)
    }
}

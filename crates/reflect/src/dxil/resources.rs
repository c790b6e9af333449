//! Resources, in the order in which Direct3D lists them: constant buffers, samplers, then the two kinds of view.

use hlslc_bitcode::dxil::{self, ComponentType, ResourceClass, ResourceKind as Kind};
use hlslc_bitcode::{Module, Type};

use super::members::Types;
use crate::*;

pub fn read(module: &Module, is_native_16bit: bool) -> Result<Vec<Resource>, String> {
    let types = Types::new(module, is_native_16bit);
    let mut resources = dxil::resources(module);
    resources.sort_by_key(|resource| (resource.class as u32 + 2) % 4);
    resources.iter().map(|resource| describe(resource, module, &types)).collect()
}

fn describe(raw: &dxil::Resource, module: &Module, types: &Types) -> Result<Resource, String> {
    use ComponentType::*;
    let views = super::first_named(module, "dx.resources").at(raw.class as usize);
    let node = views.at(raw.id as usize);
    let pointer = node.at(1).value().and_then(|symbol| module.global_type(symbol));
    let (ty, lengths) = pointer.and_then(|pointer| Some(types.peel_arrays(module.pointee(pointer)?.0))).unzip();
    let mut resource = Resource {
        name: raw.name.to_owned(),
        kind: kind(raw).ok_or_else(|| format!("resource `{}` is of an unknown kind", raw.name))?,
        space: raw.space,
        binding: raw.register,
        count: (raw.count != u32::MAX).then_some(raw.count),
        id: raw.id,
        dimensions: lengths.map_or(0, |lengths| lengths.len()),
        writable: raw.class == ResourceClass::Uav,
        samples: if raw.class == ResourceClass::Srv { node.at(7).u32() } else { 0 },
        has_counter: raw.has_counter,
        ..Resource::default()
    };
    let Some(ty) = ty else { return Ok(resource) };
    match raw.kind {
        Kind::CBuffer | Kind::TBuffer => {
            resource.members = types.constant_members(ty)?;
            let end = resource.members.iter().map(|member| member.offset.saturating_add(member.size)).max();
            let size = if raw.kind == Kind::CBuffer { raw.bytes } else { end.unwrap_or(0) };
            resource.size = size.checked_next_multiple_of(16).unwrap_or(size);
        }
        Kind::StructuredBuffer => {
            resource.size = raw.bytes;
            resource.members = vec![types.element(ty, raw.bytes)?];
        }
        _ => {
            resource.element = super::scalar(raw.component, types.is_native_16bit);
            resource.normalization = match raw.component {
                UNormF16 | UNormF32 | UNormF64 => Some(Normalization::Unorm),
                SNormF16 | SNormF32 | SNormF64 => Some(Normalization::Snorm),
                _ => None,
            };
            resource.lanes = match module.member_type(ty, 0).map(|element| &module[element]) {
                Some(&Type::Vector { len, .. }) => len,
                _ => resource.element.is_some().into(),
            };
        }
    }
    Ok(resource)
}

fn kind(raw: &dxil::Resource) -> Option<ResourceKind> {
    Some(match raw.kind {
        Kind::Texture1D => ResourceKind::Texture1D,
        Kind::Texture2D => ResourceKind::Texture2D,
        Kind::Texture2DMs => ResourceKind::Texture2DMs,
        Kind::Texture3D => ResourceKind::Texture3D,
        Kind::TextureCube => ResourceKind::TextureCube,
        Kind::Texture1DArray => ResourceKind::Texture1DArray,
        Kind::Texture2DArray => ResourceKind::Texture2DArray,
        Kind::Texture2DMsArray => ResourceKind::Texture2DMsArray,
        Kind::TextureCubeArray => ResourceKind::TextureCubeArray,
        Kind::TypedBuffer => ResourceKind::TypedBuffer,
        Kind::RawBuffer => ResourceKind::RawBuffer,
        Kind::StructuredBuffer => ResourceKind::StructuredBuffer,
        Kind::CBuffer => ResourceKind::ConstantBuffer,
        Kind::Sampler if raw.is_comparison_sampler => ResourceKind::ComparisonSampler,
        Kind::Sampler => ResourceKind::Sampler,
        Kind::TBuffer => ResourceKind::TextureBuffer,
        Kind::AccelerationStructure => ResourceKind::AccelerationStructure,
        Kind::Feedback2D => ResourceKind::FeedbackTexture,
        Kind::Feedback2DArray => ResourceKind::FeedbackTextureArray,
        Kind::Invalid => return None,
    })
}

impl Resource {
    /// Its register class, as DXIL numbers them.
    pub(super) fn class(&self) -> ResourceClass {
        match self.kind {
            ResourceKind::ConstantBuffer => ResourceClass::CBuffer,
            ResourceKind::Sampler | ResourceKind::ComparisonSampler => ResourceClass::Sampler,
            _ if self.writable => ResourceClass::Uav,
            _ => ResourceClass::Srv,
        }
    }
}

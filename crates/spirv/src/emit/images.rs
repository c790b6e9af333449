//! Image types and formats, and the images and samplers that handles stand for.

use hlslc_ir::{Component, HandleFlags, HandleType, Op, Resource, ResourceKind, Type, Value};
use spirv::{Capability, Dim, ImageFormat, Op as Opcode};

use super::Emitter;
use super::resources::Descriptor;
use super::types::Stored;
use super::writer::Id;

/// The scalar that Vulkan reads and writes for an image: never narrower than 32 bits.
fn sampled(scalar: Type, component: Component) -> Stored {
    let ty = match scalar {
        Type::F16 | Type::F32 => Type::F32,
        Type::I64 => Type::I64,
        _ => Type::I32,
    };
    Stored { is_signed: component == Component::Signed, ..Stored::value(ty) }
}

fn is_combined(handle: &HandleType, resource: Option<&Resource>) -> bool {
    let is_marked = resource.is_some_and(|resource| resource.vulkan.combined_image_sampler);
    handle.flags.contains(HandleFlags::COMBINED) || is_marked && handle.kind.is_texture() && !handle.is_writable()
}

impl Emitter<'_> {
    pub fn sampled(&self, handle: &HandleType) -> Stored {
        sampled(self.cx.types.scalar(handle.element.ty), handle.element.component)
    }

    pub fn format(&mut self, handle: &HandleType, resource: Option<&Resource>) -> ImageFormat {
        use ImageFormat::*;
        if let Some(name) = resource.and_then(|resource| resource.vulkan.image_format.as_deref()) {
            let is_named = |format: &ImageFormat| match format {
                R11fG11fB10f => name == "r11g11b10f",
                _ => format!("{format:?}").eq_ignore_ascii_case(name),
            };
            let found = (0..).map_while(ImageFormat::from_u32).find(is_named);
            if found.is_none() {
                self.error(format!("`{name}` is not an image format"));
            }
            return found.unwrap_or(Unknown);
        }
        let is_inferred = handle.is_writable() || handle.kind == ResourceKind::TypedBuffer;
        let is_narrow = handle.flags.contains(HandleFlags::NARROW);
        let by_lanes = match (self.cx.types.scalar(handle.element.ty), handle.element.component == Component::Signed) {
            _ if !is_inferred || self.options.unknown_image_format => return Unknown,
            (Type::F32, _) if is_narrow => [R16f, Rg16f, Unknown, Rgba16f],
            (Type::I32, true) if is_narrow => [R16i, Rg16i, Unknown, Rgba16i],
            (Type::I32, false) if is_narrow => [R16ui, Rg16ui, Unknown, Rgba16ui],
            (Type::F32, _) => [R32f, Rg32f, Unknown, Rgba32f],
            (Type::I32, true) => [R32i, Rg32i, Unknown, Rgba32i],
            (Type::I32, false) => [R32ui, Rg32ui, Unknown, Rgba32ui],
            (Type::I64, true) => [R64i, Unknown, Unknown, Unknown],
            (Type::I64, false) => [R64ui, Unknown, Unknown, Unknown],
            _ => return Unknown,
        };
        by_lanes.get(self.cx.types.lanes(handle.element.ty) as usize - 1).copied().unwrap_or(Unknown)
    }

    /// The type of a descriptor that is no buffer block.
    pub fn opaque_type(&mut self, handle: &HandleType, resource: Option<&Resource>) -> Id {
        match handle.kind {
            ResourceKind::Sampler => self.named_type(Opcode::TypeSampler, &[], "sampler"),
            ResourceKind::AccelerationStructure => {
                self.named_type(Opcode::TypeAccelerationStructureKHR, &[], "accelerationStructure")
            }
            ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray => {
                self.error("Vulkan has no sampler feedback")
            }
            _ => {
                let image = self.image_type(handle, resource);
                if is_combined(handle, resource) {
                    self.named_type(Opcode::TypeSampledImage, &[image], "sampled.image")
                } else {
                    image
                }
            }
        }
    }

    fn named_type(&mut self, opcode: Opcode, operands: &[u32], name: &str) -> Id {
        let (id, is_new) = self.w.distinct_type(opcode, operands, 0);
        if is_new {
            self.w.name(id, &format!("type.{name}"));
        }
        id
    }

    fn image_type(&mut self, handle: &HandleType, resource: Option<&Resource>) -> Id {
        use Capability::*;
        let (kind, writes, types) = (handle.kind, handle.is_writable(), &self.cx.types);
        let scalar = types.scalar(handle.element.ty);
        if scalar == Type::F64 || types.bits(scalar) == 0 || types.part_count(handle.element.ty) > Some(4) {
            return self.error("a Vulkan image holds up to four integers, or floats of at most 32 bits");
        }
        let (dim, name, capabilities) = match kind.dimensions() {
            _ if kind == ResourceKind::TypedBuffer => (Dim::DimBuffer, "buffer", [SampledBuffer, ImageBuffer]),
            _ if kind.is_subpass() => (Dim::DimSubpassData, "subpass", [InputAttachment; 2]),
            _ if kind == ResourceKind::TextureCubeArray => (Dim::DimCube, "cube", [SampledCubeArray, ImageCubeArray]),
            _ if kind.is_cube() => (Dim::DimCube, "cube", [Shader; 2]),
            1 => (Dim::Dim1D, "1d", [Sampled1D, Image1D]),
            2 if kind.is_multisampled() => (Dim::Dim2D, "2d", [Shader, StorageImageMultisample]),
            2 => (Dim::Dim2D, "2d", [Shader; 2]),
            _ => (Dim::Dim3D, "3d", [Shader; 2]),
        };
        let format = self.format(handle, resource);
        let is_extended = matches!(format as u32, 6..=20 | 25..=29 | 34..=39);
        let needs = [
            (true, capabilities[usize::from(writes)]),
            (writes && kind == ResourceKind::Texture2DMSArray, ImageMSArray),
            (is_extended, StorageImageExtendedFormats),
            (scalar == Type::I64 || matches!(format, ImageFormat::R64i | ImageFormat::R64ui), Int64ImageEXT),
        ];
        needs.into_iter().filter(|need| need.0).for_each(|need| self.require(need.1));
        const DEPTH_UNKNOWN: u32 = 2;
        let (sampled, usage) =
            (self.stored_type(self.sampled(handle)), if writes || kind.is_subpass() { 2 } else { 1 });
        let operands = [
            sampled,
            dim as u32,
            DEPTH_UNKNOWN,
            kind.is_arrayed().into(),
            kind.is_multisampled().into(),
            usage,
            format as u32,
        ];
        self.named_type(
            Opcode::TypeImage,
            &operands,
            &format!("{name}.image{}", if kind.is_arrayed() { ".array" } else { "" }),
        )
    }

    /// The image alone, without a sampler that it may be combined with.
    pub fn image(&mut self, handle: Value, descriptor: &Descriptor) -> Id {
        let loaded = self.load_descriptor(handle, descriptor);
        if !is_combined(descriptor.handle, descriptor.resource) {
            return loaded;
        }
        let ty = self.image_type(descriptor.handle, descriptor.resource);
        let image = self.op(Opcode::Image, ty, &[loaded]);
        self.mark_non_uniform(image, descriptor.is_non_uniform)
    }

    pub fn sampled_image(&mut self, texture: Value, descriptor: &Descriptor, sampler: Value) -> Option<Id> {
        let binding = |handle: Value| match self.func.inst(handle)?.op {
            Op::Handle(id) => Some(self.input.bindings.resources[id]),
            _ => None,
        };
        if is_combined(descriptor.handle, descriptor.resource)
            && (self.cx.is_undef(sampler) || sampler == texture || binding(sampler) == binding(texture))
        {
            return Some(self.load_descriptor(texture, descriptor));
        }
        let (image, image_type) =
            (self.image(texture, descriptor), self.image_type(descriptor.handle, descriptor.resource));
        if descriptor.handle.is_writable() {
            self.error("Vulkan cannot sample a writable texture");
        }
        let state = self.descriptor(sampler)?;
        let (sampler, ty) = (
            self.load_descriptor(sampler, &state),
            self.named_type(Opcode::TypeSampledImage, &[image_type], "sampled.image"),
        );
        let combined = self.op(Opcode::SampledImage, ty, &[image, sampler]);
        Some(self.mark_non_uniform(combined, descriptor.is_non_uniform || state.is_non_uniform))
    }
}

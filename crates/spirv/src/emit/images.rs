//! Image types, and the instructions that read, write, sample and measure images.

use hlslc_ir::{Component, HandleFlags, HandleType, Inst, Intrinsic, Op, Resource, ResourceKind, Stage, Type, Value};
use smallvec::SmallVec;
use spirv::{Capability, Dim, ImageFormat, ImageOperands as Mask, Op as Opcode, Scope, StorageClass};

use super::Emitter;
use super::resources::Descriptor;
use super::types::Stored;
use super::writer::{Id, Words};

/// The operands that pick one texel.
pub struct Texel {
    handle: Value,
    coordinates: Value,
    /// The sample, in a multisampled image.
    level: Option<Value>,
    offset: Option<Value>,
    is_partial: bool,
}

impl Texel {
    pub fn at(handle: Value, coordinates: Value, is_partial: bool) -> Texel {
        Texel { handle, coordinates, level: None, offset: None, is_partial }
    }
}

/// An instruction's optional operands, in any order.
#[derive(Default)]
struct Extras(SmallVec<[(Mask, Option<Id>); 4]>);

impl Extras {
    fn add(&mut self, mask: Mask, id: Id) {
        self.0.push((mask, Some(id)));
    }

    fn append_to(mut self, operands: &mut Words) {
        self.0.sort_by_key(|(mask, _)| mask.bits());
        operands.extend(self.0.iter().map(|(mask, _)| mask.bits()).reduce(|all, mask| all | mask));
        operands.extend(self.0.iter().filter_map(|&(_, id)| id));
    }
}

/// The scalar that Vulkan reads and writes for an image: never narrower than 32 bits.
fn sampled(scalar: Type, component: Component) -> Stored {
    let ty = match scalar {
        Type::F16 | Type::F32 => Type::F32,
        Type::I64 => Type::I64,
        _ => Type::I32,
    };
    Stored { is_signed: component == Component::Signed, ..Stored::value(ty) }
}

fn is_subpass(kind: ResourceKind) -> bool {
    matches!(kind, ResourceKind::SubpassInput | ResourceKind::SubpassInputMS)
}

fn is_combined(handle: &HandleType, resource: Option<&Resource>) -> bool {
    let is_marked = resource.is_some_and(|resource| resource.vulkan.combined_image_sampler);
    handle.flags.contains(HandleFlags::COMBINED) || is_marked && handle.kind.is_texture() && !handle.is_writable()
}

fn sparse(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::ImageSampleImplicitLod => Opcode::ImageSparseSampleImplicitLod,
        Opcode::ImageSampleExplicitLod => Opcode::ImageSparseSampleExplicitLod,
        Opcode::ImageSampleDrefImplicitLod => Opcode::ImageSparseSampleDrefImplicitLod,
        Opcode::ImageSampleDrefExplicitLod => Opcode::ImageSparseSampleDrefExplicitLod,
        Opcode::ImageFetch => Opcode::ImageSparseFetch,
        Opcode::ImageGather => Opcode::ImageSparseGather,
        Opcode::ImageDrefGather => Opcode::ImageSparseDrefGather,
        _ => Opcode::ImageSparseRead,
    }
}

impl Emitter<'_> {
    fn sampled(&self, handle: &HandleType) -> Stored {
        sampled(self.cx.types.scalar(handle.element.ty), handle.element.component)
    }

    fn format(&mut self, handle: &HandleType, resource: Option<&Resource>) -> ImageFormat {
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
        let by_lanes = match (self.cx.types.scalar(handle.element.ty), handle.element.component == Component::Signed) {
            _ if !is_inferred || self.options.unknown_image_format => return Unknown,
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
            _ if is_subpass(kind) => (Dim::DimSubpassData, "subpass", [InputAttachment; 2]),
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
        let (sampled, usage) = (self.stored_type(self.sampled(handle)), if writes || is_subpass(kind) { 2 } else { 1 });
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
    fn image(&mut self, handle: Value, descriptor: &Descriptor) -> Id {
        let loaded = self.load_descriptor(handle, descriptor);
        if !is_combined(descriptor.handle, descriptor.resource) {
            return loaded;
        }
        let ty = self.image_type(descriptor.handle, descriptor.resource);
        let image = self.op(Opcode::Image, ty, &[loaded]);
        self.mark_non_uniform(image, descriptor.is_non_uniform)
    }

    fn sampled_image(&mut self, texture: Value, descriptor: &Descriptor, sampler: Value) -> Option<Id> {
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

    /// An operand that the source gave.
    fn given(&self, operand: Option<&Value>) -> Option<Value> {
        operand.copied().filter(|&operand| !self.cx.is_undef(operand))
    }

    /// Writes a read, and turns the lanes that it gives into `result`: a texel, or a tuple of one and a status.
    fn read(&mut self, opcode: Opcode, operands: &[u32], sampled: Stored, lanes: u32, result: Type) -> Id {
        let (types, scalar) = (&self.cx.types, self.stored_type(sampled));
        let (raw_type, tuple) = (self.w.vector_type(scalar, lanes), types.as_struct(result));
        let (raw, status) = if tuple.is_some() {
            self.require(Capability::SparseResidency);
            let word = self.ty(Type::I32);
            let pair_type = self.w.ty(Opcode::TypeStruct, &[word, raw_type]);
            let pair = self.op(sparse(opcode), pair_type, operands);
            (
                self.op(Opcode::CompositeExtract, raw_type, &[pair, 1]),
                Some(self.op(Opcode::CompositeExtract, word, &[pair, 0])),
            )
        } else {
            (self.op(opcode, raw_type, operands), None)
        };
        let wanted = tuple.map_or(result, |tuple| tuple.fields[0].ty);
        let (kept, ty) = (self.truncate(raw, scalar, lanes, types.lanes(wanted)), self.ty(wanted));
        let texel = match types.scalar(wanted) {
            Type::BOOL => {
                let zero = self.splat_constant(Type::I32, types.lanes(wanted), 0);
                self.op(Opcode::INotEqual, ty, &[kept, zero])
            }
            Type::F16 => self.op(Opcode::FConvert, ty, &[kept]),
            Type::I16 => self.op(Opcode::UConvert, ty, &[kept]),
            _ => {
                let kept_type = self.w.vector_type(scalar, types.lanes(wanted));
                self.bitcast(kept, kept_type, ty)
            }
        };
        status.map_or(texel, |status| self.compose(result, &[texel, status]))
    }

    fn texel_extras(&mut self, texel: &Texel, descriptor: &Descriptor, publish: Mask) -> Extras {
        let (kind, mut extras) = (descriptor.handle.kind, Extras::default());
        if texel.is_partial {
            self.error("a texel can only be accessed whole");
        }
        if kind.is_multisampled() || kind.is_texture() && !descriptor.handle.is_writable() {
            let level = texel.level.map(|level| self.bits_of(level)).unwrap_or_else(|| self.w.u32(0));
            extras.add(if kind.is_multisampled() { Mask::SAMPLE } else { Mask::LOD }, level);
        }
        if descriptor.handle.is_writable()
            && self.format(descriptor.handle, descriptor.resource) == ImageFormat::Unknown
        {
            let is_read = publish == Mask::MAKE_TEXEL_VISIBLE;
            self.require(if is_read {
                Capability::StorageImageReadWithoutFormat
            } else {
                Capability::StorageImageWriteWithoutFormat
            });
        }
        if descriptor.is_coherent && descriptor.handle.is_writable() && self.has_memory_model {
            extras.add(publish, self.scope(Scope::Device));
            extras.0.push((Mask::NON_PRIVATE_TEXEL, None));
        }
        extras
    }

    pub fn read_texel(&mut self, texel: &Texel, result: Type) -> Id {
        let Some(descriptor) = self.descriptor(texel.handle) else { return self.w.fresh() };
        let (handle, image) = (descriptor.handle, self.image(texel.handle, &descriptor));
        let mut extras = self.texel_extras(texel, &descriptor, Mask::MAKE_TEXEL_VISIBLE);
        let mut coordinates = if is_subpass(handle.kind) {
            self.require_stage(&[Stage::Pixel], "a subpass input");
            self.splat_constant(Type::I32, 2, 0)
        } else {
            self.bits_of(texel.coordinates)
        };
        match texel.offset.filter(|&offset| !self.cx.is_zero(offset)) {
            Some(offset) if self.is_literal(offset) && !handle.is_writable() => {
                extras.add(Mask::CONST_OFFSET, self.signed_constant(offset))
            }
            Some(offset) => {
                let (ty, mut step) = (self.ty(self.type_of(texel.coordinates)), self.value(offset));
                if handle.kind.is_arrayed() {
                    let same_layer = self.w.u32(0);
                    step = self.op(Opcode::CompositeConstruct, ty, &[step, same_layer]);
                }
                coordinates = self.op(Opcode::IAdd, ty, &[coordinates, step]);
            }
            None => {}
        }
        let mut operands = Words::from_slice(&[image, coordinates]);
        extras.append_to(&mut operands);
        let opcode =
            if handle.is_writable() || is_subpass(handle.kind) { Opcode::ImageRead } else { Opcode::ImageFetch };
        self.read(opcode, &operands, self.sampled(handle), 4, result)
    }

    pub fn write_texel(&mut self, texel: &Texel, value: Value) -> Id {
        let Some(descriptor) = self.descriptor(texel.handle) else { return 0 };
        let (ty, sampled) = (self.type_of(value), self.sampled(descriptor.handle));
        let (lanes, scalar, id) = (self.cx.types.lanes(ty), self.stored_type(sampled), self.value(value));
        let (from, to) = (self.ty(ty), self.w.vector_type(scalar, lanes));
        let mut converted = match self.cx.types.scalar(ty) {
            Type::BOOL => self.number_for_bool(id, Type::I32, lanes, 1),
            Type::F16 => self.op(Opcode::FConvert, to, &[id]),
            Type::I16 => self.op(if sampled.is_signed { Opcode::SConvert } else { Opcode::UConvert }, to, &[id]),
            _ => self.bitcast(id, from, to),
        };
        if lanes < 4 && descriptor.resource.is_some_and(|resource| resource.vulkan.image_format.is_some()) {
            // The format may have more components than the type.
            let (padding, whole) = (self.w.constant(Opcode::ConstantNull, scalar, &[]), self.w.vector_type(scalar, 4));
            converted = self.op(
                Opcode::CompositeConstruct,
                whole,
                &[converted, padding, padding, padding][..5 - lanes as usize],
            );
        }
        let mut operands =
            Words::from_slice(&[self.image(texel.handle, &descriptor), self.bits_of(texel.coordinates), converted]);
        self.texel_extras(texel, &descriptor, Mask::MAKE_TEXEL_AVAILABLE).append_to(&mut operands);
        self.statement(Opcode::ImageWrite, &operands)
    }

    /// For an atomic: the texel's address, and what it holds.
    pub fn texel_pointer(&mut self, texel: &Texel) -> (Id, Stored) {
        use ImageFormat::{R32f, R32i, R32ui, R64i, R64ui};
        let Some(descriptor) = self.descriptor(texel.handle) else { return (self.w.fresh(), Stored::value(Type::I32)) };
        if !matches!(self.format(descriptor.handle, descriptor.resource), R32f | R32i | R32ui | R64i | R64ui) {
            self.error("an atomic operation needs an image whose format has one component of 32 or 64 bits");
        }
        let sampled = self.sampled(descriptor.handle);
        let scalar = self.stored_type(sampled);
        let ty = self.w.pointer_type(StorageClass::Image, scalar);
        let operands = [self.descriptor_pointer(&descriptor), self.bits_of(texel.coordinates), self.w.u32(0)];
        let pointer = self.op(Opcode::ImageTexelPointer, ty, &operands);
        (self.mark_non_uniform(pointer, descriptor.is_non_uniform), sampled)
    }

    fn sample(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        let names = intrinsic.operands();
        let operand = |this: &Self, name| this.given(inst.args.get(names.iter().position(|&other| other == name)?));
        let descriptor = self.descriptor(inst.args[0])?;
        let mut extras = Extras::default();
        for (name, mask) in [("bias", Mask::BIAS), ("level", Mask::LOD), ("ddx", Mask::GRAD), ("ddy", Mask::GRAD)] {
            if let Some(index) = names.iter().position(|&other| other == name) {
                extras.add(mask, self.value(inst.args[index]));
            }
        }
        if intrinsic == Intrinsic::SampleCmpLevelZero {
            extras.add(Mask::LOD, self.splat_constant(Type::F32, 1, 0));
        }
        let is_explicit = extras.0.iter().any(|extra| extra.0 != Mask::BIAS);
        if let Some(clamp) = operand(self, "clamp").filter(|_| !extras.0.iter().any(|extra| extra.0 == Mask::LOD)) {
            self.require(Capability::MinLod);
            extras.add(Mask::MIN_LOD, self.value(clamp));
        }
        match operand(self, "offset").filter(|&offset| !self.cx.is_zero(offset)) {
            Some(offset) if self.is_literal(offset) => extras.add(Mask::CONST_OFFSET, self.signed_constant(offset)),
            Some(_) => return Some(self.error("Vulkan needs a constant offset for sampling")),
            None => {}
        }
        if !is_explicit {
            self.use_derivatives("sampling without an explicit level");
        }
        let reference = names.iter().position(|&name| name == "reference").map(|index| self.value(inst.args[index]));
        let coordinates = self.value(inst.args[2]);
        let mut operands =
            Words::from_slice(&[self.sampled_image(inst.args[0], &descriptor, inst.args[1])?, coordinates]);
        operands.extend(reference);
        extras.append_to(&mut operands);
        let (opcode, lanes) = match (reference.is_some(), is_explicit) {
            (false, false) => (Opcode::ImageSampleImplicitLod, 4),
            (false, true) => (Opcode::ImageSampleExplicitLod, 4),
            (true, false) => (Opcode::ImageSampleDrefImplicitLod, 1),
            (true, true) => (Opcode::ImageSampleDrefExplicitLod, 1),
        };
        Some(self.read(opcode, &operands, self.sampled(descriptor.handle), lanes, inst.ty))
    }

    fn gather(&mut self, inst: &Inst) -> Option<Id> {
        let (descriptor, types) = (self.descriptor(inst.args[0])?, &self.cx.types);
        let (opcode, selector) = match inst.args.get(5) {
            Some(_) if !self.cx.is_zero(inst.args[4]) => {
                return Some(self.error("Vulkan can only compare the red channel in a gather"));
            }
            Some(&reference) => (Opcode::ImageDrefGather, self.value(reference)),
            None => (Opcode::ImageGather, self.value(inst.args[4])),
        };
        let coordinates = self.value(inst.args[2]);
        let operands =
            Words::from_slice(&[self.sampled_image(inst.args[0], &descriptor, inst.args[1])?, coordinates, selector]);
        let gather_with = |this: &mut Self, offset: Option<(Mask, Id)>| {
            let mut operands = operands.clone();
            if let Some((mask, id)) = offset {
                operands.extend([mask.bits(), id]);
                if mask != Mask::CONST_OFFSET {
                    this.require(Capability::ImageGatherExtended);
                }
            }
            this.read(opcode, &operands, this.sampled(descriptor.handle), 4, inst.ty)
        };
        let Some(offset) = self.given(inst.args.get(3)).filter(|&offset| !self.cx.is_zero(offset)) else {
            return Some(gather_with(self, None));
        };
        let (offset_type, is_literal) = (self.type_of(offset), self.is_literal(offset));
        let id = if is_literal { self.signed_constant(offset) } else { self.value(offset) };
        let mask = match (types.is_aggregate(offset_type), is_literal) {
            (false, true) => Mask::CONST_OFFSET,
            (false, false) => Mask::OFFSET,
            (true, true) => Mask::CONST_OFFSETS,
            (true, false) if types.is_aggregate(inst.ty) => {
                return Some(
                    self.error("Vulkan needs constant offsets for a gather that has four of them and a status"),
                );
            }
            (true, false) => {
                // Each lane comes from a gather of its own.
                let lanes = [0, 1, 2, 3].map(|lane| {
                    let own_offset = self.part(id, offset_type, lane);
                    let texels = gather_with(self, Some((Mask::OFFSET, own_offset)));
                    self.part(texels, inst.ty, lane)
                });
                return Some(self.compose(inst.ty, &lanes));
            }
        };
        Some(gather_with(self, Some((mask, id))))
    }

    fn query(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        self.require(Capability::ImageQuery);
        let (descriptor, ty) = (self.descriptor(inst.args[0])?, self.ty(inst.ty));
        if intrinsic == Intrinsic::CalculateLod {
            self.use_derivatives("computing a level of detail");
            let coordinates = self.value(inst.args[2]);
            let (image, pair) =
                (self.sampled_image(inst.args[0], &descriptor, inst.args[1])?, self.vector_type(Type::F32, 2));
            let levels = self.op(Opcode::ImageQueryLod, pair, &[image, coordinates]);
            return Some(self.op(Opcode::CompositeExtract, ty, &[levels, self.cx.is_zero(inst.args[3]).into()]));
        }
        let (kind, image) = (descriptor.handle.kind, self.image(inst.args[0], &descriptor));
        let has_levels = kind.is_texture() && !kind.is_multisampled() && !descriptor.handle.is_writable();
        Some(match intrinsic {
            Intrinsic::SampleCount if kind.is_multisampled() => self.op(Opcode::ImageQuerySamples, ty, &[image]),
            Intrinsic::MipCount if has_levels => self.op(Opcode::ImageQueryLevels, ty, &[image]),
            Intrinsic::SampleCount | Intrinsic::MipCount => self.w.u32(1),
            _ if has_levels => {
                let level =
                    self.given(inst.args.get(1)).map(|level| self.bits_of(level)).unwrap_or_else(|| self.w.u32(0));
                self.op(Opcode::ImageQuerySizeLod, ty, &[image, level])
            }
            _ => self.op(Opcode::ImageQuerySize, ty, &[image]),
        })
    }

    pub fn image_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        let args = &inst.args;
        let written = match intrinsic {
            LoadTexel => {
                let texel = Texel {
                    level: self.given(args.get(2)),
                    offset: self.given(args.get(3)),
                    ..Texel::at(args[0], args[1], false)
                };
                Some(self.read_texel(&texel, inst.ty))
            }
            StoreSample => {
                Some(self.write_texel(&Texel { level: Some(args[2]), ..Texel::at(args[0], args[1], false) }, args[3]))
            }
            IsFullyMapped => {
                self.require(Capability::SparseResidency);
                Some(self.plain(Opcode::ImageSparseTexelsResident, inst.ty, args))
            }
            ResourceSize if self.cx.types.as_handle(self.type_of(args[0]))?.kind.dimensions() == 0 => return None,
            ResourceSize | MipCount | SampleCount | CalculateLod => self.query(intrinsic, inst),
            Gather | GatherCmp => self.gather(inst),
            _ if (Sample..=SampleCmpGrad).contains(&intrinsic) => self.sample(intrinsic, inst),
            _ => return None,
        };
        Some(written.unwrap_or_else(|| self.w.fresh()))
    }
}

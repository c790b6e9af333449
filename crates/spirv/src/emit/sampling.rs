//! Sampling, gathering and measuring images, and the way from each intrinsic on an image to its instruction.

use hlslc_ir::{Inst, Intrinsic, Type};
use spirv::{Capability, ImageOperands as Mask, Op as Opcode};

use super::Emitter;
use super::texels::{Extras, Texel};
use super::writer::{Id, Words};

impl Emitter<'_> {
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
            _ if intrinsic.is_sample() => self.sample(intrinsic, inst),
            _ => return None,
        };
        Some(written.unwrap_or_else(|| self.w.fresh()))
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
}

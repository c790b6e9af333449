//! Reading and writing single texels, and what all image instructions share.

use hlslc_ir::{ResourceKind, Stage, Type, Value};
use smallvec::SmallVec;
use spirv::{Capability, ImageFormat, ImageOperands as Mask, Op as Opcode, Scope, StorageClass};

use super::Emitter;
use super::resources::Descriptor;
use super::types::Stored;
use super::writer::{Id, Words};

/// The operands that pick one texel.
pub struct Texel {
    pub handle: Value,
    pub coordinates: Value,
    /// The sample, in a multisampled image.
    pub level: Option<Value>,
    pub offset: Option<Value>,
    pub is_partial: bool,
}

impl Texel {
    pub fn at(handle: Value, coordinates: Value, is_partial: bool) -> Texel {
        Texel { handle, coordinates, level: None, offset: None, is_partial }
    }
}

/// An instruction's optional operands, in any order.
#[derive(Default)]
pub struct Extras(pub SmallVec<[(Mask, Option<Id>); 4]>);

impl Extras {
    pub fn add(&mut self, mask: Mask, id: Id) {
        self.0.push((mask, Some(id)));
    }

    pub fn append_to(mut self, operands: &mut Words) {
        hlslc_ir::sort_by_key(&mut self.0, |(mask, _)| mask.bits());
        operands.extend(self.0.iter().map(|(mask, _)| mask.bits()).reduce(|all, mask| all | mask));
        operands.extend(self.0.iter().filter_map(|&(_, id)| id));
    }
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
    /// An operand that the source gave.
    pub fn given(&self, operand: Option<&Value>) -> Option<Value> {
        operand.copied().filter(|&operand| !self.cx.is_undef(operand))
    }

    /// Writes a read, and turns the lanes that it gives into `result`: a texel, or a tuple of one and a status.
    pub fn read(&mut self, opcode: Opcode, operands: &[u32], sampled: Stored, lanes: u32, result: Type) -> Id {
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

    /// The operands of the `ResourcePointer` that `pointer` is, if it points to a texel.
    pub fn texel_address(&self, pointer: Value) -> Option<Texel> {
        let (handle, ty) = self.func.pointee_resource(self.cx, pointer)?;
        let has_texels = ty.kind.dimensions() > 0 && ty.kind != ResourceKind::SubpassInput;
        let root = self.func.root(pointer);
        has_texels.then(|| Texel::at(handle, self.func[root].args[1], pointer != root))
    }

    pub fn read_texel(&mut self, texel: &Texel, result: Type) -> Id {
        let Some(descriptor) = self.descriptor(texel.handle) else { return self.w.fresh() };
        let (handle, image) = (descriptor.handle, self.image(texel.handle, &descriptor));
        let mut extras = self.texel_extras(texel, &descriptor, Mask::MAKE_TEXEL_VISIBLE);
        let mut coordinates = if handle.kind.is_subpass() {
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
            if handle.is_writable() || handle.kind.is_subpass() { Opcode::ImageRead } else { Opcode::ImageFetch };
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
}

//! Buffers: the types of their blocks, their elements, lengths and counters.

use hlslc_ir::{Field, HandleFlags, Inst, Intrinsic, ResourceKind, Type, Value};
use spirv::{Capability, Decoration, Op as Opcode, Scope, StorageClass};

use super::Emitter;
use super::places::Place;
use super::reflection::object_name;
use super::resources::{Descriptor, Source, View};
use super::retyping::Root;
use super::types::{Stored, element_stride, has_storage};
use super::writer::{Id, text};

pub fn is_buffer(kind: ResourceKind) -> bool {
    use ResourceKind::*;
    matches!(kind, RawBuffer | StructuredBuffer | CBuffer | TBuffer)
}

impl Emitter<'_> {
    pub fn storage_class(&self) -> StorageClass {
        if self.options.version() >= 4 { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    fn mark_storage_block(&mut self, id: Id) {
        self.w.decorate(id, if self.options.version() >= 4 { Decoration::Block } else { Decoration::BufferBlock }, &[]);
    }

    pub fn counter_type(&mut self) -> Id {
        let int = self.w.int_type(32, true);
        let (id, is_new) = self.w.distinct_type(Opcode::TypeStruct, &[int], 1);
        if is_new {
            self.w.name(id, "type.ACSBuffer.counter");
            self.w.names.push(Opcode::MemberName, &[&[id, 0], &text("counter")]);
            self.w.decorate_member(id, 0, Decoration::Offset, &[0]);
            self.mark_storage_block(id);
        }
        id
    }

    /// A constant buffer's struct, or another buffer's element.
    fn contents(&self, source: Source, view: View) -> Stored {
        let (handle, resource, _) = self.describe(source);
        let is_special = resource.is_some_and(|it| it.vulkan.push_constant || it.vulkan.shader_record.is_some());
        let rules = if is_special { self.options.layout.storage_rules() } else { self.options.layout.rules(handle) };
        let as_bits = matches!(source, Source::Declared(id, _) if self.retyped.as_bits.contains(&Root::Resource(id)));
        match handle.kind {
            ResourceKind::RawBuffer => {
                Stored::in_buffer(&Field::unnamed(if view == View::Wide { Type::I64 } else { Type::I32 }), rules)
            }
            _ => Stored { as_bits, ..Stored::in_buffer(&handle.element, rules) },
        }
    }

    pub fn block_type(&mut self, source: Source, view: View) -> (StorageClass, Id) {
        let (cx, (handle, resource, _), stored) = (self.cx, self.describe(source), self.contents(source, view));
        let vulkan = resource.map(|resource| &resource.vulkan);
        let (class, prefix, capability) = match handle.kind {
            _ if vulkan.is_some_and(|it| it.push_constant) => {
                (StorageClass::PushConstant, "PushConstant", Capability::StoragePushConstant16)
            }
            _ if vulkan.is_some_and(|it| it.shader_record.is_some()) => {
                (StorageClass::ShaderRecordBufferKHR, "ShaderRecordBufferKHR", Capability::StorageBuffer16BitAccess)
            }
            ResourceKind::CBuffer => {
                (StorageClass::Uniform, "ConstantBuffer", Capability::UniformAndStorageBuffer16BitAccess)
            }
            _ => (self.storage_class(), object_name(handle), Capability::StorageBuffer16BitAccess),
        };
        if self.has_16bit_scalars(stored.ty) {
            self.require(capability);
        }
        let is_struct = handle.kind.holds_constants();
        let name = match resource {
            Some(resource)
                if is_struct && !handle.flags.contains(HandleFlags::VIEW) && class != StorageClass::PushConstant =>
            {
                format!("type.{}", resource.name)
            }
            _ if handle.kind == ResourceKind::RawBuffer => format!("type.{prefix}"),
            _ => format!("type.{prefix}.{}", self.type_name(&handle.element)),
        };
        let key = (stored, name);
        if let Some(&known) = self.descriptors.blocks.get(&key) {
            return (class, known);
        }
        let (id, member_count) = match cx.types.as_struct(stored.ty).filter(|_| is_struct) {
            Some(record) => (
                self.struct_type(record, stored, &key.1),
                record.fields.iter().filter(|it| has_storage(cx, it)).count(),
            ),
            None => {
                let mut member = self.stored_type(stored);
                if !is_struct {
                    let element = Field { ty: stored.ty, ..handle.element.clone() };
                    member = self.array_type(member, 0, stored.rules.map(|rules| element_stride(cx, &element, rules)));
                }
                let id = self.w.new_struct(&[member], &key.1);
                self.place_member(id, 0, 0, stored);
                (id, 1)
            }
        };
        if handle.kind == ResourceKind::CBuffer {
            self.w.decorate(id, Decoration::Block, &[]);
        } else {
            self.mark_storage_block(id);
            for member in (0..member_count as u32).filter(|_| !handle.is_writable()) {
                self.w.decorate_member(id, member, Decoration::NonWritable, &[]);
            }
        }
        self.descriptors.blocks.insert(key, id);
        (class, id)
    }

    fn place_in(descriptor: &Descriptor, stored: Stored) -> Place {
        let mut place = Place::new(descriptor.variable, stored);
        (place.is_non_uniform, place.is_coherent) = (descriptor.is_non_uniform, descriptor.is_coherent);
        place.indices.extend(descriptor.index);
        place
    }

    /// What a `ResourcePointer` or a `BasePointer` with these operands points to.
    pub fn buffer_element(&mut self, operands: &[Value], accessed: Type) -> Place {
        let kind = self.cx.types.as_handle(self.type_of(operands[0])).map(|handle| handle.kind);
        let view =
            if kind == Some(ResourceKind::RawBuffer) && accessed == Type::I64 { View::Wide } else { View::Usual };
        let Some(descriptor) = self.view(operands[0], view).filter(|it| is_buffer(it.handle.kind)) else {
            return self.nowhere("this resource has no elements to point to", accessed);
        };
        let mut place = Self::place_in(&descriptor, self.contents(descriptor.source, view));
        let is_constant = kind.is_some_and(ResourceKind::holds_constants);
        if !is_constant || self.cx.types.as_struct(place.stored.ty).is_none() {
            place.indices.push(self.w.u32(0));
        }
        if !is_constant {
            let index = operands.get(1).map(|&index| self.bits_of(index));
            place.indices.push(index.unwrap_or_else(|| self.w.u32(0)));
        }
        place
    }

    pub fn buffer_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        Some(match intrinsic {
            Intrinsic::UpdateCounter => self.update_counter(inst.args[0], inst.args[1]),
            Intrinsic::ResourceSize => self.buffer_length(inst.args[0]),
            Intrinsic::LoadWithStatus => self.error("Vulkan cannot tell whether a buffer's memory is resident"),
            Intrinsic::PhysicalLoad => {
                let place = self.device_address(inst, inst.ty);
                self.load_from(&place)
            }
            Intrinsic::PhysicalStore => {
                let (place, value) = (self.device_address(inst, self.type_of(inst.args[2])), self.value(inst.args[2]));
                self.store_to(&place, value)
            }
            _ => return None,
        })
    }

    fn buffer_length(&mut self, handle: Value) -> Id {
        let Some(descriptor) = self.descriptor(handle) else { return self.w.fresh() };
        let (ty, pointer) = (self.ty(Type::I32), self.descriptor_pointer(&descriptor));
        let length = self.op(Opcode::ArrayLength, ty, &[pointer, 0]);
        if descriptor.handle.kind != ResourceKind::RawBuffer {
            return length;
        }
        let word_size = self.w.u32(4);
        self.op(Opcode::IMul, ty, &[length, word_size])
    }

    fn update_counter(&mut self, handle: Value, step: Value) -> Id {
        let Some(descriptor) = self.view(handle, View::Counter) else { return self.w.fresh() };
        let mut place = Self::place_in(&descriptor, Stored { is_signed: true, ..Stored::value(Type::I32) });
        let (zero, int, uint) = (self.w.u32(0), self.w.int_type(32, true), self.ty(Type::I32));
        place.indices.push(zero);
        let amount = self.cx.as_u32(step).unwrap_or(1);
        let operands =
            [self.chain(&place), self.scope(Scope::Device), zero, self.w.constant(Opcode::Constant, int, &[amount])];
        let before = self.op(Opcode::AtomicIAdd, int, &operands);
        if amount == 1 {
            self.op(Opcode::Bitcast, uint, &[before])
        } else {
            self.op(Opcode::IAdd, uint, &[before, operands[3]])
        }
    }
}

//! The variables behind handles: their types, bindings and decorations.

use hlslc_ir::{
    Coherence, Component, Field, HandleFlags, HandleType, InstFlags, Op, Resource, ResourceId, ResourceKind, Type,
    TypeData, Value,
};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op as Opcode, Scope, StorageClass};

use super::memory::Place;
use super::retyping::Root;
use super::types::{Stored, element_stride, has_storage};
use super::writer::{Id, text};
use super::{Emitter, Variable};
use crate::Binding;
use crate::bindings::handle_type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// With the element, where arrays are flattened.
    Declared(ResourceId, Option<u32>),
    Heap(Type, Coherence),
}

/// What a variable lets a shader see of its resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    Usual,
    /// A raw buffer as 64-bit words.
    Wide,
    Counter,
}

#[derive(Default)]
pub struct Declared {
    /// With the type of one descriptor.
    variables: FxHashMap<(Source, View), (Variable, Id)>,
    blocks: FxHashMap<(Stored, String), Id>,
    counter_heap: Option<(Variable, Id)>,
}

impl Declared {
    pub fn has(&self, resource: ResourceId) -> bool {
        self.variables.contains_key(&(Source::Declared(resource, None), View::Usual))
    }
}

/// One descriptor: a variable, or an element of one.
pub struct Descriptor<'a> {
    pub variable: Variable,
    pub index: Option<Id>,
    pub ty: Id,
    pub handle: &'a HandleType,
    pub resource: Option<&'a Resource>,
    pub is_non_uniform: bool,
    pub is_coherent: bool,
    source: Source,
}

fn is_buffer(kind: ResourceKind) -> bool {
    use ResourceKind::*;
    matches!(kind, RawBuffer | StructuredBuffer | CBuffer | TBuffer)
}

impl<'a> Emitter<'a> {
    pub fn descriptor(&mut self, handle: Value) -> Option<Descriptor<'a>> {
        self.view(handle, View::Usual)
    }

    /// `None` after an error.
    fn view(&mut self, value: Value, view: View) -> Option<Descriptor<'a>> {
        let (cx, inst) = (self.cx, self.func.inst(value));
        let (source, index) = match inst.map(|inst| (inst.op, inst.ty, &inst.args[..])) {
            Some((Op::HeapHandle(coherence), ty, &[index])) => (Source::Heap(ty, coherence), Some(index)),
            Some((Op::Handle(id), _, &[index])) => {
                match cx.types[cx.resources[id].ty] {
                    TypeData::Array(_, 1..) if self.options.flatten_resource_arrays => {
                        if !index.is_const() {
                            self.error("this array of resources is flattened, and too long for an index that is not a constant");
                        }
                        (Source::Declared(id, cx.as_u32(index)), None)
                    }
                    ref ty => (Source::Declared(id, None), matches!(ty, TypeData::Array(..)).then_some(index)),
                }
            }
            _ => {
                self.error("this resource does not lead back to one global");
                return None;
            }
        };
        let (variable, ty) = self.resource_variable(source, view);
        self.body.needs.variables.insert(variable);
        let (handle, resource, coherence) = self.describe(source);
        let varies = index.is_some_and(|index| !index.is_const());
        let is_non_uniform = varies && inst?.flags.contains(InstFlags::NON_UNIFORM);
        if is_non_uniform {
            self.require(Capability::ShaderNonUniform);
            self.require(non_uniform_capability(handle));
        }
        let (index, is_coherent) = (index.map(|index| self.bits_of(index)), coherence != Coherence::Group);
        Some(Descriptor { variable, index, ty, handle, resource, is_non_uniform, is_coherent, source })
    }

    fn describe(&self, source: Source) -> (&'a HandleType, Option<&'a Resource>, Coherence) {
        let cx = self.cx;
        match source {
            Source::Declared(id, _) => {
                (handle_type(cx, &cx.resources[id]), Some(&cx.resources[id]), cx.resources[id].coherence)
            }
            Source::Heap(ty, coherence) => (cx.types.as_handle(ty).expect("a heap gives handles"), None, coherence),
        }
    }

    /// Declares a resource that nothing may use.
    pub fn preserve(&mut self, id: ResourceId) -> Variable {
        self.resource_variable(Source::Declared(id, None), View::Usual).0
    }

    fn resource_variable(&mut self, source: Source, view: View) -> (Variable, Id) {
        let is_counter_heap = view == View::Counter && matches!(source, Source::Heap(..));
        let known = if is_counter_heap {
            self.descriptors.counter_heap
        } else {
            self.descriptors.variables.get(&(source, view)).copied()
        };
        known.unwrap_or_else(|| {
            let declared = self.declare_resource(source, view);
            self.descriptors.variables.insert((source, view), declared);
            self.descriptors.counter_heap = self.descriptors.counter_heap.or(is_counter_heap.then_some(declared));
            declared
        })
    }

    fn declare_resource(&mut self, source: Source, view: View) -> (Variable, Id) {
        let (handle, resource, coherence) = self.describe(source);
        let (class, ty) = match handle.kind {
            _ if view == View::Counter => (self.storage_class(), self.counter_type()),
            kind if is_buffer(kind) => self.block_type(source, view),
            _ => (StorageClass::UniformConstant, self.opaque_type(handle, resource)),
        };
        let (mut name, binding, length) = self.identify(source, view);
        if length == Some(0) {
            self.require(Capability::RuntimeDescriptorArray);
        }
        if view == View::Counter {
            name.insert_str(0, "counter.var.");
        }
        let whole = length.map_or(ty, |length| self.w.array_type(ty, length, None));
        let id = self.w.variable(class, whole, None, &name);
        if !matches!(class, StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR) {
            self.w.decorate(id, Decoration::DescriptorSet, &[binding.set]);
            self.w.decorate(id, Decoration::Binding, &[binding.number]);
        }
        if let Some(index) = resource.and_then(|resource| resource.vulkan.input_attachment) {
            self.w.decorate(id, Decoration::InputAttachmentIndex, &[index]);
        }
        self.inline_decorations(id, resource.map_or(&[], |resource| &resource.vulkan.decorations));
        let is_shared = coherence != Coherence::Group || handle.flags.contains(HandleFlags::RASTERIZER_ORDERED);
        if is_shared && handle.is_writable() && !self.has_memory_model {
            self.w.decorate(id, Decoration::Coherent, &[]);
        }
        if self.options.reflect && resource.is_some() {
            self.reflect(id, source, view);
        }
        (Variable { id, class }, ty)
    }

    /// The name, the binding and, for an array, the length.
    fn identify(&self, source: Source, view: View) -> (String, Binding, Option<u32>) {
        let (bindings, is_counter) = (self.input.bindings, view == View::Counter);
        let Source::Declared(id, element) = source else {
            let (name, binding) = match self.describe(source).0.kind {
                ResourceKind::Sampler => ("SamplerDescriptorHeap", bindings.sampler_heap),
                _ => {
                    ("ResourceDescriptorHeap", if is_counter { bindings.counter_heap } else { bindings.resource_heap })
                }
            };
            return (name.into(), binding, Some(0));
        };
        let (resource, types) = (&self.cx.resources[id], &self.cx.types);
        let (mut name, binding) =
            (resource.name.to_string(), if is_counter { bindings.counters[id] } else { bindings.resources[id] });
        let Some(element) = element else {
            return (name, binding, types.is_aggregate(resource.ty).then(|| types.flat_length(resource.ty)));
        };
        let mut ty = resource.ty;
        while let TypeData::Array(inner, length) = types[ty] {
            name += &format!("[{}]", element / types.flat_length(inner).max(1) % length.max(1));
            ty = inner;
        }
        (name, Binding { number: binding.number.wrapping_add(element), ..binding }, None)
    }

    fn storage_class(&self) -> StorageClass {
        if self.options.version() >= 4 { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    fn mark_storage_block(&mut self, id: Id) {
        self.w.decorate(id, if self.options.version() >= 4 { Decoration::Block } else { Decoration::BufferBlock }, &[]);
    }

    fn counter_type(&mut self) -> Id {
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

    fn block_type(&mut self, source: Source, view: View) -> (StorageClass, Id) {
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
        let is_struct = matches!(handle.kind, ResourceKind::CBuffer | ResourceKind::TBuffer);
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
                    member =
                        self.w.array_type(member, 0, stored.rules.map(|rules| element_stride(cx, &element, rules)));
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

    /// As DXC spells it in the names of blocks.
    fn type_name(&self, field: &Field) -> String {
        let types = &self.cx.types;
        let part = |ty| self.type_name(&Field { ty, ..field.clone() });
        match types[field.ty] {
            TypeData::Struct(ref record) => record.name.to_string(),
            TypeData::Vector(scalar, lanes) => format!("v{lanes}{}", part(scalar)),
            TypeData::Matrix { row, rows } => format!("mat{rows}{}", part(row)),
            TypeData::Array(element, _) => part(element),
            _ => scalar_name(field.ty, field.component).into(),
        }
    }

    fn reflect(&mut self, id: Id, source: Source, view: View) {
        if view == View::Counter {
            self.require_extension("SPV_GOOGLE_hlsl_functionality1", 4);
            let (buffer, _) = self.resource_variable(source, View::Usual);
            return self.w.decorations.push(Opcode::DecorateId, &[&[buffer.id, Decoration::CounterBuffer as u32, id]]);
        }
        let (handle, types) = (self.describe(source).0, &self.cx.types);
        let (mut name, Field { ty, component, .. }) = (object_name(handle).to_lowercase(), &handle.element);
        if handle.kind == ResourceKind::Sampler {
            return;
        } else if handle.kind.is_texture() || handle.kind == ResourceKind::TypedBuffer {
            let prefix = if handle.flags.contains(HandleFlags::RASTERIZER_ORDERED) {
                "rasterizerordered"
            } else if handle.is_writable() {
                "rw"
            } else {
                ""
            };
            name = format!("{prefix}{:?}", handle.kind).to_lowercase().replace("typed", "");
        }
        let scalar = scalar_name(types.scalar(*ty), *component);
        let argument = match types[*ty] {
            _ if matches!(handle.kind, ResourceKind::CBuffer | ResourceKind::TBuffer)
                && !handle.flags.contains(HandleFlags::VIEW) =>
            {
                name = format!("{:?}", handle.kind).to_lowercase();
                None
            }
            TypeData::Void => None,
            TypeData::Vector(_, lanes) => Some(format!("{scalar}{lanes}")),
            TypeData::Matrix { row, rows } => Some(format!("{scalar}{rows}x{}", types.lanes(row))),
            _ => Some(self.type_name(&handle.element)),
        };
        if let Some(argument) = argument {
            let samples = if handle.kind.is_multisampled() && handle.detail > 0 {
                format!(",{}", handle.detail)
            } else {
                String::new()
            };
            name += &format!(":<{argument}{samples}>");
        }
        self.require_extension("SPV_GOOGLE_user_type", super::features::NEVER);
        self.decorate_string(id, Decoration::UserTypeGOOGLE, &name);
    }

    pub fn decorate_string(&mut self, id: Id, decoration: Decoration, string: &str) {
        self.require_extension("SPV_GOOGLE_hlsl_functionality1", 4);
        self.w.decorations.push(Opcode::DecorateString, &[&[id, decoration as u32], &text(string)]);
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
        let is_constant = matches!(kind, Some(ResourceKind::CBuffer | ResourceKind::TBuffer));
        if !is_constant || self.cx.types.as_struct(place.stored.ty).is_none() {
            place.indices.push(self.w.u32(0));
        }
        if !is_constant {
            let index = operands.get(1).map(|&index| self.bits_of(index));
            place.indices.push(index.unwrap_or_else(|| self.w.u32(0)));
        }
        place
    }

    /// The address of one descriptor.
    pub fn descriptor_pointer(&mut self, descriptor: &Descriptor) -> Id {
        let Some(index) = descriptor.index else { return descriptor.variable.id };
        let ty = self.w.pointer_type(descriptor.variable.class, descriptor.ty);
        let pointer = self.op(Opcode::AccessChain, ty, &[descriptor.variable.id, index]);
        self.mark_non_uniform(pointer, descriptor.is_non_uniform)
    }

    pub fn mark_non_uniform(&mut self, id: Id, is_non_uniform: bool) -> Id {
        if is_non_uniform {
            self.w.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// An image, a sampler or an acceleration structure.
    pub fn load_descriptor(&mut self, handle: Value, descriptor: &Descriptor) -> Id {
        self.available(handle).unwrap_or_else(|| {
            let pointer = self.descriptor_pointer(descriptor);
            let loaded = self.op(Opcode::Load, descriptor.ty, &[pointer]);
            self.mark_non_uniform(loaded, descriptor.is_non_uniform);
            self.remember(handle, loaded)
        })
    }

    /// What inline SPIR-V sees of a resource: a buffer's address, or any other descriptor itself.
    pub fn opaque_value(&mut self, handle: Value) -> Id {
        match self.descriptor(handle) {
            Some(buffer) if is_buffer(buffer.handle.kind) => self.descriptor_pointer(&buffer),
            Some(descriptor) => self.load_descriptor(handle, &descriptor),
            None => 0,
        }
    }

    pub fn buffer_length(&mut self, handle: Value) -> Id {
        let Some(descriptor) = self.descriptor(handle) else { return self.w.fresh() };
        let (ty, pointer) = (self.ty(Type::I32), self.descriptor_pointer(&descriptor));
        let length = self.op(Opcode::ArrayLength, ty, &[pointer, 0]);
        if descriptor.handle.kind != ResourceKind::RawBuffer {
            return length;
        }
        let word_size = self.w.u32(4);
        self.op(Opcode::IMul, ty, &[length, word_size])
    }

    pub fn update_counter(&mut self, handle: Value, step: Value) -> Id {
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

fn non_uniform_capability(handle: &HandleType) -> Capability {
    match (handle.kind, handle.is_writable()) {
        (ResourceKind::CBuffer, _) => Capability::UniformBufferArrayNonUniformIndexing,
        (kind, _) if is_buffer(kind) => Capability::StorageBufferArrayNonUniformIndexing,
        (ResourceKind::TypedBuffer, false) => Capability::UniformTexelBufferArrayNonUniformIndexing,
        (ResourceKind::TypedBuffer, true) => Capability::StorageTexelBufferArrayNonUniformIndexing,
        (ResourceKind::SubpassInput | ResourceKind::SubpassInputMS, _) => {
            Capability::InputAttachmentArrayNonUniformIndexing
        }
        (ResourceKind::AccelerationStructure, _) => Capability::ShaderNonUniform,
        (_, false) => Capability::SampledImageArrayNonUniformIndexing,
        (_, true) => Capability::StorageImageArrayNonUniformIndexing,
    }
}

/// HLSL's name for a kind of resource that has no texels.
fn object_name(handle: &HandleType) -> &'static str {
    let has = |flag| handle.flags.contains(flag);
    match handle.kind {
        ResourceKind::RawBuffer if has(HandleFlags::RASTERIZER_ORDERED) => "RasterizerOrderedByteAddressBuffer",
        ResourceKind::RawBuffer if handle.is_writable() => "RWByteAddressBuffer",
        ResourceKind::RawBuffer => "ByteAddressBuffer",
        ResourceKind::CBuffer => "ConstantBuffer",
        ResourceKind::TBuffer => "TextureBuffer",
        ResourceKind::AccelerationStructure => "RaytracingAccelerationStructure",
        ResourceKind::SubpassInput => "SubpassInput",
        ResourceKind::SubpassInputMS => "SubpassInputMS",
        _ if has(HandleFlags::APPEND) => "AppendStructuredBuffer",
        _ if has(HandleFlags::CONSUME) => "ConsumeStructuredBuffer",
        _ if has(HandleFlags::RASTERIZER_ORDERED) => "RasterizerOrderedStructuredBuffer",
        _ if handle.is_writable() => "RWStructuredBuffer",
        _ => "StructuredBuffer",
    }
}

fn scalar_name(scalar: Type, component: Component) -> &'static str {
    match (scalar, component == Component::Signed) {
        (Type::BOOL, _) => "bool",
        (Type::F16, _) => "half",
        (Type::F32, _) => "float",
        (Type::F64, _) => "double",
        (Type::I16, true) => "short",
        (Type::I16, false) => "ushort",
        (Type::I64, true) => "int64",
        (Type::I64, false) => "uint64",
        (_, true) => "int",
        (_, false) => "uint",
    }
}

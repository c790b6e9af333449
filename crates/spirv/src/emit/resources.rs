//! The variables behind handles: their types, bindings and decorations.

use hlslc_ir::{
    Coherence, HandleFlags, HandleType, InstFlags, Op, Resource, ResourceId, ResourceKind, Type, TypeData, Value,
};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::buffers::is_buffer;
use super::types::Stored;
use super::writer::Id;
use super::{Emitter, Variable};
use crate::Binding;
use crate::bindings::handle_type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// With the element, where arrays are flattened.
    Declared(ResourceId, Option<u32>),
    Heap(Type, Coherence),
}

/// What a variable lets a shader see of its resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum View {
    Usual,
    /// A raw buffer as 64-bit words.
    Wide,
    Counter,
}

#[derive(Default)]
pub struct Declared {
    /// With the type of one descriptor.
    variables: FxHashMap<(Source, View), (Variable, Id)>,
    pub blocks: FxHashMap<(Stored, String), Id>,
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
    pub source: Source,
}

impl<'a> Emitter<'a> {
    pub fn descriptor(&mut self, handle: Value) -> Option<Descriptor<'a>> {
        self.view(handle, View::Usual)
    }

    /// `None` after an error.
    pub fn view(&mut self, value: Value, view: View) -> Option<Descriptor<'a>> {
        let (cx, inst) = (self.cx, self.func.inst(value));
        let (source, index) = match inst.map(|inst| (inst.op, inst.ty, &inst.args[..])) {
            Some((Op::HeapHandle(coherence), ty, &[index])) => (Source::Heap(ty, coherence), Some(index)),
            Some((Op::Handle(id), _, &[index])) => {
                match cx.types[cx.resources[id].ty] {
                    TypeData::Array(_, 1..) if self.options.flatten_resource_arrays => {
                        if cx.as_u32(index).is_none() {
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
        let (index, is_coherent) = (index.map(|index| self.bits_of(index)), is_coherent(handle, coherence));
        Some(Descriptor { variable, index, ty, handle, resource, is_non_uniform, is_coherent, source })
    }

    pub fn describe(&self, source: Source) -> (&'a HandleType, Option<&'a Resource>, Coherence) {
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

    pub fn resource_variable(&mut self, source: Source, view: View) -> (Variable, Id) {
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
        if is_coherent(handle, coherence) && handle.is_writable() && !self.has_memory_model {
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

fn is_coherent(handle: &HandleType, declared: Coherence) -> bool {
    declared != Coherence::Group || handle.flags.contains(HandleFlags::RASTERIZER_ORDERED)
}

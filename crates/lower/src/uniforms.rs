//! Resources and constant buffers: declaring them, and finding a uniform variable in them.

use hlslc_ir::{
    self as ir, Coherence, Const, Context, HandleFlags, HandleType, Intrinsic, Op, Resource, ResourceId, ResourceKind,
    ShaderRecord, StructType, TypeData, Value, VulkanBinding,
};
use hlslc_sema::attributes::{AttributeKind, Attributes};
use hlslc_sema::tree::{Modifiers, Register, Uniform, Variable, VariableId};
use hlslc_sema::types::{Qualified, Shape, Type};
use hlslc_source::Loc;

use crate::body::Body;
use crate::body::place::Place;
use crate::{Binding, Unit, types};

/// The most resources in an array of structs. Each is made singly.
const STRUCT_RESOURCE_LIMIT: u64 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct UniformHome {
    /// The buffer that holds the variable's numbers, and their member of it unless they are the whole buffer.
    data: Option<(ResourceId, Option<u32>)>,
    /// The first of the variable's resources, depth first.
    first_resource: ResourceId,
}

/// A constant buffer whose members are still being declared.
struct OpenBuffer {
    id: ResourceId,
    kind: ResourceKind,
    fields: Vec<ir::Field>,
}

impl Unit<'_, '_> {
    pub(crate) fn declare_uniforms(&mut self, cx: &mut Context) {
        let mut globals = None;
        for uniform in &self.program.uniforms {
            match uniform {
                Uniform::Variable(variable) => self.declare_uniform(cx, *variable, &mut globals),
                Uniform::Block(block) => {
                    let mut resource =
                        Resource::new(self.text(block.name.symbol).into(), block.name.loc, ir::Type::VOID);
                    place_resource(&mut resource, block.register, block.attributes);
                    resource.vulkan.decorations = self.inline_spirv.decorations(block.attributes);
                    let kind = if block.is_texture { ResourceKind::TBuffer } else { ResourceKind::CBuffer };
                    let mut buffer = Some(OpenBuffer { id: cx.resources.push(resource), kind, fields: Vec::new() });
                    for &member in &block.members {
                        self.declare_uniform(cx, member, &mut buffer);
                    }
                    if let Some(OpenBuffer { id, .. }) = buffer {
                        cx.resources[id].vulkan.inner_resources = cx.resources.len() as u32 - id.as_u32() - 1;
                    }
                    self.close_buffer(cx, buffer);
                }
            }
        }
        self.close_buffer(cx, globals);
    }

    fn close_buffer(&mut self, cx: &mut Context, buffer: Option<OpenBuffer>) {
        let Some(OpenBuffer { id, kind, mut fields }) = buffer else { return };
        if !cx.target.is_spirv() {
            ir::layout::separate_min_precision(cx, &mut fields);
        }
        let contents =
            cx.types.intern(TypeData::Struct(Box::new(StructType { name: cx.resources[id].name.clone(), fields })));
        cx.resources[id].ty = buffer_type(cx, kind, HandleFlags::empty(), contents);
    }

    fn declare_uniform(&mut self, cx: &mut Context, id: VariableId, buffer: &mut Option<OpenBuffer>) {
        let Variable { name, ty, decorations, .. } = self.program.variables[id];
        let (text, attributes) = (self.text(name.symbol), decorations.attributes);
        if let Some(constant_id) = attributes.int(AttributeKind::VkConstantId) {
            return self.declare_specialization(cx, id, constant_id);
        }
        let mut resource = Resource::new(text.into(), name.loc, ir::Type::VOID);
        place_resource(&mut resource, decorations.register, attributes);
        let is_own_buffer = resource.vulkan.push_constant || resource.vulkan.shader_record.is_some();
        resource.vulkan.decorations = self.inline_spirv.decorations(attributes);
        let data = match self.data_type(cx, ty.ty) {
            Some(contents) if is_own_buffer => {
                let ty = buffer_type(cx, ResourceKind::CBuffer, HandleFlags::VIEW, contents);
                Some((cx.resources.push(Resource { ty, ..resource.clone() }), None))
            }
            Some(data) => {
                let buffer = buffer.get_or_insert_with(|| {
                    let id = cx.resources.push(Resource::new("$Globals".into(), name.loc, ir::Type::VOID));
                    OpenBuffer { id, kind: ResourceKind::CBuffer, fields: Vec::new() }
                });
                let offset = attributes.int(AttributeKind::VkOffset).or(decorations.offset);
                let decorations = resource.vulkan.decorations.clone();
                buffer.fields.push(ir::Field { ty: data, offset, decorations, ..self.field(cx, text, ty) });
                Some((buffer.id, Some(buffer.fields.len() as u32 - 1)))
            }
            None => None,
        };
        self.bindings[id] = Binding::Uniform(self.uniform_homes.len() as u32);
        self.uniform_homes.push(UniformHome { data, first_resource: cx.resources.next_key() });
        if self.program.contents(ty.ty).objects > 0 {
            let mut registers: Vec<Register> =
                decorations.register.iter().chain(decorations.other_registers).copied().collect();
            let first = cx.resources.len();
            self.declare_resources(cx, resource, ty, &mut Vec::new(), &mut registers);
            cx.resources.values_mut().skip(first + 1).for_each(|member| member.vulkan.follows_previous = true);
        }
    }

    fn declare_specialization(&mut self, cx: &mut Context, id: VariableId, constant_id: u32) {
        let variable = &self.program.variables[id];
        let default = variable.initializer.and_then(|value| self.program.evaluate(value));
        let Some(default) = default.filter(|_| variable.ty.ty.shape() == Some(Shape::Scalar)) else {
            return self
                .diagnostics
                .error(variable.name.loc, "a specialisation constant must be a scalar with a constant initialiser");
        };
        let ty = self.ir_type(cx, variable.ty.ty);
        let (default, name) = (types::constant(cx, ty, &default), self.text(variable.name.symbol).into());
        self.bindings[id] = Binding::Value(cx.intern(Const::Specialization { ty, id: constant_id, default, name }));
    }

    /// One resource for each object in the type. `lengths` are those of the arrays around it.
    fn declare_resources(
        &mut self,
        cx: &mut Context,
        mut resource: Resource,
        ty: Qualified,
        lengths: &mut Vec<u32>,
        registers: &mut [Register],
    ) {
        match ty.ty {
            _ if self.program.contents(ty.ty).objects == 0 => {}
            Type::Array(_) if self.is_split(cx, ty.ty) => {
                let element = Qualified { ty: self.program.without_arrays(ty.ty), ..ty };
                for index in 0..self.program.contents(ty.ty).objects / self.program.contents(element.ty).objects {
                    let name = format!("{}[{index}]", resource.name).into();
                    self.declare_resources(cx, Resource { name, ..resource.clone() }, element, lengths, registers);
                }
            }
            Type::Array(array) => {
                let array = self.program.array(array);
                lengths.push(array.length);
                self.declare_resources(cx, resource, Qualified { ty: array.element, ..ty }, lengths, registers);
                lengths.pop();
            }
            Type::Record(record) => {
                for field in self.slots(record) {
                    let separator = if field.is_base { "" } else { "." };
                    let name = format!("{}{separator}{}", resource.name, self.text(field.name.symbol)).into();
                    self.declare_resources(cx, Resource { name, ..resource.clone() }, field.ty, lengths, registers);
                }
            }
            _ => {
                let handle = self.ir_type(cx, ty.ty);
                resource.ty = lengths.iter().rev().fold(handle, |element, &length| cx.types.array(element, length));
                resource.coherence = coherence(ty.modifiers);
                let Some(class) = cx.types.as_handle(handle).map(HandleType::class) else {
                    return self
                        .diagnostics
                        .error(resource.loc, format!("a uniform cannot hold `{}`", self.program.describe(ty.ty)));
                };
                // The members of a struct take the registers of their class in turn.
                if resource.name.contains('.') && !cx.target.is_spirv() {
                    let own = registers
                        .iter_mut()
                        .find(|register| register.slot.is_some_and(|(letter, _)| letter == class.register_letter()));
                    resource.space = own.as_ref().map_or(resource.space, |register| register.space);
                    let next = own.and_then(|register| register.slot.as_mut());
                    resource.register = next.map(|(_, next)| {
                        std::mem::replace(next, next.saturating_add(cx.types.flat_length(resource.ty)))
                    });
                }
                cx.resources.push(resource);
            }
        }
    }

    /// Whether each struct in an array has resources of its own, as in Vulkan, where Direct3D has arrays of them.
    fn is_split(&self, cx: &Context, array: Type) -> bool {
        cx.target.is_spirv()
            && matches!(self.program.without_arrays(array), Type::Record(_))
            && self.program.contents(array).objects <= STRUCT_RESOURCE_LIMIT
    }

    /// The type without its objects, if anything is left.
    fn data_type(&mut self, cx: &mut Context, ty: Type) -> Option<ir::Type> {
        let contents = self.program.contents(ty);
        match ty {
            _ if contents.objects == 0 => Some(self.ir_type(cx, ty)),
            _ if contents.numbers == 0 => None,
            Type::Array(array) => {
                let array = self.program.array(array);
                self.data_type(cx, array.element).map(|element| cx.types.array(element, array.length))
            }
            Type::Record(record) => {
                let fields = self.slots(record).filter_map(|field| {
                    Some(ir::Field { ty: self.data_type(cx, field.ty.ty)?, ..self.member(cx, field) })
                });
                let fields = fields.collect();
                Some(self.struct_type(cx, record, fields))
            }
            _ => None,
        }
    }
}

fn buffer_type(cx: &mut Context, kind: ResourceKind, flags: HandleFlags, contents: ir::Type) -> ir::Type {
    cx.types.intern(TypeData::Handle(Box::new(HandleType {
        kind,
        flags,
        element: ir::Field::unnamed(contents),
        detail: 0,
    })))
}

pub(crate) fn coherence(modifiers: Modifiers) -> Coherence {
    match modifiers & Modifiers::COHERENCE {
        Modifiers::REORDER_COHERENT => Coherence::Reorder,
        none if none.is_empty() => Coherence::Group,
        _ => Coherence::Global,
    }
}

fn place_resource(resource: &mut Resource, register: Option<Register>, attributes: Attributes) {
    resource.register = register.and_then(|register| Some(register.slot?.1));
    resource.space = register.and_then(|register| register.space);
    let shader_record =
        [(AttributeKind::VkShaderRecordExt, ShaderRecord::Khr), (AttributeKind::VkShaderRecordNv, ShaderRecord::Nv)];
    resource.vulkan = VulkanBinding {
        binding: attributes.int(AttributeKind::VkBinding),
        set: attributes.get(AttributeKind::VkBinding).and_then(|binding| binding.int(1)),
        counter_binding: attributes.int(AttributeKind::VkCounterBinding),
        input_attachment: attributes.int(AttributeKind::VkInputAttachmentIndex),
        image_format: attributes.get(AttributeKind::VkImageFormat).map(|format| format.text().into()),
        decorations: Vec::new(),
        register_letter: register.and_then(|register| Some(register.slot?.0)),
        follows_previous: false,
        inner_resources: 0,
        combined_image_sampler: attributes.has(AttributeKind::VkCombinedImageSampler),
        push_constant: attributes.has(AttributeKind::VkPushConstant),
        shader_record: shader_record.into_iter().find(|&(kind, _)| attributes.has(kind)).map(|(_, record)| record),
    };
}

impl Body<'_, '_, '_> {
    pub(crate) fn uniform(&mut self, home: u32, ty: Type, loc: Loc) -> Place {
        let UniformHome { data, first_resource } = self.unit.uniform_homes[home as usize];
        let address = data.map(|(buffer, member)| {
            let (handle_type, first) = (self.b.cx.resources[buffer].ty, self.b.cx.u32(0));
            let handle = self.b.emit(Op::Handle(buffer), handle_type, &[first]);
            let contents = self.b.cx.types.as_handle(handle_type).map_or(ir::Type::VOID, |handle| handle.element.ty);
            let base = self.base_pointer(handle);
            member.map_or(base, |member| self.element(contents, base, member))
        });
        let objects = self.unit.program.contents(ty).objects;
        let is_open = matches!(ty, Type::Array(array) if self.unit.program.array(array).length == 0);
        match address {
            Some(address) if objects == 0 => Place::memory(address, ty),
            _ if (objects > STRUCT_RESOURCE_LIMIT || is_open)
                && matches!(self.unit.program.without_arrays(ty), Type::Record(_)) =>
            {
                let message =
                    format!("arrays of structs with more than {STRUCT_RESOURCE_LIMIT} resources are not supported");
                Place::value(self.fail(loc, message, ty), ty)
            }
            _ => Place::value(self.with_resources(ty, address, &mut first_resource.as_u32(), 0), ty),
        }
    }

    pub(crate) fn base_pointer(&mut self, handle: Value) -> Value {
        let pointer = self.b.cx.types.pointer(ir::AddressSpace::Resource);
        self.b.intrinsic(Intrinsic::BasePointer, pointer, &[handle])
    }

    /// A value made of the numbers at `data` and the resources from `next` on, at `position` in the arrays around it.
    fn with_resources(&mut self, ty: Type, data: Option<Value>, next: &mut u32, position: u32) -> Value {
        let (program, lowered) = (self.unit.program, self.ir_type(ty));
        let container = self.unit.data_type(self.b.cx, ty).zip(data);
        let parts: ir::Args = match (ty, container) {
            (_, Some((_, data))) if program.contents(ty).objects == 0 => return self.b.load(lowered, data),
            _ if program.contents(ty).objects == 0 => return self.b.cx.undef(lowered),
            (Type::Record(record), _) => {
                let mut members = 0..;
                let part = |field: &hlslc_sema::tree::Field| {
                    let container = container.filter(|_| self.unit.data_type(self.b.cx, field.ty.ty).is_some());
                    let data =
                        container.and_then(|(container, data)| Some(self.element(container, data, members.next()?)));
                    self.with_resources(field.ty.ty, data, next, position)
                };
                program.records[record].fields.iter().filter(|field| field.slot_type().is_some()).map(part).collect()
            }
            (Type::Array(array), _) if matches!(program.without_arrays(ty), Type::Record(_)) => {
                let (array, first, is_split) = (program.array(array), *next, self.unit.is_split(self.b.cx, ty));
                let part = |index| {
                    if !is_split {
                        *next = first;
                    }
                    let data = container.map(|(container, data)| self.element(container, data, index));
                    self.with_resources(
                        array.element,
                        data,
                        next,
                        if is_split { 0 } else { position * array.length + index },
                    )
                };
                (0..array.length).map(part).collect()
            }
            _ => {
                let index = self.b.cx.u32(position.saturating_mul(self.b.cx.types.flat_length(lowered)));
                *next += 1;
                return self.b.emit(Op::Handle(ResourceId::from_u32(*next - 1)), lowered, &[index]);
            }
        };
        self.b.construct(lowered, &parts)
    }
}

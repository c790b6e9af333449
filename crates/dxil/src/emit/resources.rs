//! The metadata of resources.

use hlslc_bitcode::dxil::tags::resource as tag;
use hlslc_bitcode::{CastOp, ConstantKind, MdId, Value};
use hlslc_ir::{Coherence, HandleFlags, HandleType, ResourceClass, ResourceKind, Type};

use super::Emitter;
use crate::bindings::{Binding, element_size, texel_component};

impl Emitter<'_> {
    /// One list for each class.
    pub(super) fn resources(&mut self) -> Option<MdId> {
        let mut classes: [Vec<MdId>; 4] = Default::default();
        for (binding, &ty) in self.program.bindings.list.iter().zip(&self.program.symbol_types) {
            classes[binding.class as usize].extend(self.resource(binding, ty));
        }
        let lists = classes.map(|class| self.list(class));
        lists.iter().any(Option::is_some).then(|| self.module.md_node(lists))
    }

    fn resource(&mut self, binding: &Binding, symbol_type: Type) -> Option<MdId> {
        let (cx, resource) = (self.cx, &self.cx.resources[binding.resource]);
        let handle = cx.types.as_handle(binding.ty)?;
        let (symbol, extras) = (self.symbol(binding, symbol_type), self.extras(binding, handle));
        let is_named = self.annotations.is_some() || self.program.is_library() || !self.program.options.strip_names;
        let (m, name) = (&mut self.module, if is_named { &resource.name } else { "" });
        let mut fields = vec![m.md_i32(binding.id), m.md_value(symbol), m.md_string(name)];
        fields.extend([binding.space, binding.lower, binding.count].map(|number| m.md_i32(number)));
        match binding.class {
            ResourceClass::Srv => fields.extend([m.md_i32(handle.kind as u32), m.md_i32(handle.detail)]),
            ResourceClass::Uav => {
                let is_ordered = handle.flags.contains(HandleFlags::RASTERIZER_ORDERED);
                fields.push(m.md_i32(handle.kind as u32));
                fields.extend(
                    [resource.coherence == Coherence::Global, binding.has_counter, is_ordered].map(|it| m.md_i1(it)),
                );
            }
            ResourceClass::CBuffer => fields.push(m.md_i32(element_size(cx, handle))),
            ResourceClass::Sampler => fields.push(m.md_i32(handle.flags.contains(HandleFlags::COMPARISON).into())),
        }
        Some(m.md_node(fields.into_iter().map(Some).chain([extras])))
    }

    /// Outside a library only its type matters.
    fn symbol(&mut self, binding: &Binding, symbol_type: Type) -> Value {
        if let Some(mut annotations) = self.annotations.take() {
            let annotated =
                self.annotated_type(&mut annotations, binding, symbol_type).unwrap_or_else(|| self.ty(symbol_type));
            self.annotations = Some(annotations);
            let pointer = self.module.pointer_type(annotated, 0);
            return self.module.undef(pointer);
        }
        let ty = self.pointer_to(symbol_type, 0);
        match binding.symbol.map(|global| self.global(global)) {
            Some(global) if self.module[global].ty == ty => Value::Global(global),
            Some(global) => self.module.constant(ty, ConstantKind::Cast(CastOp::Bitcast, Value::Global(global))),
            None => self.module.undef(ty),
        }
    }

    fn extras(&mut self, binding: &Binding, handle: &HandleType) -> Option<MdId> {
        let (cx, validator) = (self.cx, self.program.options.validator.0);
        let own = match handle.kind {
            ResourceKind::CBuffer | ResourceKind::Sampler | ResourceKind::RawBuffer => None,
            ResourceKind::StructuredBuffer => Some((tag::STRIDE, element_size(cx, handle))),
            ResourceKind::AccelerationStructure => Some((tag::COMPONENT, crate::component::ComponentType::I32 as u32)),
            kind if kind.is_feedback() => Some((tag::FEEDBACK_KIND, handle.detail)),
            _ => Some((tag::COMPONENT, texel_component(cx, handle) as u32)),
        };
        let numbers = own.into_iter().chain((binding.has_atomic64 && validator >= 6).then_some((tag::ATOMIC64, 1)));
        let mut extras: Vec<_> = numbers.map(|(tag, number)| (tag, self.module.md_i32(number))).collect();
        if cx.resources[binding.resource].coherence == Coherence::Reorder && validator >= 9 {
            extras.push((tag::REORDER_COHERENT, self.module.md_i1(true)));
        }
        self.tagged(extras)
    }
}

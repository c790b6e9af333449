//! Making handles, in the three ways that shader models and libraries have.

use hlslc_ir::{
    AddressSpace, Builder, Field, Global, HandleType, InstFlags, Op, ResourceId, ResourceKind, Stage, Type, TypeData,
    Value,
};

use super::{Handle, Lowering};
use crate::bindings::annotation;
use crate::build::Build;
use crate::ops::{DxOp, handle_type, named_struct};
use crate::symbols::symbol_type;

impl Lowering<'_, '_> {
    pub(super) fn handle_type<'cx>(&self, b: &'cx Builder, handle: Value) -> Option<&'cx HandleType> {
        let known = self.backend.handles[self.function].get(&handle);
        b.cx.types.as_handle(known.map_or(b.type_of(handle), |handle| handle.ty))
    }

    pub(super) fn create_handle(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        let (op, ty, index) = (inst.op, inst.ty, inst.args[0]);
        let is_non_uniform = inst.flags.contains(InstFlags::NON_UNIFORM) && !index.is_const();
        let handle_type = b.cx.types.as_handle(ty)?;
        if handle_type.kind.is_subpass() {
            self.error(b, "subpass inputs exist only in Vulkan");
        }
        let index = if b.cx.is_undef(index) { b.u32(0) } else { index };
        let (handle, resource) = match op {
            Op::Handle(resource) if !index.is_const() => {
                (self.bound(b, resource, index, is_non_uniform)?, Some(resource))
            }
            Op::Handle(resource) => {
                let known = self.fixed_handles.get(&(resource, index)).copied();
                let make = |pass: &mut Self, b: &mut Builder| pass.bound(b, resource, index, false).unwrap_or(value);
                let handle = known.unwrap_or_else(|| self.in_entry_block(b, make));
                self.fixed_handles.insert((resource, index), handle);
                (handle, Some(resource))
            }
            Op::HeapHandle(coherence) => {
                let handle_type = b.cx.types.as_handle(ty)?;
                let (words, kind) =
                    (annotation(b.cx, handle_type, coherence, self.counted.contains(&value)), handle_type.kind);
                let operands = [index, b.cx.bool(kind == ResourceKind::Sampler), b.cx.bool(is_non_uniform)];
                let handle = self.call(b, DxOp::CreateHandleFromHeap, Type::VOID, &operands);
                (self.annotate(b, handle, words), None)
            }
            _ => return None,
        };
        self.backend.handles[self.function].insert(handle, Handle { ty, resource });
        Some(handle)
    }

    fn bound(&mut self, b: &mut Builder, resource: ResourceId, index: Value, is_non_uniform: bool) -> Option<Value> {
        let binding = self.backend.bindings[resource].clone();
        if let Some(index) = b.cx.as_u32(index).filter(|&index| index >= binding.count) {
            let (name, count) = (&b.cx.resources[resource].name, binding.count);
            self.error(b, format!("index {} is out of bounds: `{name}` has {count} elements", index as i32));
        }
        let handle = if b.cx.target.stage == Stage::Library {
            self.load_symbol(b, resource, index, is_non_uniform)
        } else {
            let (lower, class) = (b.u32(binding.lower), b.i8(binding.class as u32));
            let (register, is_non_uniform) = (b.scale_and_add(index, 1, lower), b.cx.bool(is_non_uniform));
            if b.cx.target.model.0 < 6 {
                let id = b.u32(binding.id);
                self.call(b, DxOp::CreateHandle, Type::VOID, &[class, id, register, is_non_uniform])
            } else {
                let members = [lower, b.u32(binding.upper()), b.u32(binding.space), class];
                let range = struct_constant(b, "dx.types.ResBind", &members);
                self.call(b, DxOp::CreateHandleFromBinding, Type::VOID, &[range, register, is_non_uniform])
            }
        };
        let coherence = b.cx.resources[resource].coherence;
        let words = annotation(b.cx, b.cx.types.as_handle(binding.ty)?, coherence, binding.has_counter);
        Some(self.annotate(b, handle, words))
    }

    fn annotate(&mut self, b: &mut Builder, handle: Value, words: [u32; 2]) -> Value {
        if b.cx.target.model.0 < 6 {
            return handle;
        }
        let words = words.map(|word| b.u32(word));
        let properties = struct_constant(b, "dx.types.ResourceProperties", &words);
        self.call(b, DxOp::AnnotateHandle, Type::VOID, &[handle, properties])
    }

    /// A library's resource is an external global: of its own struct, or from shader model 6.6 of a handle.
    fn load_symbol(&mut self, b: &mut Builder, resource: ResourceId, index: Value, is_non_uniform: bool) -> Value {
        let binding = &mut self.backend.bindings[resource];
        let symbol = binding.symbol.unwrap_or_else(|| {
            let (declared, handle) = (b.cx.resources[resource].clone(), handle_type(b.cx));
            let ty = match b.cx.target.model.0 {
                ..6 => symbol_type(b.cx, &mut self.backend.abi, binding),
                _ if declared.ty == binding.ty => handle,
                _ => b.cx.types.array(handle, b.cx.types.flat_length(declared.ty)),
            };
            let field = Field { name: declared.name, ..Field::unnamed(ty) };
            b.cx.globals.push(Global { is_constant: true, ..Global::new(field, declared.loc, AddressSpace::Private) })
        });
        binding.symbol = Some(symbol);
        let (mut ty, mut pointer) = (b.cx.globals[symbol].field.ty, b.cx.global_address(symbol));
        if let TypeData::Array(element, _) = b.cx.types[ty] {
            (ty, pointer) = (element, b.append(Op::Element(ty), Type::PTR, &[pointer, index]));
            b.func[pointer].flags.set(InstFlags::NON_UNIFORM, is_non_uniform);
        }
        let loaded = b.append(Op::Load, ty, &[pointer]);
        self.call(b, DxOp::CreateHandleForLib, ty, &[loaded])
    }
}

fn struct_constant(b: &mut Builder, name: &str, members: &[Value]) -> Value {
    let types: Vec<Type> = members.iter().map(|&member| b.type_of(member)).collect();
    let ty = named_struct(b.cx, name, &types);
    b.cx.composite(ty, members)
}

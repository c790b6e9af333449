//! Taking a pointer apart.

use smallvec::SmallVec;

use crate::{AddressSpace, Context, Function, HandleType, Intrinsic, Op, Type, Value};

/// One [`Op::Element`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Step {
    pub container: Type,
    pub index: Value,
}

impl Step {
    /// The type of the part that it leads to.
    pub fn part_type(self, cx: &Context) -> Type {
        cx.types.part(self.container, cx.as_u32(self.index).unwrap_or(0))
    }
}

/// A variable, a parameter or a resource's element, and the path into it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Address {
    pub root: Value,
    /// Outermost first.
    pub path: SmallVec<[Step; 4]>,
}

impl Function {
    pub fn address(&self, pointer: Value) -> Address {
        let mut address = Address { root: self.resolve(pointer), path: SmallVec::new() };
        while let Some(inst) = self.inst(address.root)
            && let Op::Element(container) = inst.op
        {
            address.path.push(Step { container, index: self.resolve(inst.args[1]) });
            address.root = self.resolve(inst.args[0]);
        }
        address.path.reverse();
        address
    }

    pub fn root(&self, pointer: Value) -> Value {
        let mut root = self.resolve(pointer);
        while let Some(inst) = self.inst(root)
            && let Op::Element(_) = inst.op
        {
            root = self.resolve(inst.args[0]);
        }
        root
    }

    /// The type of the variable or the element of a resource, or the part of either, that `pointer` points to.
    pub fn pointee_type(&self, cx: &Context, pointer: Value) -> Option<Type> {
        let Some(inst) = self.inst(pointer) else { return Some(cx.globals[cx.as_global(pointer)?].field.ty) };
        match inst.op {
            Op::Alloca(ty) => Some(ty),
            Op::Param(index) => Some(self.params[index as usize].field.ty),
            Op::Element(container) => Some(Step { container, index: inst.args[1] }.part_type(cx)),
            _ => self.pointee_resource(cx, pointer).map(|(_, handle)| handle.element.ty),
        }
    }

    /// The handle, and its type, of the resource that `pointer` points into.
    pub fn pointee_resource<'cx>(&self, cx: &'cx Context, pointer: Value) -> Option<(Value, &'cx HandleType)> {
        let root = self.inst(self.root(pointer))?;
        let Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer) = root.op else { return None };
        let handle = self.resolve(root.args[0]);
        Some((handle, cx.types.as_handle(self.type_of(cx, handle))?))
    }

    /// Whether what `pointer` points to is the same for the whole invocation.
    pub fn is_read_only(&self, cx: &Context, pointer: Value) -> bool {
        match cx.as_global(self.root(pointer)) {
            Some(global) => cx.globals[global].is_constant || cx.globals[global].space == AddressSpace::Input,
            None => self.pointee_resource(cx, pointer).is_some_and(|(_, handle)| !handle.is_writable()),
        }
    }
}

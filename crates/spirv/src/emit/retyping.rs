//! Finds the variables whose scalars need another type than usual.

use hlslc_ir::{AtomicOp, Const, Context, FuncId, Function, GlobalId, Intrinsic, Op, ResourceId, Value, spirv_form};

use super::Input;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Global(GlobalId),
    Resource(ResourceId),
    Local(FuncId, Value),
}

#[derive(Default)]
pub struct Retyped {
    /// They hold floats, which some atomic treats as integers.
    pub as_bits: Vec<Root>,
    /// They hold signed integers, and inline SPIR-V is given their address.
    pub signed: Vec<Root>,
}

impl Retyped {
    pub fn find(input: Input) -> Self {
        let (cx, mut found) = (&input.module.cx, Self::default());
        for (function, func, inst) in input.instructions() {
            let root = |pointer| root(cx, function, func, pointer);
            match inst.op {
                Op::Atomic(AtomicOp::Exchange) => {}
                Op::Atomic(_) | Op::CompareExchange
                    if func.pointee_type(cx, inst.args[0]).is_some_and(|ty| cx.types.is_float(ty)) =>
                {
                    found.as_bits.push(root(inst.args[0]));
                }
                Op::Intrinsic(Intrinsic::SpirvInstruction)
                    if let Some(Const::String(forms)) = cx.constant(inst.args[2]) =>
                {
                    let signed =
                        forms.bytes().skip(1).zip(&inst.args[3..]).filter(|&(form, _)| form == spirv_form::SIGNED);
                    let pointers =
                        signed.map(|(_, &operand)| operand).filter(|&it| cx.types.is_pointer(func.type_of(cx, it)));
                    found.signed.extend(pointers.map(root));
                }
                _ => {}
            }
        }
        found.as_bits.dedup();
        found.signed.dedup();
        found
    }
}

fn root(cx: &Context, function: FuncId, func: &Function, pointer: Value) -> Root {
    let handle = func.pointee_resource(cx, pointer).and_then(|(handle, _)| func.inst(handle));
    match (cx.as_global(func.root(pointer)), handle.map(|handle| handle.op)) {
        (Some(global), _) => Root::Global(global),
        (_, Some(Op::Handle(resource))) => Root::Resource(resource),
        _ => Root::Local(function, func.root(pointer)),
    }
}

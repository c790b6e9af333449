//! Clang gives every sampler the default mode, and the validator wants a comparison sampler declared as one.

use hlslc_ir::Intrinsic::{GatherCmp, SampleCmp, SampleCmpGrad};
use hlslc_ir::{Context, HandleFlags, Module, Op, Type, TypeData};
use rustc_hash::FxHashSet;

/// Makes a comparison sampler of each one that a comparison uses. Handles must lead straight to their resources.
pub fn infer_sampler_modes(module: &mut Module) {
    let mut compared = FxHashSet::default();
    for func in module.functions.values() {
        let compares =
            |op| matches!(op, Op::Intrinsic(read) if read == GatherCmp || (SampleCmp..=SampleCmpGrad).contains(&read));
        let comparisons = func.placed_insts().map(|value| &func[value]).filter(|inst| compares(inst.op));
        compared.extend(comparisons.filter_map(|inst| func.inst(inst.args[1])).map(|sampler| sampler.op));
    }
    let cx = &mut module.cx;
    for inst in module.functions.values_mut().flat_map(|func| &mut func.insts) {
        if let Op::Handle(resource) = inst.op
            && compared.contains(&inst.op)
        {
            inst.ty = for_comparison(cx, inst.ty);
            cx.resources[resource].ty = for_comparison(cx, cx.resources[resource].ty);
        }
    }
}

fn for_comparison(cx: &mut Context, ty: Type) -> Type {
    let mut data = cx.types[ty].clone();
    match &mut data {
        TypeData::Array(element, _) => *element = for_comparison(cx, *element),
        TypeData::Handle(sampler) => sampler.flags |= HandleFlags::COMPARISON,
        _ => {}
    }
    cx.types.intern(data)
}

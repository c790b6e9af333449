//! Statics, seen across the whole module.
//!
//! Stores to group-shared memory that nothing reads stay in DXIL. DXC keeps them there, and so the resources that they
//! depend on, which decides the registers of later ones.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{
    AddressSpace, Builder, Context, EntryPoint, FuncId, Function, Global, GlobalId, Module, Op, Stage, Value,
};

use super::contains_handle;

#[derive(Clone, Copy, Default)]
struct Usage {
    is_read: bool,
    is_written: bool,
    /// By a library's export, whose callers see what it leaves there.
    is_shared: bool,
}

/// Any use but a load counts as a write, and any but a store as a read.
fn usage(module: &Module) -> SecondaryMap<GlobalId, Usage> {
    let (cx, mut usage) = (&module.cx, SecondaryMap::<GlobalId, Usage>::new());
    let mut is_entry = SecondaryMap::<FuncId, bool>::new();
    module.entry_points.iter().flat_map(EntryPoint::functions).for_each(|function| is_entry[function] = true);
    for (id, func) in &module.functions {
        let is_export = cx.target.stage == Stage::Library && !is_entry[id];
        for inst in func.placed_insts().map(|value| &func[value]) {
            for &arg in &inst.args {
                let Some(global) = cx.as_global(func.root(arg)) else { continue };
                let usage = &mut usage[global];
                usage.is_shared |= is_export;
                usage.is_read |= !matches!(inst.op, Op::Element(_) | Op::Store);
                usage.is_written |= !matches!(inst.op, Op::Element(_) | Op::Load);
            }
        }
    }
    usage
}

/// Makes each static that is never written a constant, and each other a local of the entry points that use it.
/// For SPIR-V, group-shared memory that is never read becomes a local too, and so dies. Needs all calls inlined.
pub(crate) fn localize_statics(module: &mut Module) {
    let is_spirv = module.cx.target.is_spirv();
    let may_die = |global: &Global| is_spirv && global.space == AddressSpace::GroupShared;
    let is_static = |global: &Global| global.space == AddressSpace::Private && !global.is_constant;
    if !module.cx.globals.values().any(|global| is_static(global) || may_die(global)) {
        return;
    }
    let usage = usage(module);
    let mut is_local = SecondaryMap::<GlobalId, bool>::new();
    for (id, global) in module.cx.globals.iter_mut().filter(|(_, global)| global.space == AddressSpace::Private) {
        global.is_constant |= !usage[id].is_written && global.initializer.is_some();
        // A handle cannot lie in memory, so each function works it out for itself.
        is_local[id] =
            !global.is_constant && (!usage[id].is_shared || contains_handle(&module.cx.types, global.field.ty));
    }
    for (id, _) in module.cx.globals.iter().filter(|(_, global)| may_die(global)) {
        is_local[id] = !usage[id].is_read && !usage[id].is_shared;
    }
    if !is_local.values().any(|&is_local| is_local) {
        return;
    }
    for func in module.functions.values_mut() {
        localize(&mut module.cx, func, &is_local);
    }
}

fn localize(cx: &mut Context, func: &mut Function, is_local: &SecondaryMap<GlobalId, bool>) {
    let placed: Vec<Value> = func.placed_insts().collect();
    let mut entry = std::mem::take(&mut func[Function::ENTRY].insts);
    let mut b = Builder::new(cx, func, Function::ENTRY);
    let mut locals = SecondaryMap::<GlobalId, Option<Value>>::new();
    for value in placed {
        for position in 0..b.func[value].args.len() {
            let Some(global) = b.cx.as_global(b.func[value].args[position]).filter(|&id| is_local[id]) else {
                continue;
            };
            b.func[value].args[position] = *locals[global].get_or_insert_with(|| {
                b.loc = b.cx.globals[global].loc;
                let local = b.alloca(b.cx.globals[global].field.ty);
                if let Some(initializer) = b.cx.globals[global].initializer {
                    b.store(local, initializer);
                }
                local
            });
        }
    }
    func[Function::ENTRY].insts.append(&mut entry);
}

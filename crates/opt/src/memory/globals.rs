//! Statics and group-shared variables, seen across the whole module.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{AddressSpace, Builder, Context, FuncId, Function, GlobalId, Module, Op, Stage, Value};

#[derive(Clone, Copy, Default)]
struct Usage {
    is_read: bool,
    is_written: bool,
    /// By a library's export, whose callers see what it leaves there.
    is_shared: bool,
}

/// Uses other than loads and stores count as both.
fn usage(module: &Module) -> SecondaryMap<GlobalId, Usage> {
    let (cx, mut usage) = (&module.cx, SecondaryMap::<GlobalId, Usage>::new());
    let mut is_entry = SecondaryMap::<FuncId, bool>::new();
    for entry in &module.entry_points {
        is_entry[entry.function] = true;
        if let Some(hull) = entry.tessellation.as_ref().and_then(|tessellation| tessellation.hull.as_ref()) {
            is_entry[hull.patch_constant_function] = true;
        }
    }
    for (id, func) in &module.functions {
        let is_export = cx.target.stage == Stage::Library && !is_entry[id];
        for inst in func.placed_insts().map(|value| &func[value]) {
            for (position, &arg) in inst.args.iter().enumerate() {
                let Some(global) = cx.as_global(func.root(arg)) else { continue };
                let usage = &mut usage[global];
                usage.is_shared |= is_export;
                match (inst.op, position) {
                    (Op::Element(_), _) => {}
                    (Op::Load, _) => usage.is_read = true,
                    (Op::Store, 0) => usage.is_written = true,
                    _ => (usage.is_read, usage.is_written) = (true, true),
                }
            }
        }
    }
    usage
}

/// Makes each static that is never written a constant, and each other a local of the entry points that use it.
/// Needs all calls inlined.
pub(crate) fn localize_statics(module: &mut Module) {
    if !module.cx.globals.values().any(|global| global.space == AddressSpace::Private && !global.is_constant) {
        return;
    }
    let usage = usage(module);
    let mut is_local = SecondaryMap::<GlobalId, bool>::new();
    for (id, global) in module.cx.globals.iter_mut().filter(|(_, global)| global.space == AddressSpace::Private) {
        global.is_constant |= !usage[id].is_written && global.initializer.is_some();
        is_local[id] = !global.is_constant && !usage[id].is_shared;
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

/// Removes the stores to group-shared variables and shared statics that nothing reads. Says whether there were any.
pub(crate) fn remove_unread_globals(module: &mut Module) -> bool {
    let is_private = |cx: &Context, id| matches!(cx.globals[id].space, AddressSpace::GroupShared);
    if !module.cx.globals.keys().any(|id| is_private(&module.cx, id)) {
        return false;
    }
    let (usage, cx) = (usage(module), &module.cx);
    let is_unread = |id: GlobalId| is_private(cx, id) && usage[id].is_written && !usage[id].is_read;
    if !cx.globals.keys().any(is_unread) {
        return false;
    }
    for func in module.functions.values_mut() {
        for block in func.blocks.keys() {
            let mut insts = std::mem::take(&mut func[block].insts);
            let target = |store: Value| cx.as_global(func.root(func.operands_of::<2>(store, Op::Store)?[0]));
            insts.retain(|&value| !target(value).is_some_and(is_unread));
            func[block].insts = insts;
        }
    }
    true
}

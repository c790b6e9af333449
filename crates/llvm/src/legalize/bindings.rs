//! LLVM has no list of resources: each handle repeats its binding. This makes the list.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use hlslc_ir::{Const, Context, Function, GlobalId, Inst, LlvmSpelling, Module, Op, Resource, ResourceId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::{Draft, Memory, Raw};
use crate::{Result, error};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding {
    is_implicit: bool,
    space: u32,
    /// The register, or the rank among implicit bindings.
    number: u32,
    count: u32,
}

pub fn bind_resources(cx: &mut Context, func: &mut Function, draft: &Draft, memory: &mut Memory) -> Result<()> {
    for value in func.reverse_postorder().into_iter().flat_map(|block| func[block].insts.clone()).collect::<Vec<_>>() {
        let inst = &func[value];
        let number = |index: usize| match cx.as_u32(inst.args[index]) {
            Some(number) => Ok(number),
            None => error(inst.loc, "the space, the register and the size of a binding must be constants"),
        };
        match draft.raw.get(&value) {
            Some(&Raw::Binding { is_implicit }) => {
                let (space, rank) = if is_implicit { (1, 0) } else { (0, 1) };
                let binding = Binding { is_implicit, space: number(space)?, number: number(rank)?, count: number(2)? };
                let id = match memory.bindings.get(&(binding, inst.ty)) {
                    Some(&id) => id,
                    None => new_resource(cx, inst, binding, memory),
                };
                (func[value].op, func[value].args) = (Op::Handle(id), smallvec![inst.args[3]]);
            }
            Some(&Raw::Counter { is_implicit }) => {
                let (binding, buffer) =
                    (Binding { is_implicit, space: number(2)?, number: number(1)?, count: 1 }, inst.args[0]);
                if let Some(&Inst { op: Op::Handle(id), .. }) = func.inst(buffer) {
                    memory.counters.insert(id, binding);
                }
                if func.resolve(buffer) != value {
                    func.replace(value, buffer);
                }
            }
            _ => {}
        }
    }
    func.resolve_aliases();
    Ok(())
}

fn new_resource(cx: &mut Context, handle: &Inst, binding: Binding, memory: &mut Memory) -> ResourceId {
    let text = handle.args[4..].iter().find_map(|&arg| match cx.constant(arg) {
        Some(Const::String(text)) => Some((text.clone(), memory.string_globals.get(&arg).cloned())),
        _ => None,
    });
    let (name, name_global) = text.unwrap_or_default();
    let ty = match binding.count {
        1 => handle.ty,
        u32::MAX => cx.types.array(handle.ty, 0),
        count => cx.types.array(handle.ty, count),
    };
    let mut resource = Resource::new(name, handle.loc, ty);
    let register = (!binding.is_implicit).then_some(binding.number);
    if cx.target.is_spirv() {
        // A dot would ask the back end to give each element of an array a binding, as it does inside a struct.
        resource.name = resource.name.replace('.', "_").into();
        (resource.vulkan.set, resource.vulkan.binding) = (Some(binding.space), register);
        resource.vulkan.image_format = memory.image_formats.get(&handle.ty).map(|&format| format.into());
    } else {
        (resource.space, resource.register) = (Some(binding.space), register);
    }
    resource.spelling =
        Some(Box::new(LlvmSpelling { name_global, order: if binding.is_implicit { binding.number } else { 0 } }));
    let id = cx.resources.push(resource);
    memory.bindings.insert((binding, handle.ty), id);
    id
}

pub fn finish_resources(module: &mut Module, memory: &Memory) {
    forward_handles(module);
    if module.cx.target.is_spirv() {
        assign_vulkan_bindings(&mut module.cx, memory);
    } else {
        sort_resources(module);
    }
}

/// Clang keeps a constant buffer's handle in a global. Where every store gives it the same one, loads need not look.
fn forward_handles(module: &mut Module) {
    let cx = &module.cx;
    let mut held: FxHashMap<GlobalId, Option<Inst>> = FxHashMap::default();
    for func in module.functions.values() {
        for inst in func.placed_insts().map(|value| &func[value]).filter(|inst| inst.op != Op::Load) {
            for (position, global) in inst.args.iter().enumerate().filter_map(|(i, &arg)| Some((i, cx.as_global(arg)?)))
            {
                let stored =
                    inst.args.get(1).filter(|_| inst.op == Op::Store && position == 0).and_then(|&arg| func.inst(arg));
                let handle = stored.filter(|stored| matches!(stored.op, Op::Handle(_)) && stored.args[0].is_const());
                let known = held.entry(global).or_insert_with(|| handle.cloned());
                known.take_if(|known| handle.is_none_or(|handle| (handle.op, &handle.args) != (known.op, &known.args)));
            }
        }
    }
    for func in module.functions.values_mut() {
        let handle_in = |inst: &Inst| held.get(&cx.as_global(*inst.args.first()?)?)?.as_ref();
        for block in func.blocks.keys() {
            let mut insts = std::mem::take(&mut func[block].insts);
            insts.retain(|&value| match (func[value].op, handle_in(&func[value])) {
                (Op::Load, Some(handle)) => {
                    func[value] = Inst { loc: func[value].loc, ..handle.clone() };
                    true
                }
                (op, handle) => op != Op::Store || handle.is_none(),
            });
            func[block].insts = insts;
        }
    }
}

/// As LLVM does: each implicit binding, in order, takes the lowest free number of its set.
fn assign_vulkan_bindings(cx: &mut Context, memory: &Memory) {
    let buffers = memory.bindings.iter().map(|(&(binding, _), &id)| (binding, id, false));
    let mut all: Vec<_> = buffers.chain(memory.counters.iter().map(|(&id, &binding)| (binding, id, true))).collect();
    hlslc_ir::sort_by_key(&mut all, |&(binding, id, is_counter)| (binding.is_implicit, binding.number, id, is_counter));
    let (mut taken, mut next) = (FxHashSet::default(), FxHashMap::<u32, u32>::default());
    for (Binding { is_implicit, space, mut number, .. }, id, is_counter) in all {
        if is_implicit {
            let next = next.entry(space).or_default();
            while taken.contains(&(space, *next)) {
                *next += 1;
            }
            number = *next;
        }
        taken.insert((space, number));
        let vulkan = &mut cx.resources[id].vulkan;
        *(if is_counter { &mut vulkan.counter_binding } else { &mut vulkan.binding }) = Some(number);
    }
}

/// The DXIL back end assigns registers in the order of the list.
fn sort_resources(module: &mut Module) {
    let mut resources: Vec<(ResourceId, Resource)> = std::mem::take(&mut module.cx.resources).into_iter().collect();
    hlslc_ir::sort_by_key(&mut resources, |(_, resource)| resource.spelling.as_ref().map(|spelling| spelling.order));
    let (mut sorted, mut new_ids) = (PrimaryMap::new(), SecondaryMap::with_default(ResourceId::from_u32(0)));
    for (old, resource) in resources {
        new_ids[old] = sorted.push(resource);
    }
    module.cx.resources = sorted;
    for func in module.functions.values_mut() {
        for value in func.placed_insts().collect::<Vec<Value>>() {
            if let Op::Handle(id) = &mut func[value].op {
                *id = new_ids[*id];
            }
        }
    }
}

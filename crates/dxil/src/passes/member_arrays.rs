//! Splits the resource arrays inside structs and constant buffers, as DXC does: only the elements in use get registers.

use cranelift_entity::{EntityRef, SecondaryMap};
use hlslc_ir::{Module, Op, Resource, ResourceId};
use hlslc_source::Diagnostics;
use rustc_hash::FxHashMap;

pub fn split_member_arrays(module: &mut Module, diagnostics: &mut Diagnostics) {
    let cx = &mut module.cx;
    let mut is_split = SecondaryMap::<ResourceId, bool>::new();
    let mut end_of_block = 0;
    for (id, resource) in &cx.resources {
        let is_array = cx.types.is_aggregate(resource.ty) && cx.types.flat_length(resource.ty) != 0;
        is_split[id] = is_array && (id.index() < end_of_block || resource.name.contains('.'));
        end_of_block = end_of_block.max(id.index() + 1 + resource.vulkan.inner_resources as usize);
    }
    if !is_split.values().any(|&is_split| is_split) {
        return;
    }
    let (mut elements, zero) = (FxHashMap::default(), cx.u32(0));
    for func in module.functions.values_mut() {
        for value in func.placed_insts().collect::<Vec<_>>() {
            let inst = &mut func[value];
            let Op::Handle(array) = inst.op else { continue };
            let whole = &cx.resources[array];
            let element = match cx.as_u32(inst.args[0]) {
                Some(index) if is_split[array] && index < cx.types.flat_length(whole.ty) => Resource {
                    name: format!("{}.{index}", whole.name).into(),
                    ty: cx.types.without_arrays(whole.ty),
                    register: whole.register.map(|first| first.saturating_add(index)),
                    ..whole.clone()
                },
                _ if is_split[array] => {
                    let rule =
                        "is inside a struct or a constant buffer, so its index must be a constant within its bounds";
                    diagnostics.error(inst.loc, format!("`{}` {rule}", whole.name));
                    continue;
                }
                _ => continue,
            };
            inst.op = Op::Handle(*elements.entry((array, inst.args[0])).or_insert_with(|| cx.resources.push(element)));
            inst.args[0] = zero;
        }
    }
}

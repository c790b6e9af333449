//! The resources that the code still uses, and their registers.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use hlslc_ir::layout::Rules;
use hlslc_ir::{
    Coherence, Context, Function, GlobalId, HandleFlags, HandleType, Intrinsic, Module, Op, Resource, ResourceClass,
    ResourceId, ResourceKind, Stage, Type, Value,
};
use hlslc_source::{Diagnostic, Diagnostics};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::component::{ComponentType, component_type, in_texel};

/// The count of an unbounded array, and the space and register that a library leaves to the linker.
pub const OPEN: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Binding {
    pub resource: ResourceId,
    /// The handle type.
    pub ty: Type,
    pub kind: ResourceKind,
    pub class: ResourceClass,
    /// Its position among those of its class.
    pub id: u32,
    pub space: u32,
    pub lower: u32,
    pub count: u32,
    pub has_counter: bool,
    pub has_atomic64: bool,
    /// The global that a library loads it from.
    pub symbol: Option<GlobalId>,
}

impl Binding {
    pub fn upper(&self) -> u32 {
        if self.count == OPEN { OPEN } else { self.lower.wrapping_add(self.count - 1) }
    }
}

#[derive(Default)]
pub struct Bindings {
    /// By class, then by id.
    pub list: Vec<Binding>,
    positions: SecondaryMap<ResourceId, usize>,
}

impl std::ops::Index<ResourceId> for Bindings {
    type Output = Binding;

    fn index(&self, resource: ResourceId) -> &Binding {
        &self.list[self.positions[resource]]
    }
}

impl std::ops::IndexMut<ResourceId> for Bindings {
    fn index_mut(&mut self, resource: ResourceId) -> &mut Binding {
        &mut self.list[self.positions[resource]]
    }
}

impl Bindings {
    pub fn assign(module: &Module, options: &Options, diagnostics: &mut Diagnostics) -> Bindings {
        let cx = &module.cx;
        let (mut first_use, mut has_counter) = (SecondaryMap::<_, Option<u32>>::new(), SecondaryMap::<_, bool>::new());
        for func in module.functions.values() {
            let resource_of =
                |value: Value| if let Op::Handle(resource) = func.inst(value)?.op { Some(resource) } else { None };
            let insts = func.reverse_postorder().into_iter().flat_map(|block| func[block].insts.iter().copied());
            for (resource, position) in insts.filter_map(resource_of).zip(0..) {
                first_use[resource].get_or_insert(position);
            }
            counted_handles(func).filter_map(resource_of).for_each(|resource| has_counter[resource] = true);
        }
        let wanted = cx.resources.iter().filter(|&(id, _)| first_use[id].is_some() || options.reserve_unused_registers);
        let declared = wanted.filter_map(|(id, resource)| declare(cx, id, resource, has_counter[id]));
        let (mut list, unused): (Vec<_>, Vec<_>) = declared.partition(|binding| first_use[binding.resource].is_some());
        sort_as_dxc(cx, &mut list, &first_use);
        for class in list.chunk_by_mut(|a, b| a.class == b.class) {
            (0..).zip(class).for_each(|(id, binding)| binding.id = id);
        }
        let default_space = options.auto_binding_space.or((cx.target.stage != Stage::Library).then_some(0));
        if let Some(space) = default_space {
            assign_registers(cx, &mut list, &unused, space, diagnostics);
        }
        let mut positions = SecondaryMap::new();
        list.iter().enumerate().for_each(|(position, binding)| positions[binding.resource] = position);
        Bindings { list, positions }
    }

    /// In the order of the container's parts.
    pub fn in_runtime_order(&self) -> impl Iterator<Item = &Binding> {
        use ResourceClass::*;
        [CBuffer, Sampler, Srv, Uav].into_iter().flat_map(|class| self.of_class(class))
    }

    pub fn of_class(&self, class: ResourceClass) -> impl Iterator<Item = &Binding> {
        self.list.iter().filter(move |binding| binding.class == class)
    }
}

/// DXC makes `$Globals` before any other constant buffer, and turns texture buffers into SRVs last. A resource inside
/// a struct or a `cbuffer` comes after the free ones, and a struct's members come in the order of their first uses.
fn sort_as_dxc(cx: &Context, list: &mut [Binding], first_use: &SecondaryMap<ResourceId, Option<u32>>) {
    // The resources of one variable share a location.
    let (mut variables, mut block) = (FxHashMap::default(), None);
    for (id, resource) in &cx.resources {
        block = block
            .filter(|&block: &ResourceId| id.as_u32() - block.as_u32() <= cx.resources[block].vulkan.inner_resources);
        variables.entry(resource.loc).or_insert((block, id));
        block = block.or(Some(id));
    }
    hlslc_ir::sort_by_key(list, |binding| {
        let resource = &cx.resources[binding.resource];
        let (block, variable) = variables[&resource.loc];
        let place = match (block, resource.name.contains('.')) {
            (None, false) => None,
            (_, is_member) => Some((block, !is_member, variable, first_use[binding.resource])),
        };
        (binding.class, &*resource.name != "$Globals", binding.kind == ResourceKind::TBuffer, place)
    });
}

/// The handles whose counters a function changes, with repeats.
pub fn counted_handles(func: &Function) -> impl Iterator<Item = Value> {
    let insts = func.placed_insts().map(|value| &func[value]);
    insts.filter(|inst| inst.op == Op::Intrinsic(Intrinsic::UpdateCounter)).map(|inst| inst.args[0])
}

fn declare(cx: &Context, id: ResourceId, resource: &Resource, updates_counter: bool) -> Option<Binding> {
    let ty = cx.types.without_arrays(resource.ty);
    let handle = cx.types.as_handle(ty)?;
    // As in DXC, neither a linker nor `-auto-binding-space` moves `$Globals`.
    let has_space = resource.register.is_some() || &*resource.name == "$Globals";
    Some(Binding {
        resource: id,
        ty,
        kind: handle.kind,
        class: handle.class(),
        id: 0,
        space: resource.space.unwrap_or(if has_space { 0 } else { OPEN }),
        lower: resource.register.unwrap_or(OPEN),
        count: Some(cx.types.flat_length(resource.ty)).filter(|&count| count != 0).unwrap_or(OPEN),
        has_counter: updates_counter,
        has_atomic64: false,
        symbol: None,
    })
}

/// The ranges that are taken in one space of one class: by their first register, their last and their owner.
#[derive(Default)]
struct Space {
    taken: BTreeMap<u32, (u32, ResourceId)>,
    /// No register below this is free.
    first_free: u32,
}

impl Space {
    fn overlap(&self, lower: u32, upper: u32) -> Option<(u32, ResourceId)> {
        self.taken.range(..=upper).next_back().map(|(_, &range)| range).filter(|&(last, _)| last >= lower)
    }

    fn find(&mut self, count: u32) -> Option<u32> {
        if count == OPEN {
            return self.taken.values().map(|&(last, _)| last).max().map_or(Some(0), |last| last.checked_add(1));
        }
        while let Some((last, _)) = self.overlap(self.first_free, self.first_free) {
            self.first_free = last.checked_add(1)?;
        }
        let mut lower = self.first_free;
        while let Some((last, _)) = self.overlap(lower, lower.checked_add(count - 1)?) {
            lower = last.checked_add(1)?;
        }
        Some(lower)
    }
}

fn assign_registers(cx: &Context, list: &mut [Binding], unused: &[Binding], space: u32, diagnostics: &mut Diagnostics) {
    let mut spaces = FxHashMap::<(ResourceClass, u32), Space>::default();
    let is_placed = |binding: &&Binding| cx.resources[binding.resource].register.is_some();
    for (position, binding) in list.iter().chain(unused).enumerate().filter(|(_, binding)| is_placed(binding)) {
        let (space, resource) =
            (spaces.entry((binding.class, binding.space)).or_default(), &cx.resources[binding.resource]);
        if binding.upper() < binding.lower {
            diagnostics.error(resource.loc, format!("`{}` goes past the last register", resource.name));
        } else if let Some((_, other)) = space.overlap(binding.lower, binding.upper()).filter(|_| position < list.len())
        {
            let (other, letter) = (&cx.resources[other], binding.class.register_letter());
            let (name, lower, space) = (&resource.name, binding.lower, binding.space);
            let message = format!("`{name}` at register {letter}{lower} of space {space} overlaps `{}`", other.name);
            diagnostics.report(Diagnostic::error(resource.loc, message).label(other.loc, "declared here"));
        } else {
            let range = space.taken.entry(binding.lower).or_insert((0, binding.resource));
            range.0 = range.0.max(binding.upper());
        }
    }
    for binding in list.iter_mut().filter(|binding| cx.resources[binding.resource].register.is_none()) {
        let resource = &cx.resources[binding.resource];
        binding.space = if binding.space == OPEN { space } else { binding.space };
        let space = spaces.entry((binding.class, binding.space)).or_default();
        let Some(lower) = space.find(binding.count) else {
            let message = format!("no register is left for `{}` in space {}", resource.name, binding.space);
            let help = "an unbounded array takes the rest of its space; give it one of its own with `register(space1)`";
            diagnostics.report(Diagnostic::error(resource.loc, message).help(help));
            continue;
        };
        binding.lower = lower;
        space.taken.insert(lower, (binding.upper(), binding.resource));
    }
}

/// The scalar type of a texel.
pub fn texel_component(cx: &Context, handle: &HandleType) -> ComponentType {
    match handle.kind {
        ResourceKind::TBuffer => ComponentType::U32,
        _ => in_texel(component_type(cx.types.scalar(handle.element.ty), handle.element.component)),
    }
}

pub fn texel_lanes(cx: &Context, handle: &HandleType) -> u32 {
    let ty = handle.element.ty;
    let rows = cx.types.part_count(ty).filter(|_| cx.types.lanes(ty) == 1);
    rows.map_or(cx.types.lanes(ty), |rows| rows * cx.types.lanes(cx.types.part(ty, 0)))
}

/// A structured buffer's stride, or a constant buffer's size.
pub fn element_size(cx: &Context, handle: &HandleType) -> u32 {
    let rules = if handle.kind == ResourceKind::StructuredBuffer { Rules::Scalar } else { Rules::CBuffer };
    rules.field_layout(cx, &handle.element).size
}

pub fn has_texels(kind: ResourceKind) -> bool {
    kind.is_texture() || kind == ResourceKind::TypedBuffer
}

/// The two words that `annotateHandle` takes.
pub fn annotation(cx: &Context, handle: &HandleType, coherence: Coherence, has_counter: bool) -> [u32; 2] {
    let is_structured = handle.kind == ResourceKind::StructuredBuffer;
    let alignment = if is_structured { Rules::Scalar.field_layout(cx, &handle.element).align.ilog2() } else { 0 };
    let is_writable = handle.is_writable();
    let flags = [
        is_writable,
        handle.flags.contains(HandleFlags::RASTERIZER_ORDERED),
        is_writable && coherence == Coherence::Global,
        has_counter || handle.flags.contains(HandleFlags::COMPARISON),
        is_writable && coherence == Coherence::Reorder,
    ];
    let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(flag));
    let detail = match handle.kind {
        ResourceKind::StructuredBuffer | ResourceKind::CBuffer | ResourceKind::TBuffer => element_size(cx, handle),
        kind if kind.is_feedback() => handle.detail,
        kind if has_texels(kind) => {
            texel_component(cx, handle) as u32 | texel_lanes(cx, handle) << 8 | handle.detail << 16
        }
        _ => 0,
    };
    [handle.kind as u32 | alignment << 8 | flags << 12, detail]
}

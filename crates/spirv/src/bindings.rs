//! Descriptor sets and bindings, assigned as DXC assigns them: from every declaration, used or not.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{
    Context, HandleFlags, HandleType, Intrinsic, Module, Op, Resource, ResourceClass, ResourceId, ResourceKind,
};
use hlslc_source::{Diagnostic, Diagnostics};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Binding, Options};

#[derive(Default)]
pub struct Bindings {
    pub resources: SecondaryMap<ResourceId, Binding>,
    pub counters: SecondaryMap<ResourceId, Binding>,
    pub resource_heap: Binding,
    pub sampler_heap: Binding,
    pub counter_heap: Binding,
    /// See [`mentioned_resources`].
    pub mentioned: Vec<ResourceId>,
}

pub fn handle_type<'a>(cx: &'a Context, resource: &Resource) -> &'a HandleType {
    cx.types.as_handle(cx.types.without_arrays(resource.ty)).expect("a resource is made of handles")
}

/// The resources with a descriptor of their own that the code names, needed or not.
pub fn mentioned_resources(module: &Module, options: &Options) -> Vec<ResourceId> {
    let insts = module.functions.values().flat_map(|func| func.placed_insts().map(|value| func[value].op));
    let mut mentioned: Vec<_> = insts.filter_map(|op| if let Op::Handle(id) = op { Some(id) } else { None }).collect();
    mentioned.sort_unstable();
    mentioned.dedup();
    mentioned.retain(|&id| {
        let Resource { ty, ref vulkan, .. } = module.cx.resources[id];
        // Its type is valid only beside a capability that its uses ask for.
        let is_scene = handle_type(&module.cx, &module.cx.resources[id]).kind == ResourceKind::AccelerationStructure;
        let is_flattened = options.flatten_resource_arrays && module.cx.types.is_aggregate(ty);
        !(is_scene
            || is_flattened
            || vulkan.push_constant
            || vulkan.shader_record.is_some()
            || vulkan.combined_image_sampler)
    });
    mentioned
}

/// Something that takes a binding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Resource(ResourceId),
    Counter(ResourceId),
}

pub fn assign(module: &Module, options: &Options, diagnostics: &mut Diagnostics) -> Bindings {
    let cx = &module.cx;
    let (claims, heaps) = find_claims(module);
    let in_struct = |resource: &Resource| resource.name.contains('.');
    let counts_elements = options.flatten_resource_arrays || cx.resources.values().any(in_struct);
    let mut allocator = Allocator { cx, options, counts_elements, taken: Default::default(), full: Default::default() };
    let fixed_heaps = [options.resource_heap, options.sampler_heap, options.counter_heap];
    allocator.taken.extend(fixed_heaps.iter().flatten());

    let fixed: Vec<_> = claims.iter().map(|&claim| allocator.take_fixed(claim, diagnostics)).collect();
    let mut bindings = Bindings::default();
    for (claim, fixed) in claims.into_iter().zip(fixed) {
        match claim {
            Claim::Resource(id) => {
                let mut next = fixed.unwrap_or_else(|| allocator.take_next(claim));
                for member in allocator.members(id) {
                    bindings.resources[member] = next;
                    next.number = next.number.wrapping_add(allocator.length(member));
                }
            }
            Claim::Counter(id) => bindings.counters[id] = fixed.unwrap_or_else(|| allocator.take_next(claim)),
        }
    }
    [bindings.resource_heap, bindings.sampler_heap, bindings.counter_heap] = std::array::from_fn(|heap| {
        fixed_heaps[heap]
            .or_else(|| heaps[heap].then(|| allocator.take_free(Binding::default(), 1)))
            .unwrap_or_default()
    });
    bindings
}

/// The claims in the order that they are served, and whether the resource, sampler and counter heaps are used.
fn find_claims(module: &Module) -> (Vec<Claim>, [bool; 3]) {
    let cx = &module.cx;
    let always_counts =
        |id| handle_type(cx, &cx.resources[id]).flags.intersects(HandleFlags::APPEND | HandleFlags::CONSUME);
    let (mut claims, mut heaps, mut counted) = (Vec::new(), [false; 3], FxHashSet::default());
    let mut order: Vec<_> = cx.resources.iter().collect();
    hlslc_ir::sort_by_key(&mut order, |&(id, resource)| {
        (id.as_u32() + resource.vulkan.inner_resources, resource.vulkan.inner_resources)
    });
    for (id, resource @ Resource { vulkan, .. }) in order {
        let handle = handle_type(cx, resource);
        let is_block = matches!(handle.kind, ResourceKind::CBuffer | ResourceKind::TBuffer)
            && !handle.flags.contains(HandleFlags::VIEW);
        let is_empty_block = is_block && cx.types.part_count(handle.element.ty) == Some(0);
        if !(vulkan.push_constant || vulkan.shader_record.is_some() || vulkan.follows_previous || is_empty_block) {
            claims.push(Claim::Resource(id));
        }
        claims.extend(always_counts(id).then_some(Claim::Counter(id)));
    }
    for func in module.functions.values() {
        for inst in func.placed_insts().map(|value| &func[value]) {
            match inst.op {
                Op::HeapHandle(_) => {
                    let is_sampler = cx.types.as_handle(inst.ty).is_some_and(|ty| ty.class() == ResourceClass::Sampler);
                    heaps[usize::from(is_sampler)] = true;
                }
                Op::Intrinsic(Intrinsic::UpdateCounter) => match func.inst(inst.args[0]).map(|handle| handle.op) {
                    Some(Op::Handle(id)) if !always_counts(id) && counted.insert(id) => claims.push(Claim::Counter(id)),
                    Some(Op::HeapHandle(_)) => heaps[2] = true,
                    _ => {}
                },
                _ => {}
            }
        }
    }
    (claims, heaps)
}

struct Allocator<'a> {
    cx: &'a Context,
    options: &'a Options,
    /// An array takes a binding for each element.
    counts_elements: bool,
    taken: FxHashSet<Binding>,
    /// For each place where a search has started: the first number that may still be free.
    full: FxHashMap<Binding, u32>,
}

impl Allocator<'_> {
    /// A flattened array reserves at most this many bindings.
    const LONGEST_RUN: u32 = 1 << 16;

    fn length(&self, id: ResourceId) -> u32 {
        if self.counts_elements {
            self.cx.types.flat_length(self.cx.resources[id].ty).clamp(1, Self::LONGEST_RUN)
        } else {
            1
        }
    }

    /// The resources of one variable, from its first.
    fn members(&self, first: ResourceId) -> impl Iterator<Item = ResourceId> {
        let follows =
            |&id: &ResourceId| self.cx.resources.get(id).is_some_and(|resource| resource.vulkan.follows_previous);
        std::iter::once(first).chain((first.as_u32() + 1..).map(ResourceId::from_u32).take_while(follows))
    }

    fn count(&self, claim: Claim) -> u32 {
        match claim {
            Claim::Resource(id) => {
                self.members(id).map(|member| self.length(member)).sum::<u32>().min(Self::LONGEST_RUN)
            }
            Claim::Counter(id) => self.length(id),
        }
    }

    fn class(&self, resource: &Resource) -> ResourceClass {
        let classes = [ResourceClass::Srv, ResourceClass::Uav, ResourceClass::CBuffer, ResourceClass::Sampler];
        let written =
            classes.into_iter().find(|class| Some(class.register_letter()) == resource.vulkan.register_letter);
        written.unwrap_or(handle_type(self.cx, resource).class())
    }

    fn set(&self, resource: &Resource) -> u32 {
        let written = if resource.vulkan.binding.is_some() { resource.vulkan.set } else { resource.space };
        written.unwrap_or(self.options.default_set)
    }

    fn shift(&self, resource: &Resource) -> u32 {
        let class = match self.class(resource) {
            ResourceClass::Sampler if resource.vulkan.combined_image_sampler => ResourceClass::Srv,
            class => class,
        };
        let find = |space| self.options.shifts.iter().rfind(|shift| shift.class == class && shift.space == space);
        find(Some(self.set(resource))).or_else(|| find(None)).map_or(0, |shift| shift.amount)
    }

    fn automatic_shift(&self, resource: &Resource) -> u32 {
        if self.options.shift_all { self.shift(resource) } else { 0 }
    }

    /// The binding that the source or a flag gives.
    fn take_fixed(&mut self, claim: Claim, diagnostics: &mut Diagnostics) -> Option<Binding> {
        let (Claim::Resource(id) | Claim::Counter(id)) = claim;
        let resource = &self.cx.resources[id];
        let in_set = |number| Binding { set: self.set(resource), number };
        let binding = match (claim, self.options.globals_binding) {
            (Claim::Counter(_), _) => in_set(resource.vulkan.counter_binding?),
            (_, Some(globals)) if &*resource.name == "$Globals" => {
                return Some(Binding {
                    number: globals.number.wrapping_add(self.automatic_shift(resource)),
                    ..globals
                });
            }
            _ if !self.options.register_bindings.is_empty() => self.mapped_register(resource, diagnostics)?,
            _ => {
                let from_register = || Some(resource.register?.wrapping_add(self.shift(resource)));
                in_set(resource.vulkan.binding.or_else(from_register)?)
            }
        };
        self.taken.extend(run(binding, self.count(claim)));
        Some(binding)
    }

    fn mapped_register(&self, resource: &Resource, diagnostics: &mut Diagnostics) -> Option<Binding> {
        let wanted = (self.class(resource), resource.register, resource.space.unwrap_or(self.options.default_set));
        let rows = self.options.register_bindings.iter();
        let found = rows.rev().find(|row| (row.class, Some(row.register), row.space) == wanted);
        if found.is_none() {
            let message = format!("no `-fvk-bind-register` gives `{}` a binding", resource.name);
            let help = "with that flag every resource needs a register and a binding, and `$Globals` needs `-fvk-bind-globals`";
            diagnostics.report(Diagnostic::error(resource.loc, message).help(help));
        }
        found.map(|row| row.binding)
    }

    fn take_next(&mut self, claim: Claim) -> Binding {
        let (Claim::Resource(id) | Claim::Counter(id)) = claim;
        let resource = &self.cx.resources[id];
        let start = Binding { set: self.set(resource), number: self.automatic_shift(resource) };
        self.take_free(start, self.count(claim))
    }

    fn take_free(&mut self, start: Binding, count: u32) -> Binding {
        let first_free = self.full.entry(start).or_insert(start.number);
        while self.taken.contains(&Binding { number: *first_free, ..start }) {
            *first_free = first_free.wrapping_add(1);
        }
        let mut found = Binding { number: *first_free, ..start };
        while let Some(clash) = run(found, count).rfind(|binding| self.taken.contains(binding)) {
            found.number = clash.number.wrapping_add(1);
        }
        self.taken.extend(run(found, count));
        found
    }
}

fn run(first: Binding, count: u32) -> impl DoubleEndedIterator<Item = Binding> {
    (0..count).map(move |step| Binding { number: first.number.wrapping_add(step), ..first })
}

//! Resolving each handle, and each pointer, to its one resource or variable.
//!
//! A handle or pointer is a chain of instructions, each of which adds an index. Where chains that differ only in their
//! indices meet in a phi or select, the indices meet instead, and the chain is made anew at each use.

use hlslc_ir::{
    Args, Block, Builder, Context, Dominators, Function, Inst, InstFlags, Intrinsic, Op, Type, TypeData, Value,
};
use hlslc_source::{Diagnostic, Diagnostics, Loc};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::dead_code::remove_unused;

/// Afterwards no phi or select has a handle or pointer type, and `NonUniform` markers have become flags.
/// Folds nothing. Says whether any phi or select was replaced.
pub fn resolve_handles(cx: &mut Context, func: &mut Function, diagnostics: &mut Diagnostics) -> bool {
    let order = func.reverse_postorder();
    flag_non_uniform(cx, func, &order);
    let placed = order.iter().flat_map(|&block| func[block].insts.iter().copied());
    let merges: Vec<Value> = placed.filter(|&value| is_merge(cx, &func[value])).collect();
    let resolved = merges.is_empty()
        || match find_shapes(cx, func, &merges) {
            Ok(shapes) => {
                Resolver { b: Builder::new(cx, func, Function::ENTRY), shapes }.run(&order, &merges);
                true
            }
            Err(error) => {
                diagnostics.report(*error);
                false
            }
        };
    if resolved {
        check_uses(cx, func, diagnostics);
    }
    !merges.is_empty()
}

fn is_reference(cx: &Context, ty: Type) -> bool {
    matches!(cx.types[cx.types.without_arrays(ty)], TypeData::Handle(_) | TypeData::Pointer(_))
}

fn is_merge(cx: &Context, inst: &Inst) -> bool {
    matches!(inst.op, Op::Phi | Op::Select) && is_reference(cx, inst.ty)
}

fn merged(inst: &Inst) -> &[Value] {
    &inst.args[usize::from(inst.op == Op::Select)..]
}

/// Marks the handles whose index is computed from a marker, or that are chosen by one, and removes the markers.
fn flag_non_uniform(cx: &Context, func: &mut Function, order: &[Block]) {
    let markers: Vec<Value> =
        func.placed_insts().filter(|&v| func[v].op == Op::Intrinsic(Intrinsic::NonUniform)).collect();
    if markers.is_empty() {
        return;
    }
    let mut varies = vec![false; func.insts.len()];
    markers.iter().for_each(|marker| varies[marker.index()] = true);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &value in order.iter().flat_map(|&block| &func.blocks[block].insts) {
            let inst = &mut func.insts[value.index()];
            if varies[value.index()] || !inst.args.iter().any(|arg| !arg.is_const() && varies[arg.index()]) {
                continue;
            }
            if matches!(inst.op, Op::Handle(_) | Op::HeapHandle(_)) || is_merge(cx, inst) {
                inst.flags |= InstFlags::NON_UNIFORM;
            } else if inst.op.effects(cx) == hlslc_ir::Effects::Pure && !is_reference(cx, inst.ty) {
                (varies[value.index()], changed) = (true, true);
            }
        }
    }
    markers.into_iter().for_each(|marker| func.replace(marker, func[marker].args[0]));
    func.resolve_aliases();
}

/// One instruction of a chain.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    op: Op,
    ty: Type,
    index: Index,
}

#[derive(Clone, Copy, PartialEq)]
enum Index {
    None,
    /// A struct's member, or the only handle of a resource.
    Fixed(Value),
    Flows(Type),
}

/// A chain, less the indices that flow.
#[derive(Clone)]
struct Shape {
    /// The variable, parameter or other opaque value that the chain starts from, unless it starts by making a handle.
    root: Option<Value>,
    links: SmallVec<[Link; 4]>,
    /// The root or the first link, for messages.
    origin: Value,
    flags: InstFlags,
    /// For a merge: the phis or selects of its flowing indices.
    indices: Args,
}

/// The link that an instruction is, the value that it continues, and its index.
fn as_link(cx: &Context, func: &Function, value: Value) -> Option<(Link, Option<Value>, Option<Value>)> {
    let Inst { op, ty, ref args, .. } = *func.inst(value)?;
    let (base, index, is_fixed) = match op {
        Op::Handle(resource) => (None, Some(args[0]), !cx.types.is_aggregate(cx.resources[resource].ty)),
        Op::HeapHandle(_) => (None, Some(args[0]), false),
        Op::Element(container) => (Some(args[0]), Some(args[1]), cx.types.as_struct(container).is_some()),
        Op::Offset(_) | Op::Intrinsic(Intrinsic::ResourcePointer) => (Some(args[0]), Some(args[1]), false),
        Op::Extract if cx.types.without_arrays(func.type_of(cx, args[0])) == cx.types.without_arrays(ty) => {
            (Some(args[0]), Some(args[1]), false)
        }
        Op::Intrinsic(Intrinsic::BasePointer) => (Some(args[0]), None, false),
        _ => return None,
    };
    let (kind, flowing) = match index {
        None => (Index::None, None),
        Some(index) if is_fixed && index.is_const() => (Index::Fixed(index), None),
        Some(index) => (Index::Flows(func.type_of(cx, index)), Some(index)),
    };
    Some((Link { op, ty, index: kind }, base, flowing))
}

/// The shape of a value's chain, with its own indices. `None` if it is undefined, as far as is known.
fn trace(cx: &Context, func: &Function, shapes: &FxHashMap<Value, Shape>, value: Value) -> Option<Shape> {
    let Some((link, base, index)) = as_link(cx, func, value) else {
        if cx.is_undef(value) || cx.is_zero(value) || func.inst(value).is_some_and(|inst| is_merge(cx, inst)) {
            return shapes.get(&value).cloned();
        }
        return Some(Shape::new(Some(value), value, InstFlags::empty()));
    };
    let mut shape = match base {
        Some(base) => trace(cx, func, shapes, base)?,
        None => Shape::new(None, value, func[value].flags & InstFlags::NON_UNIFORM),
    };
    shape.links.push(link);
    shape.indices.extend(index);
    Some(shape)
}

impl Shape {
    fn new(root: Option<Value>, origin: Value, flags: InstFlags) -> Self {
        Shape { root, links: SmallVec::new(), origin, flags, indices: Args::new() }
    }
}

fn find_shapes(cx: &Context, func: &Function, merges: &[Value]) -> Result<FxHashMap<Value, Shape>, Box<Diagnostic>> {
    let mut shapes = FxHashMap::<Value, Shape>::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &merge in merges {
            for &operand in merged(&func[merge]) {
                let Some(incoming) = trace(cx, func, &shapes, operand) else { continue };
                let shape = shapes.entry(merge).or_insert_with(|| {
                    changed = true;
                    incoming.clone()
                });
                if shape.root != incoming.root || shape.links != incoming.links {
                    return Err(conflict(cx, func, merge, [shape, &incoming]).into());
                }
                let flags = incoming.flags | (func[merge].flags & InstFlags::NON_UNIFORM);
                changed |= !shape.flags.contains(flags);
                shape.flags |= flags;
            }
        }
    }
    Ok(shapes)
}

#[cold]
fn conflict(cx: &Context, func: &Function, merge: Value, shapes: [&Shape; 2]) -> Diagnostic {
    let origins = shapes.map(|shape| func.inst(shape.origin));
    let is_resource = shapes.iter().any(|shape| shape.root.is_none()) || !cx.types.is_pointer(func[merge].ty);
    let user = func.placed_insts().find(|&user| func[user].args.contains(&merge) && !is_merge(cx, &func[user]));
    let join = func.blocks.keys().find(|&block| func.phis(block).contains(&merge));
    let branch = join.and_then(|join| Dominators::new(func).parent(join)).map(|block| func[block].loc);
    let loc = branch.filter(|&loc| loc != Loc::NONE).unwrap_or(func[merge].loc);
    if !is_resource
        || origins[0].map(|inst| (inst.op, inst.ty)) == origins[1].map(|inst| (inst.op, inst.ty))
            && shapes[0].root.is_none()
    {
        return Diagnostic::error(
            loc,
            "a pointer that is chosen at run time among different variables or members is not supported",
        )
        .help("choose between the values, or between indices into one array");
    }
    let mut error = Diagnostic::error(loc, "the resource chosen here is not a unique global resource");
    if let Some(user) = user.filter(|&user| func[user].loc != loc) {
        error = error.label(func[user].loc, "it is used here");
    }
    for origin in origins.into_iter().flatten() {
        error = match origin.op {
            Op::Handle(id) => error.label(cx.resources[id].loc, format!("it may be `{}`", cx.resources[id].name)),
            Op::HeapHandle(_) => error.label(origin.loc, "it may come from the descriptor heap here"),
            _ => error.label(origin.loc, "it may come from here"),
        };
    }
    error.help("declare the resources as one array and choose the index, or use each in its own branch")
}

struct Resolver<'a> {
    b: Builder<'a>,
    shapes: FxHashMap<Value, Shape>,
}

impl Resolver<'_> {
    fn run(&mut self, order: &[Block], merges: &[Value]) {
        for &merge in merges {
            let Some(shape) = self.shapes.get_mut(&merge) else { continue };
            let types =
                shape.links.iter().filter_map(|link| if let Index::Flows(ty) = link.index { Some(ty) } else { None });
            self.b.func[merge].flags -= InstFlags::NON_UNIFORM;
            shape.indices = types.map(|ty| self.b.func.add_inst(Inst { ty, ..self.b.func[merge].clone() })).collect();
        }
        merges.iter().for_each(|&merge| self.merge_indices(merge));

        let mut stale = Vec::new();
        for &block in order {
            self.b.block = block;
            for value in std::mem::take(&mut self.b.func[block].insts) {
                let is_chain =
                    is_merge(self.b.cx, &self.b.func[value]) || as_link(self.b.cx, self.b.func, value).is_some();
                if is_chain && is_reference(self.b.cx, self.b.func[value].ty) {
                    stale.push(value);
                    self.b.func[block]
                        .insts
                        .extend(self.shapes.get(&value).into_iter().flat_map(|shape| &shape.indices));
                } else {
                    self.b.imitate(value);
                    for position in 0..self.b.func[value].args.len() {
                        self.b.func[value].args[position] = self.remake(self.b.func[value].args[position]);
                    }
                }
                self.b.func[block].insts.push(value);
            }
            let mut terminator = std::mem::take(&mut self.b.func[block].terminator);
            terminator.operand_mut().into_iter().for_each(|operand| *operand = self.remake(*operand));
            self.b.func[block].terminator = terminator;
        }
        self.b.func.resolve_aliases();
        remove_unused(self.b.func, stale);
    }

    fn merge_indices(&mut self, merge: Value) {
        let Some(shape) = self.shapes.get(&merge) else { return };
        let (cx, func) = (&mut *self.b.cx, &mut *self.b.func);
        let first = usize::from(func[merge].op == Op::Select);
        for position in first..func[merge].args.len() {
            let incoming = trace(cx, func, &self.shapes, func[merge].args[position]);
            for (link, &index) in shape.indices.iter().enumerate() {
                let zero = cx.zero(func[index].ty);
                func[index].args[position] = incoming.as_ref().map_or(zero, |incoming| incoming.indices[link]);
            }
        }
        for &index in &shape.indices {
            if let [only, ref rest @ ..] = func[index].args[first..]
                && rest.iter().all(|&other| other == only)
                && func.resolve(only) != index
            {
                func.replace(index, only);
            }
        }
    }

    /// A fresh chain for a value that comes through a merge; any other value itself.
    fn remake(&mut self, value: Value) -> Value {
        let mut start = value;
        while let Some((_, Some(base), _)) = as_link(self.b.cx, self.b.func, start) {
            start = base;
        }
        let is_merged = self.b.func.inst(start).is_some_and(|inst| is_merge(self.b.cx, inst));
        if !is_merged {
            return value;
        }
        let Some(shape) = trace(self.b.cx, self.b.func, &self.shapes, value) else {
            return self.b.cx.undef(self.b.func[value].ty);
        };
        let (mut chain, mut indices) = (shape.root, shape.indices.into_iter());
        for Link { op, ty, index } in shape.links {
            let index = match index {
                Index::None => None,
                Index::Fixed(index) => Some(index),
                Index::Flows(_) => indices.next(),
            };
            let args: Args = chain.into_iter().chain(index).collect();
            let link = if op == Op::Extract { self.b.emit(op, ty, &args) } else { self.b.append(op, ty, &args) };
            if chain.replace(link).is_none() {
                self.b.func[link].flags |= shape.flags;
            }
        }
        chain.unwrap_or(value)
    }
}

/// Reports handles that are undefined, or that come out of a variable.
fn check_uses(cx: &Context, func: &Function, diagnostics: &mut Diagnostics) {
    for inst in func.placed_insts().map(|value| &func[value]).filter(|inst| matches!(inst.op, Op::Intrinsic(_))) {
        for &arg in inst.args.iter().take(3).filter(|&&arg| cx.types.as_handle(func.type_of(cx, arg)).is_some()) {
            let source = func.operands_of(arg, Op::Load).map(|[pointer]| func.root(pointer));
            let error = if arg.is_const() {
                Diagnostic::error(
                    inst.loc,
                    "the resource used here is not a unique global resource: it is uninitialized",
                )
                .help("assign a global resource to the variable before using it")
            } else if source.is_some_and(|root| !func.inst(root).is_some_and(|root| matches!(root.op, Op::Param(_)))) {
                Diagnostic::error(inst.loc, "the resource used here is not a unique global resource")
                    .label(func[arg].loc, "it is read from memory here")
            } else {
                continue;
            };
            diagnostics.report(error);
        }
    }
}

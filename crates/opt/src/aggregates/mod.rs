//! Splitting of struct and array values, on demand: only the parts that are used are ever made.
//!
//! A part is made right after the instruction that it is a part of, so a load still reads memory at the same moment.

mod writes;

use std::collections::VecDeque;

use hlslc_ir::{
    AddressSpace, Args, Block, Builder, Context, Field, Function, Global, GlobalId, Inst, Op, Predicate, Terminator,
    Type, TypeData, Value,
};
use hlslc_source::{Diagnostic, Diagnostics, Loc};
use rustc_hash::FxHashMap;

use self::writes::{Writes, local_root};
use crate::dead_code::remove_unused;
use crate::memory::contains_handle;

/// Afterwards no struct or array is loaded, stored, built or merged, unless an instruction needs it whole, and no
/// array or matrix is indexed dynamically as a value.
pub fn split_aggregates(cx: &mut Context, func: &mut Function) {
    try_split_aggregates(cx, func, &mut Diagnostics::default());
}

/// A store that would make too many instructions stays whole, and is reported.
pub(crate) fn try_split_aggregates(cx: &mut Context, func: &mut Function, diagnostics: &mut Diagnostics) {
    if !func.placed_insts().any(|value| has_work(cx, func, value)) {
        return;
    }
    let order = func.remove_unreachable_blocks();
    let indexes_array = |value| {
        func.operands_of(value, Op::Extract)
            .is_some_and(|[whole, index]| !index.is_const() && cx.types.is_aggregate(func.type_of(cx, whole)))
    };
    let writes = func.placed_insts().any(indexes_array).then(|| Writes::new(func));
    let scratch = func.add_block();
    let original_count = func.insts.len();
    let constants = cx.globals.iter().rev().filter(|(_, global)| global.is_constant && writes.is_some());
    let tables = constants.filter_map(|(id, global)| Some((global.initializer?, id))).collect();
    let mut splitter = Splitter {
        tables,
        b: Builder::new(cx, func, scratch),
        writes,
        parts: FxHashMap::default(),
        homes: FxHashMap::default(),
        unfinished: VecDeque::new(),
        additions: Vec::new(),
        places: Vec::new(),
        original_count,
        unsplit_store: None,
    };
    for &block in &order {
        for position in 0..splitter.b.func[block].insts.len() {
            splitter.visit(splitter.b.func[block].insts[position]);
        }
    }
    for &block in &order {
        splitter.rebuild_result(block);
    }
    splitter.finish_merges();
    splitter.place_additions(&order);
    if let Some(loc) = splitter.unsplit_store {
        let message = format!("filling and copying arrays makes more than {} instructions", Function::MAX_INSTRUCTIONS);
        diagnostics.report(Diagnostic::error(loc, message).help("use a loop, or keep the data in a buffer"));
    }

    func.resolve_aliases();
    let is_leftover = |&value: &Value| {
        let inst = &func[value];
        is_split(cx, inst) || (inst.op == Op::Extract && cx.types.is_aggregate(inst.ty))
    };
    remove_unused(func, func.placed_insts().filter(is_leftover).collect());
}

fn has_work(cx: &Context, func: &Function, value: Value) -> bool {
    let inst = &func[value];
    match inst.op {
        Op::Store => is_split_store(cx, func, inst.args[0], inst.args[1]),
        Op::Extract | Op::Insert if cx.as_u32(inst.args[inst.args.len() - 1]).is_none() => {
            !matches!(cx.types[func.type_of(cx, inst.args[0])], TypeData::Vector(..))
        }
        _ => is_split(cx, inst),
    }
}

/// SPIR-V fills group-shared memory with a constant in one store, however large it is.
fn is_split_store(cx: &Context, func: &Function, pointer: Value, stored: Value) -> bool {
    let is_shared =
        || cx.as_global(func.root(pointer)).is_some_and(|id| cx.globals[id].space == AddressSpace::GroupShared);
    cx.types.is_aggregate(func.type_of(cx, stored)) && !(cx.target.is_spirv() && stored.is_const() && is_shared())
}

/// Whether the instruction gives way to its parts. Any other aggregate is opaque, and stays.
fn is_split(cx: &Context, inst: &Inst) -> bool {
    matches!(inst.op, Op::Load | Op::Phi | Op::Select | Op::Construct | Op::Insert | Op::Handle(_))
        && cx.types.is_aggregate(inst.ty)
}

/// The original instruction that an addition follows; `None` for the start of the function.
type Anchor = Option<Value>;

/// An anchor, and a rank among what follows it. The parts of an addition share its rank, and so come before its users.
type Place = (Anchor, usize);

struct Splitter<'a> {
    /// Builds into a block of its own, from which instructions go to `additions`.
    b: Builder<'a>,
    writes: Option<Writes>,
    parts: FxHashMap<(Value, u32), Value>,
    /// Where each dynamically indexed array lies in memory.
    homes: FxHashMap<Value, Value>,
    /// The constant globals, by their contents.
    tables: FxHashMap<Value, GlobalId>,
    /// New phis and selects that still lack their operands, each with its whole and its index in that.
    /// Putting them off ends cycles, and keeps long chains off the stack.
    unfinished: VecDeque<(Value, Value, u32)>,
    additions: Vec<(Place, Value)>,
    /// Of the instructions made here.
    places: Vec<Place>,
    original_count: usize,
    unsplit_store: Option<Loc>,
}

impl Splitter<'_> {
    fn place(&self, value: Value) -> Place {
        let last = self.additions.len();
        match self.b.func.inst(value) {
            None | Some(Inst { op: Op::Param(_), .. }) => (None, last),
            Some(_) => {
                value.index().checked_sub(self.original_count).map_or((Some(value), last), |new| self.places[new])
            }
        }
    }

    /// What `build` makes goes after `model` and all that has gone there before.
    fn after<T>(&mut self, model: Value, build: impl FnOnce(&mut Builder) -> T) -> T {
        let place = self.place(model);
        if !model.is_const() {
            self.b.imitate(model);
        }
        let result = build(&mut self.b);
        self.places.resize(self.b.func.insts.len() - self.original_count, place);
        self.additions.extend(self.b.func[self.b.block].insts.drain(..).map(|value| (place, value)));
        result
    }

    fn is_aggregate(&self, value: Value) -> bool {
        self.b.cx.types.is_aggregate(self.b.type_of(value))
    }

    fn visit(&mut self, value: Value) {
        self.b.func.resolve_operands(value);
        let Inst { op, ref args, .. } = self.b.func[value];
        let is_matrix = |value| matches!(self.b.cx.types[self.b.type_of(value)], TypeData::Matrix { .. });
        let replacement = match (op, &args[..]) {
            (Op::Extract, &[whole, index]) => match self.b.cx.as_u32(index) {
                Some(index) if self.is_aggregate(whole) && !self.is_opaque(whole) => self.part(whole, index),
                None if self.is_aggregate(whole) || is_matrix(whole) => self.dynamic_part(value, whole, index),
                _ => return,
            },
            (Op::Insert, &[whole, row, index]) if is_matrix(whole) && self.b.cx.as_u32(index).is_none() => {
                self.after(value, |b| {
                    let mut rows = b.parts(whole);
                    for (old, position) in rows.iter_mut().zip(0..) {
                        let is_chosen = b.compare_with(Predicate::Eq, index, position);
                        *old = b.select(is_chosen, row, *old);
                    }
                    b.construct(b.type_of(whole), &rows)
                })
            }
            (Op::Store, &[pointer, stored]) if is_split_store(self.b.cx, self.b.func, pointer, stored) => {
                self.store(value, pointer, stored);
                self.b.cx.undef(Type::VOID)
            }
            (Op::Intrinsic(_) | Op::External(_) | Op::Call(_), _) => return self.rebuild_operands(value),
            _ => return,
        };
        self.b.func.replace(value, replacement);
    }

    fn is_opaque(&self, value: Value) -> bool {
        self.b.func.inst(value).is_some_and(|inst| !is_split(self.b.cx, inst))
    }

    /// An instruction that needs an aggregate whole gets a fresh `Construct`, and follows it as an addition.
    fn rebuild_operands(&mut self, value: Value) {
        let is_built = |this: &Self, arg: Value| !arg.is_const() && this.is_aggregate(arg) && !this.is_opaque(arg);
        if self.b.func[value].args.iter().any(|&arg| is_built(self, arg)) {
            let mut inst = self.b.func[value].clone();
            for arg in &mut inst.args {
                if is_built(self, *arg) {
                    *arg = self.rebuild(value, *arg);
                }
            }
            let moved = self.after(value, |b| b.append(inst.op, inst.ty, &inst.args));
            self.b.func.replace(value, moved);
        }
    }

    fn rebuild_result(&mut self, block: Block) {
        if let Terminator::Return(Some(result)) = self.b.func[block].terminator {
            let result = self.b.func.resolve(result);
            self.b.func[block].terminator = Terminator::Return(Some(self.rebuild(result, result)));
        }
    }

    fn rebuild(&mut self, user: Value, whole: Value) -> Value {
        if whole.is_const() || !self.is_aggregate(whole) || self.is_opaque(whole) {
            return whole;
        }
        let ty = self.b.type_of(whole);
        let mut parts = Args::new();
        for index in 0..self.b.cx.types.part_count(ty).unwrap_or(0) {
            let part = self.part(whole, index);
            parts.push(self.rebuild(user, part));
        }
        self.after(user, |b| b.construct(ty, &parts))
    }

    /// `place` is the instruction that the stores follow.
    fn store(&mut self, place: Value, pointer: Value, value: Value) {
        let ty = self.b.type_of(value);
        if self.b.cx.is_undef(value) && local_root(self.b.func, pointer).is_some() {
            return;
        }
        let made = self.b.func.insts.len() - self.original_count;
        let (is_aggregate, length) = (self.is_aggregate(value), self.b.cx.types.flat_length(ty) as usize);
        // Each element takes an address and a store.
        if !is_aggregate || made + 2 * length > Function::MAX_INSTRUCTIONS {
            self.after(place, |b| b.store(pointer, value));
            self.unsplit_store = self.unsplit_store.or(is_aggregate.then_some(self.b.loc));
            return;
        }
        for index in 0..self.b.cx.types.part_count(ty).unwrap_or(0) {
            let (part, index) = (self.part(value, index), self.b.cx.u32(index));
            let pointer = self.after(place, |b| b.element(ty, pointer, index));
            self.store(place, pointer, part);
        }
    }

    fn part(&mut self, mut whole: Value, index: u32) -> Value {
        let ty = self.b.cx.types.part(self.b.type_of(whole), index);
        loop {
            whole = self.b.func.resolve(whole);
            let Some(inst) = self.b.func.inst(whole) else {
                return self.b.cx.constant_part(whole, index).unwrap_or_else(|| self.b.cx.undef(ty));
            };
            whole = match inst.op {
                Op::Construct => match inst.args.get(index as usize) {
                    Some(&part) => return self.b.func.resolve(part),
                    None => return self.b.cx.undef(ty),
                },
                Op::Insert => match self.b.cx.as_u32(self.b.func.resolve(inst.args[2])) {
                    Some(written) if written == index => return self.b.func.resolve(inst.args[1]),
                    Some(_) => inst.args[0],
                    None => break,
                },
                _ => break,
            };
        }
        if let Some(&part) = self.parts.get(&(whole, index)) {
            return part;
        }
        let part = self.make_part(whole, index, ty);
        self.parts.insert((whole, index), part);
        part
    }

    fn make_part(&mut self, whole: Value, index: u32, ty: Type) -> Value {
        let Inst { op, ty: container, ref args, .. } = self.b.func[whole];
        let args: Args = args.iter().map(|&arg| self.b.func.resolve(arg)).collect();
        let part = self.after(whole, |b| match op {
            Op::Phi | Op::Select => b.append(op, ty, &args),
            Op::Insert => {
                let is_written = b.compare_with(Predicate::Eq, args[2], index.into());
                b.append(Op::Select, ty, &[is_written, args[1], args[0]])
            }
            Op::Load => {
                let index = b.cx.u32(index);
                let pointer = b.element(container, args[0], index);
                b.load(ty, pointer)
            }
            _ => b.extract(whole, index),
        });
        if matches!(op, Op::Phi | Op::Select | Op::Insert) {
            self.unfinished.push_back((part, whole, index));
        }
        part
    }

    /// In the order of their making, so that a whole is finished before its parts.
    fn finish_merges(&mut self) {
        while let Some((merge, whole, index)) = self.unfinished.pop_front() {
            if self.b.func[whole].op == Op::Insert {
                self.b.func[merge].args[2] = self.part(self.b.func[whole].args[0], index);
                continue;
            }
            for position in usize::from(self.b.func[whole].op == Op::Select)..self.b.func[whole].args.len() {
                self.b.func[merge].args[position] = self.part(self.b.func[whole].args[position], index);
            }
        }
    }

    fn dynamic_part(&mut self, user: Value, whole: Value, index: Value) -> Value {
        let (container, ty) = (self.b.type_of(whole), self.b.func[user].ty);
        if self.b.func.inst(whole).is_some_and(|inst| matches!(inst.op, Op::Handle(_))) {
            return self.after(user, |b| b.extract_dynamic(whole, index));
        }
        let in_place = self.b.func.operands_of(whole, Op::Load).map(|[pointer]| pointer);
        let in_place = in_place.filter(|&pointer| self.is_still_at(pointer, whole, user));
        let count = self.b.cx.types.part_count(container).unwrap_or(0);
        // Handles cannot lie in memory, and a matrix has few rows.
        if in_place.is_none() && (!self.is_aggregate(whole) || count <= 1 || contains_handle(&self.b.cx.types, ty)) {
            let mut chosen = self.b.cx.undef(ty);
            for position in 0..count {
                let part = if self.is_aggregate(whole) { Some(self.part(whole, position)) } else { None };
                chosen = self.after(user, |b| {
                    let part = part.unwrap_or_else(|| b.extract(whole, position));
                    let is_chosen = if position == 0 {
                        b.cx.bool(true)
                    } else {
                        b.compare_with(Predicate::Eq, index, position.into())
                    };
                    b.select(is_chosen, part, chosen)
                });
            }
            return chosen;
        }
        let home = in_place.unwrap_or_else(|| self.home(whole));
        self.after(user, |b| {
            let pointer = b.element(container, home, index);
            b.load(ty, pointer)
        })
    }

    fn is_still_at(&self, pointer: Value, load: Value, user: Value) -> bool {
        let (func, load) = (&*self.b.func, self.place(load).0);
        let is_unchanged = |(writes, load): (&Writes, Value)| writes.is_unchanged(func, pointer, load, user);
        func.is_read_only(self.b.cx, pointer) || self.writes.as_ref().zip(load).is_some_and(is_unchanged)
    }

    /// A constant global for a constant, else a local that is filled where the array is made.
    fn home(&mut self, array: Value) -> Value {
        if let Some(&home) = self.homes.get(&array) {
            return home;
        }
        let ty = self.b.type_of(array);
        let home = if array.is_const() {
            let id = *self.tables.entry(array).or_insert_with(|| constant_global(self.b.cx, ty, array));
            self.b.cx.global_address(id)
        } else {
            let start = self.b.cx.undef(ty);
            let local = self.after(start, |b| b.append(Op::Alloca(ty), Type::PTR, &[]));
            self.store(array, local, array);
            local
        };
        self.homes.insert(array, home);
        home
    }

    fn place_additions(&mut self, order: &[Block]) {
        let slot = |anchor: Anchor| anchor.map_or(0, |value| value.index() + 1);
        hlslc_ir::sort_by_key(&mut self.additions, |&((anchor, rank), _)| (slot(anchor), rank));
        let mut starts = vec![0; self.original_count + 2];
        self.additions.iter().for_each(|&((anchor, _), _)| starts[slot(anchor) + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let following =
            |anchor| self.additions[starts[slot(anchor)]..starts[slot(anchor) + 1]].iter().map(|pair| pair.1);

        let func = &mut *self.b.func;
        for &block in order {
            let mut insts = Vec::with_capacity(func[block].insts.len());
            if block == Function::ENTRY {
                insts.extend(following(None));
            }
            let (old, phi_count) = (&func[block].insts, func.phis(block).len());
            for (position, &value) in old.iter().enumerate() {
                insts.push(value);
                insts.extend(following(Some(value)));
                if position + 1 == phi_count {
                    hlslc_ir::sort_by_key(&mut insts, |&value| func[value].op != Op::Phi);
                }
            }
            func[block].insts = insts;
        }
    }
}

fn constant_global(cx: &mut Context, ty: Type, contents: Value) -> GlobalId {
    let field = Field { name: format!("table.{}", cx.globals.len()).into(), ..Field::unnamed(ty) };
    let global = Global::new(field, Loc::NONE, AddressSpace::Private);
    cx.globals.push(Global { initializer: Some(contents), is_constant: true, ..global })
}

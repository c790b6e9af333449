//! Finding how often a loop runs, by running just the instructions that its branches depend on.

use std::cmp::Ordering;

use cranelift_entity::EntityRef;
use hlslc_ir::fold::evaluate;
use hlslc_ir::{
    Args, BinaryOp, Block, Context, Dominators, Function, LoopId, Loops, Op, Predicate, Terminator, Type, Value,
};
use smallvec::SmallVec;

use super::bounds::upper_bound;
use super::exits::real_exit;
use crate::copy::taken_successor;

/// How long a loop is followed although none of its exit tests is known, in case a comparison will settle one.
const MAX_GUESSED_PASSES: u32 = 1 << 10;

#[derive(Clone, Copy)]
pub(super) struct TripCount {
    /// How often the header runs.
    pub passes: u32,
    /// A test that compares two offsets from one unknown base, so that folding will not see its outcome.
    pub relative_test: Option<Block>,
    /// A test that may end the loop sooner, and by now must, since its unknown operand can be no greater.
    pub bounded_test: Option<Block>,
}

/// Why a loop is to be unrolled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motive {
    /// It is trusted not to wrap around at its end.
    Required,
    /// It stays if a pass may have an index out of bounds: DXIL refuses that as a constant, even behind a guard.
    Speed,
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Constant(Value),
    /// A value from before the loop, or a lane of one, plus a constant.
    Offset(Base, i64),
}

/// Of two offsets from one base, with their order.
type Comparison = (Predicate, Ordering);

type Base = (Value, Option<u32>);

/// Its tables are shared by the loops of one function.
pub(super) struct Simulator<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    loops: &'a Loops,
    /// By instruction: its block.
    block_of: Vec<Block>,
    /// By instruction: the last loop whose branches were found to depend on it.
    needed_by: Vec<Option<LoopId>>,
    known: Vec<Known>,
    /// By block: the last pass that reached it, and the one successor that it then took.
    visits: Vec<(u32, Option<Block>)>,
    pass: u32,
    /// The comparison of two offsets that decides the current block's branch.
    compared_offsets: Option<Comparison>,
    compares_offsets: bool,
    uses_bounds: bool,
    watches_indices: bool,
}

impl<'a> Simulator<'a> {
    pub fn new(func: &'a Function, dominators: &'a Dominators, loops: &'a Loops) -> Self {
        let mut block_of = vec![Function::ENTRY; func.insts.len()];
        for &block in dominators.order() {
            func[block].insts.iter().for_each(|value| block_of[value.index()] = block);
        }
        let (needed_by, known) = (vec![None; func.insts.len()], vec![Known::Nothing; func.insts.len()]);
        let visits = vec![(0, None); func.blocks.len()];
        let (pass, compared_offsets, compares_offsets, uses_bounds, watches_indices) = Default::default();
        Simulator {
            func,
            dominators,
            loops,
            block_of,
            needed_by,
            known,
            visits,
            pass,
            compared_offsets,
            compares_offsets,
            uses_bounds,
            watches_indices,
        }
    }

    /// Of all the loops that it has followed.
    pub fn total_passes(&self) -> u32 {
        self.pass
    }

    /// Gives up after `limit` passes.
    pub fn trip_count(&mut self, cx: &mut Context, id: LoopId, limit: u32, motive: Motive) -> Option<TripCount> {
        let required = motive == Motive::Required;
        self.watches_indices = !required;
        self.find_needed(cx, id);
        self.compares_offsets = true;
        let (count, last) = self.simulate(cx, id, limit)?;
        // Offsets say nothing of a counter that wraps around. One that passes the first test and then meets its
        // bound has not wrapped. One that steps past its bound may have, unless that is a signed overflow.
        let is_sound =
            |(predicate, order): Comparison| order.is_eq() || (count.passes > 1 && (is_signed(predicate) || required));
        if count.relative_test.is_none() || last.is_some_and(is_sound) {
            return Some(count);
        }
        self.compares_offsets = false;
        Some(self.simulate(cx, id, limit)?.0)
    }

    /// For a loop that has no exact count: the most passes that it can make, as in `i < (fast ? 4 : 8)`.
    pub fn greatest_trip_count(&mut self, cx: &mut Context, id: LoopId) -> Option<TripCount> {
        (self.compares_offsets, self.uses_bounds) = (false, true);
        let count = self.simulate(cx, id, MAX_GUESSED_PASSES);
        self.uses_bounds = false;
        Some(count?.0)
    }

    /// Also gives the comparison of offsets that ended the loop, if one did.
    fn simulate(&mut self, cx: &mut Context, id: LoopId, limit: u32) -> Option<(TripCount, Option<Comparison>)> {
        let (func, this) = (self.func, &self.loops[id]);
        let is_needed = |value: &Value| self.needed_by[value.index()] == Some(id);
        let slice: Vec<SmallVec<[Value; 4]>> =
            this.blocks.iter().map(|&block| func[block].insts.iter().copied().filter(is_needed).collect()).collect();
        let back_edge = func.edge_index(this.latches[0], this.header)?;
        let mut relative_test = None;
        for passes in 1..=limit {
            let edge = if passes == 1 { 1 - back_edge } else { back_edge };
            let phis = slice[0].iter().take_while(|&&value| func[value].op == Op::Phi);
            let incoming: SmallVec<[(Value, Known); 4]> =
                phis.map(|&phi| (phi, self.value(cx, func[phi].args[edge]))).collect();
            if passes > 1 && incoming.iter().all(|&(phi, known)| self.known[phi.index()] == known) {
                return None;
            }
            incoming.iter().for_each(|&(phi, known)| self.known[phi.index()] = known);

            self.pass += 1;
            let (mut knows_exit, mut knows_comparison, mut ending) = (false, false, None);
            for (&block, needed) in this.blocks.iter().zip(&slice) {
                let skipped = if block == this.header { incoming.len() } else { 0 };
                if block != this.header && !func[block].predecessors.iter().any(|&from| self.is_taken(from, block)) {
                    continue;
                }
                self.compared_offsets = None;
                for &value in &needed[skipped..] {
                    self.known[value.index()] = self.run(cx, block, value);
                    if self.watches_indices && self.is_out_of_bounds(cx, value) {
                        return None;
                    }
                    knows_comparison |= func[value].ty == Type::BOOL && self.known[value.index()] != Known::Nothing;
                }
                let taken = self.taken_successor(cx, id, block);
                let is_exiting = || func[block].terminator.successors().iter().any(|&to| !self.loops.contains(id, to));
                let is_exit_test = || {
                    self.loops.innermost(block) == Some(id)
                        && self.dominators.dominates(block, this.latches[0])
                        && func[block].terminator.successors().len() == 2
                        && is_exiting()
                };
                if self.uses_bounds
                    && is_exit_test()
                    && let Some(successors) = self.successors_within_bounds(cx, block)
                {
                    if successors.iter().all(|&to| !self.loops.contains(id, to)) {
                        return Some((TripCount { passes, relative_test, bounded_test: Some(block) }, None));
                    }
                    knows_comparison = true;
                }
                if self.compared_offsets.is_some() && taken.is_some() {
                    if !is_exit_test() || *relative_test.get_or_insert(block) != block {
                        self.visits[block.index()] = (self.pass, None);
                        continue;
                    }
                    ending = self.compared_offsets.filter(|_| taken.is_some_and(|to| !self.loops.contains(id, to)));
                } else if relative_test == Some(block) {
                    return None;
                }
                knows_exit |= taken.is_some() && is_exiting();
                knows_comparison |= taken.is_some();
                self.visits[block.index()] = (self.pass, taken);
            }
            if !self.is_taken(this.latches[0], this.header) {
                return Some((TripCount { passes, relative_test, bounded_test: None }, ending));
            }
            if !knows_exit && (!knows_comparison || passes > MAX_GUESSED_PASSES) {
                return None;
            }
        }
        None
    }

    fn find_needed(&mut self, cx: &mut Context, id: LoopId) {
        let (func, blocks) = (self.func, &self.loops[id].blocks);
        let mut pending: Vec<Value> = blocks.iter().filter_map(|&block| func[block].terminator.operand()).collect();
        if self.watches_indices {
            let insts = blocks.iter().flat_map(|&block| &func[block].insts);
            pending.extend(insts.filter(|&&value| variable_index(cx, func, value).is_some()));
        }
        while let Some(value) = pending.pop() {
            if value.is_const() || self.needed_by[value.index()].replace(id) == Some(id) {
                continue;
            }
            let inst = &func[value];
            if !self.loops.contains(id, self.block_of[value.index()]) {
                let is_integer = cx.types.bits(inst.ty) >= 32
                    && !cx.types.is_float(inst.ty)
                    && cx.types.part_count(inst.ty).is_none();
                self.known[value.index()] = if is_integer { as_offset(cx, func, value, None) } else { Known::Nothing };
            } else if inst.op.effects(cx) == hlslc_ir::Effects::Pure {
                pending.extend(&inst.args);
            }
        }
    }

    fn is_out_of_bounds(&self, cx: &Context, value: Value) -> bool {
        variable_index(cx, self.func, value).is_some_and(
            |(index, count)| matches!(self.value(cx, index), Known::Constant(index) if cx.as_u32(index) >= Some(count)),
        )
    }

    fn is_taken(&self, from: Block, to: Block) -> bool {
        let (pass, taken) = self.visits[from.index()];
        pass == self.pass && taken.is_none_or(|taken| taken == to)
    }

    fn value(&self, cx: &Context, value: Value) -> Known {
        match value.is_const() {
            true if cx.is_literal(value) => Known::Constant(value),
            true => Known::Nothing,
            false => self.known[value.index()],
        }
    }

    fn taken_successor(&self, cx: &Context, id: LoopId, block: Block) -> Option<Block> {
        let terminator = &self.func[block].terminator;
        match self.value(cx, terminator.operand()?) {
            Known::Constant(value) => taken_successor(cx, terminator, value),
            _ => exit_after_unrolling(self.func, self.loops, id, block),
        }
    }

    /// Where a block that orders a known number and an unknown one leads, for the least and the greatest that can be.
    fn successors_within_bounds(&self, cx: &Context, block: Block) -> Option<[Block; 2]> {
        let Terminator::Branch(condition, targets) = self.func[block].terminator else { return None };
        let inst = self.func.inst(condition)?;
        let (Op::Compare(predicate), &[a, b]) = (inst.op, &inst.args[..]) else { return None };
        let (predicate, known, unknown) = match (self.value(cx, a), self.value(cx, b)) {
            (Known::Constant(known), _) => (predicate, known, b),
            (_, Known::Constant(known)) => (predicate.swapped(), known, a),
            _ => return None,
        };
        let known: i128 = match predicate {
            Predicate::Ult | Predicate::Ule | Predicate::Ugt | Predicate::Uge => cx.as_bits(known)?.into(),
            _ if is_signed(predicate) => cx.as_signed(known)?.into(),
            _ => return None,
        };
        // Below the sign bit, a number is the same whether signed or not.
        let sign_bit = 1 << (cx.types.bits(self.func.type_of(cx, unknown)) - 1);
        let greatest = upper_bound(cx, self.func, unknown).filter(|&greatest| greatest < sign_bit)?;
        let target = |bound: u64| targets[usize::from(!predicate.holds_for(Some(known.cmp(&bound.into()))))];
        Some([0, greatest].map(target))
    }

    fn run(&mut self, cx: &mut Context, block: Block, value: Value) -> Known {
        let inst = &self.func[value];
        if inst.op.effects(cx) != hlslc_ir::Effects::Pure
            || (inst.op == Op::Phi && self.loops.headed_by(block).is_some())
        {
            return Known::Nothing;
        }
        let operands: SmallVec<[Known; 4]> = inst.args.iter().map(|&arg| self.value(cx, arg)).collect();
        if inst.op == Op::Phi {
            let edges = self.func[block].predecessors.iter().zip(operands);
            let taken = edges.filter(|&(&from, _)| self.is_taken(from, block)).map(|(_, known)| known);
            return taken.reduce(|a, b| if a == b { a } else { Known::Nothing }).unwrap_or(Known::Nothing);
        }
        let constant = |known: &Known| if let Known::Constant(value) = *known { Some(value) } else { None };
        if let Some(constants) = operands.iter().map(constant).collect::<Option<Args>>() {
            return evaluate(cx, inst.op, inst.ty, &constants).map_or(Known::Nothing, Known::Constant);
        }
        use Known::{Constant, Offset};
        match (inst.op, &operands[..]) {
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[Constant(truth), _] | &[_, Constant(truth)])
                if inst.ty == Type::BOOL && cx.as_bits(truth) == Some((op == BinaryOp::Or).into()) =>
            {
                Constant(truth)
            }
            (Op::Select, &[Constant(condition), a, b]) if let Some(truth) = cx.as_bits(condition) => {
                [b, a][truth as usize]
            }
            (Op::Binary(BinaryOp::Add), &[Offset(base, offset), Constant(step)])
                if let Some(step) = small(cx, step) =>
            {
                Offset(base, offset + step)
            }
            (Op::Binary(BinaryOp::Sub), &[Offset(base, offset), Constant(step)])
                if let Some(step) = small(cx, step) =>
            {
                Offset(base, offset - step)
            }
            (Op::Compare(predicate), &[Offset(a, x), Offset(b, y)])
                if a == b && self.compares_offsets && decides_branch(self.func, block, value) =>
            {
                self.compared_offsets = Some((predicate, x.cmp(&y)));
                Constant(cx.bool(Predicate::holds_for(predicate, Some(x.cmp(&y)))))
            }
            (Op::Extract, &[_, Constant(lane)]) if self.is_invariant(block, inst.args[0]) && inst.ty == Type::I32 => {
                cx.as_u32(lane).map_or(Known::Nothing, |lane| as_offset(cx, self.func, inst.args[0], Some(lane)))
            }
            _ => Known::Nothing,
        }
    }

    /// Whether the value was computed outside every loop around `block`.
    fn is_invariant(&self, block: Block, value: Value) -> bool {
        !value.is_const()
            && self.loops.enclosing(block).all(|id| !self.loops.contains(id, self.block_of[value.index()]))
    }
}

/// An instruction's index, unless that is constant, and the number of things among which it chooses.
fn variable_index(cx: &Context, func: &Function, value: Value) -> Option<(Value, u32)> {
    let inst = &func[value];
    let index = *inst.args.last().filter(|index| !index.is_const())?;
    let count = match inst.op {
        Op::Element(container) => cx.types.part_count(container)?,
        Op::Extract | Op::Insert => cx.types.part_count(func.type_of(cx, inst.args[0]))?,
        Op::Handle(resource) => cx.types.flat_length(cx.resources[resource].ty),
        _ => return None,
    };
    // An unbounded array has length 0.
    (count > 0).then_some((index, count))
}

fn is_signed(predicate: Predicate) -> bool {
    matches!(predicate, Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge)
}

fn decides_branch(func: &Function, block: Block, value: Value) -> bool {
    func[block].terminator.operand() == Some(value)
}

fn small(cx: &Context, constant: Value) -> Option<i64> {
    cx.as_signed(constant).filter(|number| number.unsigned_abs() < 1 << 20)
}

/// Strips additions of constants from an integer, or from one lane of a vector.
fn as_offset(cx: &mut Context, func: &Function, mut value: Value, mut lane: Option<u32>) -> Known {
    let mut offset = 0;
    while let Some(inst) = func.inst(value) {
        let constant =
            inst.args.get(1).and_then(|&operand| lane.map_or(Some(operand), |lane| cx.constant_part(operand, lane)));
        match (inst.op, constant.and_then(|constant| small(cx, constant)), lane) {
            (Op::Binary(BinaryOp::Add), Some(step), _) => offset += step,
            (Op::Binary(BinaryOp::Sub), Some(step), _) => offset -= step,
            (Op::Extract, Some(index), None) if cx.types.lanes(func.type_of(cx, inst.args[0])) > 1 => {
                lane = Some(index as u32)
            }
            _ => break,
        }
        value = inst.args[0];
    }
    Known::Offset((value, lane), offset)
}

/// The real target of a `LeaveLoop` branch that serves loop `id` alone.
pub(super) fn exit_after_unrolling(func: &Function, loops: &Loops, id: LoopId, block: Block) -> Option<Block> {
    let stays_in_parent = |exit| loops[id].parent.is_none_or(|parent| loops.contains(parent, exit));
    real_exit(func, block).filter(|&exit| loops.innermost(block) == Some(id) && stays_in_parent(exit))
}

//! One sweep of the dominator tree that folds, applies algebra and numbers values, and then a tidying of the blocks.

mod algebra;
mod blocks;
mod fast_math;
mod memory;
mod numbering;
mod phis;
mod regroup;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use hlslc_ir::fold::fold;
use hlslc_ir::{
    Block, Builder, Context, Dominators, Effects, Function, InstFlags, Intrinsic, Op, Predicate, Terminator, Value,
    copy_args,
};

pub(crate) use self::blocks::tidy_blocks;
use self::memory::{Memory, Seen};
use self::numbering::Numbering;
use self::regroup::Uses;
use crate::copy::taken_successor;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effort {
    /// Exact folding alone, which is what makes operands constant where they must be.
    Legal,
    /// Everything, with fast math wherever `PRECISE` is not set.
    Fast,
}

/// A loop's phi or a choice between constants gives the next sweep work. Real shaders settle in one or two.
const MAX_SWEEPS: usize = 8;

/// Each case is searched for in its switch, so only this many teach anything.
const MAX_LEARNED_CASES: usize = 64;

/// Folds, numbers values and tidies the control-flow graph. It leaves unused instructions behind.
pub fn simplify(cx: &mut Context, func: &mut Function) {
    simplify_with(cx, func, Effort::Fast);
}

pub fn simplify_with(cx: &mut Context, func: &mut Function, effort: Effort) {
    for _ in 0..MAX_SWEEPS {
        func.remove_unreachable_blocks();
        let dominators = Dominators::new(func);
        let mut sweep = Sweep {
            numbering: Numbering::new(if effort == Effort::Fast { func.placed_count() } else { 0 }),
            memory: Memory::new(func),
            block_of: vec![None.into(); func.insts.len()],
            known: vec![None; func.insts.len()],
            uses: if effort == Effort::Fast { Uses::new(func) } else { Uses::default() },
            b: Builder::new(cx, func, Function::ENTRY),
            dominators: &dominators,
            effort,
            pending: Vec::new(),
            headers: Vec::new(),
        };
        dominators.preorder().into_iter().for_each(|block| sweep.visit_block(block));
        let mut again = sweep.revisit_headers();
        if again || sweep.memory.has_dropped_store {
            func.resolve_aliases();
        } else {
            func.resolve_phis_and_terminators();
        }
        again |= dominators.order().len() > 1 && tidy_blocks(cx, func, effort);
        if !again {
            break;
        }
    }
}

/// Removing edges leaves the dominator tree true, if no longer the best, so branches are folded along the way.
struct Sweep<'a> {
    b: Builder<'a>,
    dominators: &'a Dominators,
    effort: Effort,
    numbering: Numbering,
    memory: Memory,
    /// By instruction, once it has been visited.
    block_of: Vec<PackedOption<Block>>,
    /// By instruction: the constant that a branch has shown it to be, in all that a block dominates.
    known: Vec<Option<(Block, Value)>>,
    uses: Uses,
    /// The rest of the current block, last first.
    pending: Vec<Value>,
    headers: Vec<Block>,
}

impl Sweep<'_> {
    fn visit_block(&mut self, block: Block) {
        let (func, position) = (&mut *self.b.func, self.dominators.position(block));
        let is_back_edge = |&from: &Block| self.dominators.position(from) >= position;
        if block != Function::ENTRY && func[block].predecessors.iter().all(is_back_edge) {
            func.clear_terminator(block);
            func[block].insts.clear();
            return;
        }
        let is_header = func[block].predecessors.iter().any(is_back_edge);
        self.headers.extend(is_header.then_some(block));
        self.memory.enter(func, block, is_header);
        if let [from] = func[block].predecessors[..]
            && self.effort == Effort::Fast
        {
            self.learn_from_edge(from, block);
        }

        self.b.block = block;
        self.pending.extend(self.b.func[block].insts.drain(..).rev());
        while let Some(value) = self.pending.pop() {
            self.visit(value);
        }
        self.fold_terminator(block);
        self.memory.leave(block);
    }

    /// The edge is the only way into `block`.
    fn learn_from_edge(&mut self, from: Block, block: Block) {
        let (cx, func) = (&mut *self.b.cx, &*self.b.func);
        let mut learn = |value: Value, constant: Value| {
            if !value.is_const() {
                self.known.resize(func.insts.len(), None);
                self.known[value.index()] = Some((block, constant));
            }
        };
        match func[from].terminator {
            Terminator::Branch(condition, [if_true, _])
                if func.inst(condition).is_some_and(|it| it.op != LEAVE_LOOP) =>
            {
                learn(condition, cx.bool(block == if_true));
                let shows_equal = Op::Compare(if block == if_true { Predicate::Eq } else { Predicate::Ne });
                if let Some([value, constant]) = func.operands_of(condition, shows_equal)
                    && cx.as_bits(constant).is_some()
                {
                    learn(value, constant);
                }
            }
            Terminator::Switch { value, ref cases, ref targets } => {
                if let Some(case) = targets[1..].iter().take(MAX_LEARNED_CASES).position(|&target| target == block) {
                    learn(value, cx.int(func.type_of(cx, value), cases[case]));
                }
            }
            _ => {}
        }
    }

    fn visit(&mut self, value: Value) {
        let (block, built_from) = (self.b.block, self.b.func[self.b.block].insts.len());
        self.b.func.resolve_operands(value);
        self.b.imitate(value);
        if let Some(simpler) = self.simpler(value) {
            // What was built for it gets the same treatment.
            for &built in &self.b.func[block].insts[built_from..] {
                self.uses.note(self.b.func, built);
            }
            self.pending.extend(self.b.func[block].insts.drain(built_from..).rev());
            return self.replace(value, simpler);
        }
        if self.effort == Effort::Fast
            && let Some(earlier) = self.earlier_equal(value)
        {
            if !earlier.is_const() {
                let flags = self.b.func[value].flags;
                self.b.func[earlier].flags |= flags;
            }
            return self.replace(value, earlier);
        }
        if value.index() >= self.block_of.len() {
            self.block_of.resize(self.b.func.insts.len(), None.into());
        }
        self.block_of[value.index()] = block.into();
        self.b.func[block].insts.push(value);
    }

    #[inline]
    fn replace(&mut self, old: Value, new: Value) {
        self.uses.replace(self.b.func, old, new);
        self.b.func.replace(old, new);
    }

    fn simpler(&mut self, value: Value) -> Option<Value> {
        let (op, ty) = (self.b.func[value].op, self.b.func[value].ty);
        match op {
            Op::Phi => return self.trivial_phi(value),
            Op::Element(_) => {
                self.b.func[value].ty = self.b.type_of(self.b.func[value].args[0]);
                return None;
            }
            Op::Select | Op::Compare(_) => self.b.func[value].args[0] = self.settled(self.b.func[value].args[0]),
            Op::Store | Op::Alloca(_) | Op::External(_) | Op::Handle(_) => return None,
            _ => {}
        }
        if op.is_commutative() {
            // Constants are the highest values, so they go second.
            let args = &mut self.b.func[value].args[..2];
            (args[0], args[1]) = (args[0].min(args[1]), args[0].max(args[1]));
        }
        let args = copy_args(&self.b.func[value].args);
        if let Some(folded) = fold(&mut self.b, op, ty, &args) {
            return Some(folded);
        }
        if self.effort == Effort::Legal {
            return algebra::constant_lane(&mut self.b, op, &args);
        }
        let is_fast = !self.b.flags.contains(InstFlags::PRECISE) && !self.b.cx.target.ieee_strict;
        algebra::apply(&mut self.b, op, ty, &args)
            .or_else(|| is_fast.then(|| fast_math::apply(&mut self.b, op, ty, &args))?)
            .or_else(|| is_fast.then(|| regroup::apply(&mut self.b, &self.uses, op, ty, &args))?)
    }

    fn earlier_equal(&mut self, value: Value) -> Option<Value> {
        let (cx, func, block) = (&mut *self.b.cx, &mut *self.b.func, self.b.block);
        let op = func[value].op;
        let context = match op.effects(cx) {
            Effects::Pure if matches!(op, Op::Alloca(_) | LEAVE_LOOP) => return None,
            Effects::Pure if op == Op::Phi => block.index() as u64,
            Effects::Pure => 0,
            Effects::Read => match self.memory.read(cx, func, value) {
                Seen::Stored(stored) => return Some(func.resolve(stored)),
                Seen::State(state) => state.into(),
            },
            Effects::Convergent => (block.index() as u64) << 32 | u64::from(self.memory.lanes_state(cx, func, value)),
            Effects::Write => {
                self.memory.write(cx, func, value);
                return None;
            }
        };
        self.numbering.find_or_add(func, value, context, block, |earlier| self.dominators.dominates(earlier, block))
    }

    /// A constant, if a branch on the way here has settled the value.
    fn settled(&self, value: Value) -> Value {
        match self.known.get(value.index()) {
            Some(&Some((scope, constant))) if !value.is_const() && self.dominators.dominates(scope, self.b.block) => {
                constant
            }
            _ => value,
        }
    }

    fn fold_terminator(&mut self, block: Block) {
        let Some(operand) = self.b.func[block].terminator.operand() else { return };
        let mut operand = self.settled(self.b.func.resolve(operand));
        if let Some(target) = taken_successor(self.b.cx, &self.b.func[block].terminator, operand) {
            return self.b.func.keep_only_successor(block, target);
        }
        let negated = algebra::negated(&self.b, operand);
        let terminator = &mut self.b.func[block].terminator;
        if let (Terminator::Branch(_, targets), Some(negated)) = (&mut *terminator, negated) {
            targets.reverse();
            operand = negated;
        }
        terminator.operand_mut().into_iter().for_each(|slot| *slot = operand);
    }
}

const LEAVE_LOOP: Op = Op::Intrinsic(Intrinsic::LeaveLoop);

//! Removal of everything that no side effect depends on.

use cranelift_entity::EntityRef;
use hlslc_ir::{Block, Context, Dominators, Effects, Function, Loops, Op, PostDominators, Terminator, TypeData, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Assumes that all is dead until shown otherwise, so cycles of phis, whole branches and loops, the stores to a local
/// that is never read, and the operands of unused lanes all go.
pub fn remove_dead_code(cx: &mut Context, func: &mut Function) {
    let order = func.remove_unreachable_blocks();
    let post_dominators = (order.len() > 1).then(|| PostDominators::new(func, &order));
    let Liveness { lanes, is_branch_live, .. } = Liveness::new(cx, func, &order, post_dominators.as_ref());

    let is_live = |value: Value| value.is_const() || lanes[value.index()] != 0;
    for &block in &order {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.retain(|&value| is_live(value));
        for &value in insts.iter().filter(|value| lanes[value.index()] != ALL) {
            for position in 0..func[value].args.len() {
                let arg = func[value].args[position];
                if !is_live(arg) {
                    func[value].args[position] = cx.undef(func[arg].ty);
                }
            }
        }
        func[block].insts = insts;
    }

    let mut removed_branch = false;
    for &block in order.iter().filter(|block| !is_branch_live[block.index()]) {
        if func[block].terminator.successors().len() > 1
            && let Some(join) = post_dominators.as_ref().and_then(|tree| tree.parent(block))
        {
            // A live phi there would have made this branch live.
            func.clear_terminator(block);
            func.terminate(block, Terminator::Jump(join));
            removed_branch = true;
        }
    }
    if removed_branch {
        crate::simplify::tidy_blocks(cx, func, crate::Effort::Legal);
    }
}

/// A bit for each lane of a short vector. Anything else is live as a whole.
type Lanes = u8;
const ALL: Lanes = Lanes::MAX;

struct Liveness<'a> {
    cx: &'a Context,
    func: &'a Function,
    lanes: Vec<Lanes>,
    block_of: Vec<Block>,
    /// By block: it matters whether the block runs.
    is_block_live: Vec<bool>,
    is_branch_live: Vec<bool>,
    /// By block: the blocks whose branches decide whether it runs.
    deciders: Vec<SmallVec<[Block; 4]>>,
    /// By local: the stores that live once it does.
    stores: FxHashMap<Value, Vec<Value>>,
    has_cycle: bool,
    /// Found when the first convergent instruction turns out live.
    loops: Option<Loops>,
    pending_values: Vec<Value>,
    pending_blocks: Vec<Block>,
}

impl<'a> Liveness<'a> {
    fn new(cx: &'a Context, func: &'a Function, order: &[Block], post_dominators: Option<&PostDominators>) -> Self {
        let mut live = Liveness {
            cx,
            func,
            lanes: vec![0; func.insts.len()],
            block_of: vec![Function::ENTRY; func.insts.len()],
            is_block_live: vec![false; func.blocks.len()],
            is_branch_live: vec![false; func.blocks.len()],
            deciders: vec![SmallVec::new(); func.blocks.len()],
            stores: FxHashMap::default(),
            has_cycle: false,
            loops: None,
            pending_values: Vec::new(),
            pending_blocks: Vec::new(),
        };
        let mut is_seen = vec![false; func.blocks.len()];
        for &block in order {
            live.has_cycle |= func[block].predecessors.iter().any(|from| !is_seen[from.index()]);
            is_seen[block.index()] = true;
            for &value in &func[block].insts {
                live.block_of[value.index()] = block;
                if func[value].op.effects(cx) == Effects::Write {
                    live.note_write(value);
                }
            }
            match post_dominators.and_then(|tree| tree.parent(block)) {
                None => live.mark_branch(block),
                Some(_) if func[block].terminator.successors().len() == 1 => continue,
                Some(_) => {}
            }
            if let Some(tree) = post_dominators {
                live.note_branch(tree, block);
            }
        }
        live.propagate();
        live
    }

    fn note_write(&mut self, value: Value) {
        let func = self.func;
        let root = func.operands_of(value, Op::Store).map(|[pointer, _]| func.root(pointer));
        match root.filter(|&root| func.inst(root).is_some_and(|inst| matches!(inst.op, Op::Alloca(_)))) {
            Some(local) => self.stores.entry(local).or_default().push(value),
            None => self.mark(value, ALL),
        }
    }

    fn note_branch(&mut self, tree: &PostDominators, branch: Block) {
        let join = tree.parent(branch);
        for &successor in self.func[branch].terminator.successors() {
            let mut next = Some(successor);
            while let Some(block) =
                next.filter(|block| next != join && self.deciders[block.index()].last() != Some(&branch))
            {
                self.deciders[block.index()].push(branch);
                next = tree.parent(block);
            }
        }
    }

    #[inline]
    fn mark(&mut self, value: Value, lanes: Lanes) {
        if !value.is_const() && lanes & !self.lanes[value.index()] != 0 {
            self.lanes[value.index()] |= lanes;
            self.pending_values.push(value);
        }
    }

    #[inline]
    fn mark_block(&mut self, block: Block) {
        if !std::mem::replace(&mut self.is_block_live[block.index()], true) {
            self.pending_blocks.push(block);
        }
    }

    fn mark_branch(&mut self, block: Block) {
        if !std::mem::replace(&mut self.is_branch_live[block.index()], true) {
            self.mark_block(block);
            if let Some(operand) = self.func[block].terminator.operand() {
                self.mark(operand, ALL);
            }
        }
    }

    fn propagate(&mut self) {
        let mut has_live_phi = vec![false; self.func.blocks.len()];
        loop {
            while let Some(value) = self.pending_values.pop() {
                let block = self.block_of[value.index()];
                self.mark_block(block);
                self.mark_operands(value);
                if self.depends_on_lanes(value) {
                    self.mark_loops_around(block);
                }
                if self.func[value].op == Op::Phi && !std::mem::replace(&mut has_live_phi[block.index()], true) {
                    self.func[block].predecessors.iter().for_each(|&from| self.mark_branch(from));
                }
            }
            let Some(block) = self.pending_blocks.pop() else { return };
            std::mem::take(&mut self.deciders[block.index()]).into_iter().for_each(|branch| self.mark_branch(branch));
        }
    }

    fn depends_on_lanes(&self, value: Value) -> bool {
        let op = self.func[value].op;
        matches!(op, Op::Intrinsic(_) | Op::External(_)) && op.effects(self.cx) == Effects::Convergent
    }

    /// Even if every lane runs the block exactly once, the loop decides which lanes run it together.
    fn mark_loops_around(&mut self, block: Block) {
        if self.has_cycle {
            let loops = self.loops.take().unwrap_or_else(|| Loops::new(self.func, &Dominators::new(self.func)));
            loops.enclosing(block).for_each(|id| self.mark_block(loops[id].header));
            self.loops = Some(loops);
        }
    }

    #[inline]
    fn mark_operands(&mut self, value: Value) {
        let (func, types) = (self.func, &self.cx.types);
        let (inst, lanes) = (&func[value], self.lanes[value.index()]);
        let is_short_vector = |ty| matches!(types[ty], TypeData::Vector(_, count) if count < Lanes::BITS);
        match inst.op {
            Op::Alloca(_) => self.stores.remove(&value).into_iter().flatten().for_each(|store| self.mark(store, ALL)),
            Op::Extract
                if let Some(lane) = self.cx.as_u32(inst.args[1]).filter(|&lane| lane < Lanes::BITS)
                    && func.inst(inst.args[0]).is_some_and(|vector| is_short_vector(vector.ty)) =>
            {
                self.mark(inst.args[0], 1 << lane);
            }
            _ if lanes == ALL => inst.args.iter().for_each(|&arg| self.mark(arg, ALL)),
            Op::Construct => {
                let used = inst.args.iter().enumerate().filter(|(lane, _)| lanes >> lane & 1 != 0);
                used.for_each(|(_, &arg)| self.mark(arg, ALL));
            }
            op => {
                let keeps_lanes = op == Op::Phi || op.is_lanewise();
                for &arg in inst.args.iter().filter(|arg| !arg.is_const()) {
                    let is_alike = keeps_lanes && types.lanes(func[arg].ty) == types.lanes(inst.ty);
                    self.mark(arg, if is_alike { lanes } else { ALL });
                }
            }
        }
    }
}

/// Removes those of `candidates`, all without side effects, that only others among them use.
pub(crate) fn remove_unused(func: &mut Function, candidates: Vec<Value>) {
    if candidates.is_empty() {
        return;
    }
    let mut is_unused = vec![false; func.insts.len()];
    candidates.iter().for_each(|value| is_unused[value.index()] = true);
    let others = func.placed_insts().filter(|value| !is_unused[value.index()]).flat_map(|value| &func[value].args);
    let branches = func.blocks.values().filter_map(|block| block.terminator.operand());
    let mut used: Vec<Value> =
        others.copied().chain(branches).filter(|arg| !arg.is_const() && is_unused[arg.index()]).collect();
    while let Some(value) = used.pop() {
        if !value.is_const() && std::mem::take(&mut is_unused[value.index()]) {
            used.extend(&func[value].args);
        }
    }
    for block in func.blocks.values_mut() {
        block.insts.retain(|value| !is_unused[value.index()]);
    }
}

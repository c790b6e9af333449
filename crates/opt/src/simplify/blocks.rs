//! Tidying the control-flow graph: joining blocks, skipping empty ones, and turning small branches into selects.

use cranelift_entity::EntityRef;
use hlslc_ir::fold::fold;
use hlslc_ir::{Args, BinaryOp, Block, BlockData, Builder, Context, Function, Hint, Intrinsic, Op, Terminator, Value};

use super::{Effort, LEAVE_LOOP, algebra};

/// The most scalar operations that both sides of a branch together may cost, to be run unconditionally.
const MAX_SPECULATED: u32 = 8;
const MAX_FLATTENED: u32 = 64;

/// Says whether it made a choice between constants, which another sweep could fold into its users.
pub(crate) fn tidy_blocks(cx: &mut Context, func: &mut Function, effort: Effort) -> bool {
    let order = func.remove_unreachable_blocks();
    let mut is_header = vec![false; func.blocks.len()];
    let mut is_seen = vec![false; func.blocks.len()];
    for &block in &order {
        is_header[block.index()] = func[block].predecessors.iter().any(|from| !is_seen[from.index()]);
        is_seen[block.index()] = true;
        if !is_header[block.index()] {
            func[block].loop_hint = None;
        }
    }
    let mut tidier = Tidier {
        b: Builder::new(cx, func, Function::ENTRY),
        is_header,
        effort,
        replaced_values: false,
        chose_constants: false,
    };
    for block in order {
        let mut next = Some(block);
        while let Some(block) = next {
            next = tidier.tidy(block);
        }
    }
    let Tidier { replaced_values, chose_constants, .. } = tidier;
    if replaced_values {
        func.resolve_aliases();
    }
    chose_constants
}

struct Tidier<'a> {
    b: Builder<'a>,
    is_header: Vec<bool>,
    effort: Effort,
    replaced_values: bool,
    chose_constants: bool,
}

impl Tidier<'_> {
    /// Gives the block's predecessor if that deserves another look.
    fn tidy(&mut self, block: Block) -> Option<Block> {
        let mut changed = false;
        while self.absorb_successor(block) || self.make_selects(block) || self.skip_empty_successors(block) {
            changed = true;
        }
        match self.b.func[block] {
            BlockData { ref predecessors, terminator: Terminator::Jump(_), .. }
                if changed && predecessors.len() == 1 =>
            {
                Some(predecessors[0])
            }
            _ => None,
        }
    }

    fn absorb_successor(&mut self, block: Block) -> bool {
        let func = &mut *self.b.func;
        let Terminator::Jump(next) = func[block].terminator else { return false };
        if func[next].predecessors.len() != 1 || next == block {
            return false;
        }
        for phi in func.live_phis(next) {
            func.replace(phi, func[phi].args[0]);
            self.replaced_values = true;
        }
        func.move_terminator(next, block);
        let absorbed = std::mem::take(&mut func[next]);
        for value in absorbed.insts {
            if func[value].op != Op::Alias {
                func[block].insts.push(value);
            }
        }
        true
    }

    /// Where a block with one way in and one way out leads.
    fn arm_target(&self, arm: Block) -> Option<Block> {
        match self.b.func[arm].terminator {
            Terminator::Jump(target) if self.b.func[arm].predecessors.len() == 1 => Some(target),
            _ => None,
        }
    }

    /// Leads edges past blocks that have nothing but phis. Preheaders and latches stay.
    fn skip_empty_successors(&mut self, block: Block) -> bool {
        let mut changed = false;
        for position in 0..self.b.func[block].terminator.successors().len() {
            let func = &mut *self.b.func;
            let empty = func[block].terminator.successors()[position];
            let Terminator::Jump(target) = func[empty].terminator else { continue };
            let (phis_only, is_join) =
                (func.phis(empty).len() == func[empty].insts.len(), func[target].predecessors.len() > 1);
            // A block that leads to a join dominates nothing else, so only the join's phis can use its own.
            let is_empty = func[empty].insts.is_empty() || (phis_only && is_join);
            if !is_empty || self.is_header[empty.index()] || self.is_header[target.index()] {
                continue;
            }
            let phis = func.live_phis(target);
            if !phis.is_empty() && func[block].terminator.successors().contains(&target) {
                continue;
            }
            let [edge_in, edge_out] =
                [(block, empty), (empty, target)].map(|(from, to)| func.edge_index(from, to).unwrap_or(0));
            func[block].terminator.successors_mut()[position] = target;
            func[target].predecessors.push(block);
            for phi in phis {
                let operand = func.resolve(func[phi].args[edge_out]);
                let operand = if func[empty].insts.contains(&operand) { func[operand].args[edge_in] } else { operand };
                func[phi].args.push(operand);
            }
            func.remove_predecessor(empty, block);
            if func[empty].predecessors.is_empty() {
                func.clear_terminator(empty);
                func[empty].insts.clear();
            } else if func[empty].predecessors.len() == 1 {
                for phi in std::mem::take(&mut func[empty].insts) {
                    func.replace(phi, func[phi].args[0]);
                    self.replaced_values = true;
                }
            }
            changed = true;
        }
        let func = &mut *self.b.func;
        if let [first, ref others @ ..] = *func[block].terminator.successors()
            && !others.is_empty()
            && others.iter().all(|&other| other == first)
        {
            func.keep_only_successor(block, first);
            changed = true;
        }
        changed
    }

    fn make_selects(&mut self, block: Block) -> bool {
        let func = &*self.b.func;
        let Terminator::Branch(condition, sides) = func[block].terminator else { return false };
        let (join, sources) = match sides.map(|side| self.arm_target(side)) {
            [Some(a), Some(b)] if a == b => (a, sides),
            [Some(a), _] if a == sides[1] => (a, [sides[0], block]),
            [_, Some(b)] if b == sides[0] => (b, [block, sides[1]]),
            _ => return false,
        };
        let budget = match func[block].branch_hint {
            _ if self.effort == Effort::Legal => return false,
            Some(Hint::Branch) => return false,
            Some(Hint::Flatten) => MAX_FLATTENED,
            _ => MAX_SPECULATED,
        };
        let arms = sources.into_iter().filter(|&source| source != block);
        let mut speculated = arms.clone().flat_map(|arm| &func[arm].insts);
        let cost = speculated.try_fold(0, |sum, &value| Some(sum + self.cost(value)?).filter(|&sum| sum <= budget));
        let condition = func.resolve(condition);
        if cost.is_none() || func.inst(condition).is_some_and(|inst| inst.op == LEAVE_LOOP) {
            return false;
        }
        let (phis, edges) = (func.live_phis(join), sources.map(|source| func.edge_index(source, join).unwrap_or(0)));
        if phis.iter().any(|&phi| self.b.cx.types.is_pointer(func[phi].ty)) {
            return false;
        }

        self.b.block = block;
        for arm in arms.clone() {
            let insts = std::mem::take(&mut self.b.func[arm].insts);
            self.b.func[block].insts.extend(insts);
        }
        let mut selects = Args::new();
        for &phi in &phis {
            let [if_true, if_false] = edges.map(|edge| self.b.func.resolve(self.b.func[phi].args[edge]));
            self.b.imitate(phi);
            (self.b.loc, self.b.inlined_at) = (self.b.func[block].loc, self.b.func[block].inlined_at);
            let (ty, args) = (self.b.func[phi].ty, [condition, if_true, if_false]);
            let simpler =
                fold(&mut self.b, Op::Select, ty, &args).or_else(|| algebra::apply(&mut self.b, Op::Select, ty, &args));
            let select = simpler.unwrap_or_else(|| self.b.append(Op::Select, ty, &args));
            self.chose_constants |= select.is_const() || (if_true.is_const() && if_false.is_const());
            selects.push(select);
        }
        let func = &mut *self.b.func;
        func.clear_terminator(block);
        arms.for_each(|arm| func.clear_terminator(arm));
        func.terminate(block, Terminator::Jump(join));
        for (phi, select) in phis.into_iter().zip(selects) {
            func[phi].args.push(select);
            self.replaced_values = true;
        }
        true
    }

    /// `None` for what must not run unless it was asked for.
    fn cost(&self, value: Value) -> Option<u32> {
        use BinaryOp::{FDiv, FRem, SDiv, SRem, UDiv, URem};
        use Intrinsic::{FAbs, FMad, FMax, FMin, SMax, SMin, Saturate, UMax, UMin};
        let (cx, inst) = (&*self.b.cx, &self.b.func[value]);
        let each = match inst.op {
            Op::Construct | Op::Alias => 0,
            Op::Extract if inst.args[1].is_const() => 0,
            Op::Binary(UDiv | SDiv | URem | SRem | FRem) => return None,
            Op::Binary(FDiv) => 2,
            Op::Binary(_) | Op::FNeg | Op::Compare(_) | Op::Cast(_) | Op::Select => 1,
            Op::Intrinsic(FAbs | Saturate | FMin | FMax | FMad | SMin | SMax | UMin | UMax) => 1,
            _ => return None,
        };
        Some(each * cx.types.lanes(inst.ty))
    }
}

//! Decides where each block goes: nested at its predecessor, or after some construct.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Block, Dominators, Effects, Function, Intrinsic, LoopId, Loops, Op, Terminator};
use smallvec::SmallVec;

/// Code behind one of several exits from a loop stays inside it, and so needs no flag, up to this many instructions.
const SMALL_EXIT: u32 = 100;
/// The same for the loop's own test, which most lanes leave by.
const SMALL_NORMAL_EXIT: u32 = 12;

#[derive(Clone, Default)]
pub struct BlockPlan {
    /// The block goes where the edge from its immediate dominator is.
    pub is_nested: bool,
    /// The blocks that come, in this order, after the construct that this one starts. A preheader has its loop's.
    pub followers: SmallVec<[Block; 2]>,
    /// For a loop's header: the latch if that can be the continue target, or else the header itself.
    pub resumes_at: Option<Block>,
    /// For a case that is the last follower of another, which falls into it: their switch.
    pub fallen_into_case_of: Option<Block>,
    /// The instructions in all that the block dominates.
    pub size: u32,
    /// Among them is a loop, or something that shows which lanes run together.
    needs_convergence: bool,
}

impl BlockPlan {
    pub fn is_fallen_into(&self) -> bool {
        self.fallen_into_case_of.is_some()
    }
}

pub struct Plan {
    pub blocks: SecondaryMap<Block, BlockPlan>,
}

struct Planner<'a> {
    func: &'a Function,
    dominators: Dominators,
    /// As they were before the edges of `LeaveLoop` went.
    loops: Loops,
    /// For each preheader that is newer than `loops`: the header.
    new_preheaders: SecondaryMap<Block, Option<Block>>,
    blocks: SecondaryMap<Block, BlockPlan>,
}

impl Plan {
    /// Also gives each loop a preheader, and removes the edges that are never taken.
    pub fn new(func: &mut Function) -> Plan {
        func.remove_unreachable_blocks();
        let mut dominators = Dominators::new(func);
        let loops = Loops::new(func, &dominators);
        let old_count = func.blocks.len();
        let new_preheaders = add_preheaders(func, &loops);
        if remove_false_edges(func, dominators.order()) || func.blocks.len() > old_count {
            func.remove_unreachable_blocks();
            dominators = Dominators::new(func);
        }
        let mut blocks = SecondaryMap::new();
        blocks.resize(func.blocks.len());
        let mut planner = Planner { func, dominators, loops, new_preheaders, blocks };
        planner.find_continue_targets();
        planner.measure();
        planner.place_blocks();
        planner.find_fall_through();
        Plan { blocks: planner.blocks }
    }
}

fn add_preheaders(func: &mut Function, loops: &Loops) -> SecondaryMap<Block, Option<Block>> {
    let mut added = SecondaryMap::new();
    for id in loops.ids() {
        let (header, enters) = (loops[id].header, |block: Block| !loops[id].latches.contains(&block));
        let mut entries = func[header].predecessors.iter().filter(|&&block| enters(block));
        let first_jumps = entries.next().is_some_and(|&block| matches!(func[block].terminator, Terminator::Jump(_)));
        if !first_jumps || entries.next().is_some() {
            added[func.split_predecessors(header, enters)] = Some(header);
        }
    }
    added
}

fn remove_false_edges(func: &mut Function, blocks: &[Block]) -> bool {
    let mut changed = false;
    for &block in blocks {
        if let Terminator::Branch(condition, [taken, other]) = func[block].terminator
            && (taken == other || func.inst(condition).is_some_and(|it| it.op == Op::Intrinsic(Intrinsic::LeaveLoop)))
        {
            func.keep_only_successor(block, taken);
            changed = true;
        }
    }
    changed
}

fn shows_convergence(op: Op) -> bool {
    use Intrinsic::*;
    matches!(op, Op::Intrinsic(intrinsic) if intrinsic.effects() == Effects::Convergent
        || intrinsic.is_barrier()
        || matches!(intrinsic, SetMeshOutputCounts | DispatchMesh))
}

impl Planner<'_> {
    /// The loops around a block, innermost first, without those that no longer repeat.
    fn enclosing(&self, block: Block) -> impl Iterator<Item = LoopId> {
        let header = self.new_preheaders[block];
        let all = self.loops.enclosing(header.unwrap_or(block)).skip(usize::from(header.is_some()));
        all.filter(|&id| self.blocks[self.loops[id].header].resumes_at.is_some())
    }

    /// The loops that contain `from` but not `to`, innermost first.
    fn loops_left(&self, from: Block, to: Block) -> impl Iterator<Item = LoopId> {
        let is_entry = self.loops.headed_by(to).is_some() && !self.dominators.dominates(to, from);
        let kept = self.enclosing(if is_entry { from } else { to }).next();
        self.enclosing(from).take_while(move |&id| Some(id) != kept)
    }

    fn find_continue_targets(&mut self) {
        for id in self.loops.ids() {
            let header = self.loops[id].header;
            let mut latches =
                self.func[header].predecessors.iter().filter(|&&it| self.dominators.dominates(header, it));
            let Some(&latch) = latches.next() else { continue };
            let repeats_or_leaves =
                |&next: &Block| next == header || !self.loops.contains(id, self.new_preheaders[next].unwrap_or(next));
            let terminator = &self.func[latch].terminator;
            let fits = latches.next().is_none()
                && self.loops.innermost(latch) == Some(id)
                && !matches!(terminator, Terminator::Switch { .. })
                && terminator.successors().iter().all(repeats_or_leaves);
            self.blocks[header].resumes_at = Some(if fits { latch } else { header });
        }
    }

    fn measure(&mut self) {
        for &block in self.dominators.order().iter().rev() {
            let (insts, plan) = (&self.func[block].insts, &mut self.blocks[block]);
            plan.size += insts.len() as u32 + 1;
            plan.needs_convergence = plan.needs_convergence
                || plan.resumes_at.is_some()
                || insts.iter().any(|&value| shows_convergence(self.func[value].op));
            let (size, needs_convergence) = (plan.size, plan.needs_convergence);
            if let Some(parent) = self.dominators.parent(block) {
                self.blocks[parent].size += size;
                self.blocks[parent].needs_convergence |= needs_convergence;
            }
        }
    }

    fn is_continue_target(&self, block: Block) -> bool {
        let header = self.enclosing(block).next().map(|id| self.loops[id].header);
        header.is_some_and(|header| header != block && self.blocks[header].resumes_at == Some(block))
    }

    fn place_blocks(&mut self) {
        let mut exit_counts = SecondaryMap::<LoopId, u32>::new();
        for &from in self.dominators.order() {
            for &to in self.func[from].terminator.successors() {
                self.loops_left(from, to).for_each(|id| exit_counts[id] += 1);
            }
        }
        for position in 1..self.dominators.order().len() {
            let block = self.dominators.order()[position];
            let Some(parent) = self.dominators.parent(block).filter(|_| !self.is_continue_target(block)) else {
                continue;
            };
            let plan = &self.blocks[block];
            let is_join = plan.resumes_at.is_none() && self.func[block].predecessors.iter().any(|&it| it != parent);
            let owner = match self.loops_left(parent, block).last() {
                None => is_join.then_some(parent),
                Some(id) => {
                    let limit = if self.blocks[parent].resumes_at.is_some() { SMALL_NORMAL_EXIT } else { SMALL_EXIT };
                    let follows = is_join
                        || plan.needs_convergence
                        || plan.size > limit
                        || exit_counts[id] == 1
                        || self.is_continue_target(parent);
                    self.dominators.parent(self.loops[id].header).filter(|_| follows)
                }
            };
            match owner {
                Some(owner) => self.blocks[owner].followers.push(block),
                None => self.blocks[block].is_nested = true,
            }
        }
    }

    /// Moves a case that one other case runs into from after the switch to the end of that other case.
    fn find_fall_through(&mut self) {
        // Inner switches first, so that a case's own followers are final before it gains one.
        for position in (0..self.dominators.order().len()).rev() {
            let switch = self.dominators.order()[position];
            let Terminator::Switch { targets, .. } = &self.func[switch].terminator else { continue };
            let mut followers = std::mem::take(&mut self.blocks[switch].followers);
            let last = followers.last().copied();
            followers.retain(|&mut case| {
                let may_be_merge = Some(case) == last && (case == targets[0] || targets.len() < 3);
                let source = self.falling_case(switch, case).filter(|_| !may_be_merge);
                if let Some(source) = source {
                    self.blocks[source].followers.push(case);
                    self.blocks[case].fallen_into_case_of = Some(switch);
                }
                source.is_none()
            });
            self.blocks[switch].followers = followers;
        }
    }

    fn falling_case(&self, switch: Block, case: Block) -> Option<Block> {
        let predecessors = &self.func[case].predecessors;
        // Lanes that enter a case from two sides need not meet in it.
        if self.blocks[case].needs_convergence || !predecessors.contains(&switch) {
            return None;
        }
        let others = predecessors.iter().copied().filter(|&block| block != switch);
        let common = others.reduce(|a, b| self.dominators.common(a, b))?;
        let ancestors = std::iter::successors(Some(common), |&block| self.dominators.parent(block));
        let source = ancestors.take_while(|&block| block != switch).last()?;
        let plan = &self.blocks[source];
        let falls_elsewhere = plan.followers.last().is_some_and(|&last| self.blocks[last].is_fallen_into());
        ((plan.is_nested || plan.is_fallen_into()) && !falls_elsewhere).then_some(source)
    }
}

//! Builds the constructs that a [`Plan`] calls for.
//!
//! All edges are taken off the graph first. Each is then carried outwards, with the values that it gives to its
//! target's phis, until it can be attached.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Args, Block, Context, EdgeIndices, Function, Inst, Op, Terminator, Type, Value};
use hlslc_source::{Diagnostics, Loc};
use smallvec::SmallVec;

use super::plan::{BlockPlan, Plan};
use super::{Merge, Merges};

/// SPIR-V's limit is 1023, and one-case switches take some of that.
const DEEPEST_NESTING: u32 = 900;
/// With more edges than this, as an unrolled loop's `break` has, a switch is smaller than nested selections.
const MOST_FALLING_EDGES: usize = 16;

pub struct Nested {
    pub merges: Merges,
    pub has_flags: bool,
}

/// An edge that is not attached: the terminator of `from` names `target`, which does not list it yet.
struct Edge {
    from: Block,
    target: Block,
    /// One for each phi of the target.
    values: Args,
}

enum Flow {
    /// The region goes on with this block.
    Continues(Block),
    /// The region is over. The edge, if any, leads to what comes next.
    Ends(Option<Edge>),
}

/// The edges into a block, before they were taken off.
#[derive(Clone, Default)]
struct Incoming {
    predecessors: SmallVec<[Block; 4]>,
    phi_operands: Vec<Args>,
}

struct Nester<'a> {
    cx: &'a mut Context,
    func: &'a mut Function,
    plan: SecondaryMap<Block, BlockPlan>,
    incoming: SecondaryMap<Block, Incoming>,
    edges: EdgeIndices,
    /// For a block that was given another's terminator: the one that had it first.
    origin: SecondaryMap<Block, Option<Block>>,
    /// Edges that wait for the loop or switch around them to end.
    breaks: Vec<Edge>,
    loop_depth: u32,
    /// For a follower: the loop depth of the construct that it follows.
    follower_depth: SecondaryMap<Block, Option<u32>>,
    nesting: u32,
    too_deep: Option<Loc>,
    result: Nested,
}

pub fn nest(cx: &mut Context, func: &mut Function, plan: Plan, diagnostics: &mut Diagnostics) -> Option<Nested> {
    let mut incoming = SecondaryMap::with_capacity(func.blocks.len());
    for block in func.blocks.keys() {
        let phi_operands = func.live_phis(block).iter().map(|&phi| std::mem::take(&mut func[phi].args)).collect();
        incoming[block] = Incoming { predecessors: std::mem::take(&mut func[block].predecessors), phi_operands };
    }
    let mut nester = Nester {
        cx,
        func,
        plan: plan.blocks,
        incoming,
        edges: EdgeIndices::default(),
        origin: SecondaryMap::new(),
        breaks: Vec::new(),
        loop_depth: 0,
        follower_depth: SecondaryMap::new(),
        nesting: 0,
        too_deep: None,
        result: Nested { merges: Merges::new(), has_flags: false },
    };
    nester.region(Function::ENTRY, None);
    if let Some(loc) = nester.too_deep {
        diagnostics.error(loc, format!("control flow is nested more than {DEEPEST_NESTING} deep, too deep for SPIR-V"));
        return None;
    }
    debug_assert!(nester.breaks.is_empty());
    Some(nester.result)
}

impl Nester<'_> {
    /// Places `block` and all that the plan puts in or after it. Only edges to `next` may fall out of the end.
    fn region(&mut self, mut block: Block, next: Option<Block>) -> Option<Edge> {
        if self.nesting == DEEPEST_NESTING {
            self.too_deep = Some(self.func[block].loc);
            return None;
        }
        self.nesting += 1;
        let falling = loop {
            let flow = match self.plan[block].resumes_at {
                Some(resume) => Flow::Ends(self.repeat(block, resume, next)),
                None if self.plan[block].followers.is_empty() => self.branch(block, next),
                None => Flow::Continues(self.sequence(block)),
            };
            match flow {
                Flow::Continues(following) => block = following,
                Flow::Ends(falling) => break falling,
            }
        };
        self.nesting -= 1;
        falling
    }

    /// Places a block's own construct and all its followers but the last, which it gives.
    fn sequence(&mut self, block: Block) -> Block {
        let followers = std::mem::take(&mut self.plan[block].followers);
        for &follower in &followers {
            self.follower_depth[follower] = Some(self.loop_depth);
        }
        let is_two_way = matches!(self.func[block].terminator, Terminator::Branch(..));
        let (mark, mut current) = (self.breaks.len(), self.split_terminator(block));
        for follower in followers {
            let is_crowded = is_two_way && self.incoming[follower].predecessors.len() > MOST_FALLING_EDGES;
            let mut falling = self.region(current, Some(follower).filter(|_| !is_crowded));
            if self.breaks[mark..].iter().any(|edge| edge.target == follower) {
                let switch = self.insert_switch(block);
                falling = self.end_switch(switch, falling.into_iter().collect(), mark, Some(follower));
            }
            if let Some(edge) = falling {
                self.attach(edge);
            }
            current = follower;
        }
        current
    }

    fn branch(&mut self, block: Block, next: Option<Block>) -> Flow {
        match self.func[block].terminator {
            Terminator::Jump(target) if self.plan[target].is_nested => Flow::Continues(self.enter(block, target)),
            Terminator::Jump(target) => Flow::Ends(self.arm(block, target, next)),
            Terminator::Branch(_, targets) => self.select(block, targets, next),
            Terminator::Switch { .. } => Flow::Ends(self.switch(block, next)),
            Terminator::Return(_) | Terminator::Unreachable => Flow::Ends(None),
        }
    }

    fn enter(&mut self, from: Block, target: Block) -> Block {
        self.attach(self.edge(from, target));
        target
    }

    fn arm(&mut self, from: Block, target: Block, next: Option<Block>) -> Option<Edge> {
        if self.plan[target].is_nested {
            self.enter(from, target);
            return self.region(target, next);
        }
        self.fall_or_break(self.edge(from, target), next)
    }

    fn fall_or_break(&mut self, edge: Edge, next: Option<Block>) -> Option<Edge> {
        if Some(edge.target) == next {
            return Some(edge);
        }
        self.breaks.push(edge);
        None
    }

    fn select(&mut self, block: Block, mut targets: [Block; 2], next: Option<Block>) -> Flow {
        hlslc_ir::sort_by_key(&mut targets, |&target| self.plan[target].is_nested.then_some(self.plan[target].size));
        let [lesser, greater] = targets;
        let first = self.arm(block, lesser, next);
        if !self.plan[greater].is_nested {
            // One of the two edges breaks, and a conditional break needs no construct.
            return Flow::Ends(self.arm(block, greater, next).or(first));
        }
        let Some(first) = first else {
            if self.plan[lesser].is_nested {
                self.result.merges[block] = Merge::Selection(greater);
            }
            return Flow::Continues(self.enter(block, greater));
        };
        let edges = [Some(first), self.arm(block, greater, next)].into_iter().flatten().collect();
        let (merge, falling) = self.converge(block, edges, next);
        self.result.merges[block] = Merge::Selection(merge);
        Flow::Ends(falling)
    }

    fn switch(&mut self, block: Block, next: Option<Block>) -> Option<Edge> {
        let mut targets = self.func[block].terminator.successors().to_vec();
        targets.sort_unstable();
        targets.dedup();
        self.order_cases(block, &targets);
        let (mark, mut edges) = (self.breaks.len(), Vec::new());
        for target in targets {
            if self.plan[target].fallen_into_case_of == Some(self.origin[block].unwrap_or(block)) {
                self.enter(block, target);
            } else if self.plan[target].is_nested || Some(target) == next {
                edges.extend(self.arm(block, target, next));
            } else {
                let edge = self.detour(self.edge(block, target));
                self.breaks.push(edge);
            }
        }
        self.end_switch(block, edges, mark, next)
    }

    /// SPIR-V wants a case listed right before the one that it falls into.
    fn order_cases(&mut self, switch: Block, distinct_targets: &[Block]) {
        let falls_into =
            |&case: &Block| self.plan[case].followers.last().copied().filter(|&it| self.plan[it].is_fallen_into());
        let mut ranks = SecondaryMap::<Block, usize>::new();
        let starts = distinct_targets.iter().filter(|&&case| self.plan[case].is_nested && falls_into(&case).is_some());
        for (rank, case) in starts.flat_map(|&start| std::iter::successors(Some(start), falls_into)).enumerate() {
            ranks[case] = rank + 1;
        }
        let Terminator::Switch { cases, targets, .. } = &mut self.func[switch].terminator else { return };
        let mut rows: Vec<_> = cases.iter().copied().zip(targets[1..].iter().copied()).collect();
        hlslc_ir::sort_by_key(&mut rows, |&(_, target)| ranks[target]);
        for (index, row) in rows.into_iter().enumerate() {
            (cases[index], targets[index + 1]) = row;
        }
    }

    /// Gives a switch its merge block. Breaks since `mark` go there too, unless they leave the loop's body.
    fn end_switch(&mut self, switch: Block, mut edges: Vec<Edge>, mark: usize, next: Option<Block>) -> Option<Edge> {
        let is_local = |edge: &mut Edge| self.follower_depth[edge.target] == Some(self.loop_depth);
        edges.extend(self.breaks.extract_if(mark.., is_local));
        let (merge, falling) = self.converge(switch, edges, next);
        self.result.merges[switch] = Merge::Selection(merge);
        falling
    }

    fn repeat(&mut self, header: Block, resume: Block, next: Option<Block>) -> Option<Edge> {
        let (mark, body) = (self.breaks.len(), self.split_terminator(header));
        self.plan[body].followers = std::mem::take(&mut self.plan[header].followers);
        // The edges that are still to come lead back to it.
        self.plan[header].is_nested = false;
        self.loop_depth += 1;
        let falling = self.region(body, Some(resume));
        self.loop_depth -= 1;
        let (continues, mut exits): (Vec<_>, Vec<_>) =
            self.breaks.drain(mark..).chain(falling).partition(|edge| edge.target == resume);
        let continuing = if resume == header {
            let (continuing, back_edge) = self.converge(header, continues, Some(header));
            back_edge.into_iter().for_each(|edge| self.attach(edge));
            continuing
        } else {
            continues.into_iter().for_each(|edge| self.attach(edge));
            self.enter(resume, header);
            let successors = self.func[resume].terminator.successors();
            exits.extend(successors.iter().filter(|&&it| it != header).map(|&exit| self.edge(resume, exit)));
            resume
        };
        let (merge, falling) = self.converge(header, exits, next);
        self.result.merges[header] = Merge::Loop { merge, continuing };
        falling
    }

    /// Leads `edges` to a new block, and from there on to their targets.
    fn converge(&mut self, header: Block, edges: Vec<Edge>, next: Option<Block>) -> (Block, Option<Edge>) {
        let merge = self.func.add_block_like(header);
        let mut targets: SmallVec<[Block; 4]> = edges.iter().map(|edge| edge.target).collect();
        hlslc_ir::sort_by_key(&mut targets, |&target| (Some(target) == next, target));
        targets.dedup();
        let (mut from, mut falling) = (merge, None);
        for (index, &target) in targets.iter().enumerate() {
            let values = self.merge_values(merge, &edges, target);
            let edge = Edge { from, target, values };
            if index + 1 == targets.len() {
                self.func[from].terminator = Terminator::Jump(target);
            } else {
                let truths = edges.iter().map(|edge| self.cx.bool(edge.target == target)).collect();
                let (flag, rest) = (self.add_phi(merge, Type::BOOL, truths), self.func.add_block_like(header));
                self.func[from].terminator = Terminator::Branch(flag, [target, rest]);
                self.func[rest].predecessors.push(from);
                self.result.has_flags = true;
                from = rest;
            }
            falling = self.fall_or_break(edge, next);
        }
        for edge in edges {
            let edge =
                if self.func[edge.from].terminator.successors().contains(&merge) { self.detour(edge) } else { edge };
            self.redirect(&edge, merge);
        }
        (merge, falling)
    }

    /// What the phis of `target` get from those of `edges` that lead to it, as seen from `merge`.
    fn merge_values(&mut self, merge: Block, edges: &[Edge], target: Block) -> Args {
        let own = || edges.iter().filter(|edge| edge.target == target);
        let mut values = own().next().map(|edge| edge.values.clone()).unwrap_or_default();
        for (index, value) in values.iter_mut().enumerate() {
            if own().any(|edge| edge.values[index] != *value) {
                let ty = self.func.type_of(self.cx, *value);
                let operand = |edge: &Edge| if edge.target == target { edge.values[index] } else { self.cx.undef(ty) };
                let operands = edges.iter().map(operand).collect();
                *value = self.add_phi(merge, ty, operands);
            }
        }
        values
    }

    fn add_phi(&mut self, block: Block, ty: Type, operands: Args) -> Value {
        let phi = self.func.add_inst(Inst::new(Op::Phi, ty, operands, Loc::NONE));
        self.func[block].insts.push(phi);
        phi
    }

    fn edge(&self, from: Block, target: Block) -> Edge {
        let (incoming, origin) = (&self.incoming[target], self.origin[from].unwrap_or(from));
        let mut values = Args::new();
        if !incoming.phi_operands.is_empty()
            && let Some(index) = self.edges.find(origin, target, &incoming.predecessors)
        {
            values.extend(incoming.phi_operands.iter().map(|operands| operands[index]));
        }
        Edge { from, target, values }
    }

    fn attach(&mut self, edge: Edge) {
        self.func[edge.target].predecessors.push(edge.from);
        for (index, value) in edge.values.into_iter().enumerate() {
            let phi = self.func[edge.target].insts[index];
            self.func[phi].args.push(value);
        }
    }

    fn redirect(&mut self, edge: &Edge, to: Block) {
        for successor in self.func[edge.from].terminator.successors_mut() {
            if *successor == edge.target {
                *successor = to;
            }
        }
        self.func[to].predecessors.push(edge.from);
    }

    /// Gives an edge an empty block of its own.
    fn detour(&mut self, edge: Edge) -> Edge {
        let from = self.func.add_block_like(edge.from);
        self.redirect(&edge, from);
        self.func[from].terminator = Terminator::Jump(edge.target);
        Edge { from, ..edge }
    }

    /// Moves a block's terminator to a new block, so that constructs can start between the two.
    fn split_terminator(&mut self, block: Block) -> Block {
        let tail = self.func.add_block_like(block);
        self.func.move_terminator(block, tail);
        self.func.terminate(block, Terminator::Jump(tail));
        self.origin[tail] = Some(self.origin[block].unwrap_or(block));
        tail
    }

    /// Starts a switch with nothing but a default after `block`, which ends in a jump.
    fn insert_switch(&mut self, block: Block) -> Block {
        let switch = self.func.split_edge(block, 0);
        let targets = self.func[switch].terminator.successors().into();
        self.func[switch].terminator = Terminator::Switch { value: self.cx.u32(0), cases: [].into(), targets };
        switch
    }
}

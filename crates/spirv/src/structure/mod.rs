//! Structured control flow for any reducible graph, without copying code.
//!
//! `plan` reads the dominator tree, after Ramsey's *Beyond Relooper*. A block with one predecessor nests there. A block
//! where paths join *follows* the construct of its immediate dominator, so that lanes reconverge before it. `nest` then
//! leads each edge to its follower in the cheapest way that SPIR-V allows:
//!
//! 1. It *falls* through the merge blocks of the selections around it, if no code lies between.
//! 2. It *breaks* out of a loop or a switch, which may be a one-case switch made for the purpose.
//! 3. It breaks several times. Only then does a flag say, at each merge block, where the edge was going.
//!
//! Flags add paths that are never taken, and `repair` gives values the phis that those paths need.
//!
//! Afterwards a block lists each predecessor once, however many edges join the two, so no IR pass may run.

mod nest;
mod plan;
mod repair;
#[cfg(test)]
mod tests;

use cranelift_entity::{EntityRef, SecondaryMap};
use hlslc_ir::{Block, Dominators, FuncId, Function, Linkage, Module, Terminator};
use hlslc_source::Diagnostics;

/// What a header block declares.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Merge {
    #[default]
    None,
    Selection(Block),
    Loop {
        merge: Block,
        continuing: Block,
    },
}

impl Merge {
    fn targets(self) -> impl Iterator<Item = Block> {
        let targets = match self {
            Merge::None => [None, None],
            Merge::Selection(merge) => [Some(merge), None],
            Merge::Loop { merge, continuing } => [Some(merge), Some(continuing)],
        };
        targets.into_iter().flatten()
    }
}

type Merges = SecondaryMap<Block, Merge>;

pub struct Structure {
    pub function: FuncId,
    /// Each construct's blocks lie together, before its merge block. That may be unreachable.
    pub order: Vec<Block>,
    pub merges: Merges,
    pub dominators: Dominators,
}

/// Structures the functions that were not inlined.
pub fn nest_all(module: &mut Module, diagnostics: &mut Diagnostics) -> Vec<Structure> {
    let mut structures = Vec::new();
    for (function, func) in module.functions.iter_mut().filter(|(_, func)| func.linkage == Linkage::External) {
        let plan = plan::Plan::new(func);
        let Some(nest::Nested { mut merges, has_flags }) = nest::nest(&mut module.cx, func, plan, diagnostics) else {
            continue;
        };
        let order = fuse(func, &mut merges);
        let dominators = Dominators::new(func);
        let structure = Structure { function, order, merges, dominators };
        if has_flags {
            repair::restore_dominance(&mut module.cx, func, &structure);
        }
        structures.push(structure);
    }
    structures
}

/// Reverse postorder, with a construct's merge block last and its continue target before that.
fn structured_order(func: &Function, merges: &Merges) -> Vec<Block> {
    let edges = |block| merges[block].targets().chain(func[block].terminator.successors().iter().rev().copied());
    let mut seen = vec![false; func.blocks.len()];
    let mut order = Vec::with_capacity(func.blocks.len());
    let mut stack = vec![(Function::ENTRY, edges(Function::ENTRY))];
    while let Some((block, rest)) = stack.last_mut() {
        match rest.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
            Some(next) => stack.push((next, edges(next))),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Joins the blocks that nothing keeps apart, drops phis of one value, and gives the order of what is left.
fn fuse(func: &mut Function, merges: &mut Merges) -> Vec<Block> {
    let mut order = structured_order(func, merges);
    let mut is_declared = vec![false; func.blocks.len()];
    let mut has_aliases = false;
    for &block in &order {
        merges[block].targets().for_each(|target| is_declared[target.index()] = true);
        if func[block].predecessors.len() == 1 {
            for phi in func.live_phis(block) {
                func.replace(phi, func[phi].args[0]);
                has_aliases = true;
            }
        }
    }
    let mut is_absorbed = vec![false; func.blocks.len()];
    order.retain(|&block| {
        while let Terminator::Jump(next) = func[block].terminator
            && func[next].predecessors.len() == 1
            && !is_declared[next.index()]
            && (merges[block] == Merge::None || merges[next] == Merge::None)
        {
            let mut insts = std::mem::take(&mut func[next].insts);
            func[block].insts.append(&mut insts);
            func.move_terminator(next, block);
            if merges[block] == Merge::None {
                merges[block] = merges[next];
            }
            is_absorbed[next.index()] = true;
        }
        !is_absorbed[block.index()]
    });
    if has_aliases {
        func.resolve_aliases();
    }
    order
}

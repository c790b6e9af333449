//! Where variables need phis: at the iterated dominance frontiers of their stores.

use cranelift_entity::EntityRef;
use hlslc_ir::{Block, Dominators, Function};
use smallvec::SmallVec;

#[derive(Clone, Default)]
struct Variable {
    stored_in: SmallVec<[Block; 2]>,
    /// The block of a store that dominates every access. No phi is needed outside what it dominates, which keeps the
    /// locals of an inlined function from spreading over its caller.
    home: Option<Block>,
    is_accessed: bool,
    /// Some load sees a store of another block.
    crosses_blocks: bool,
}

/// Takes note of accesses, in a preorder of the dominator tree.
pub(super) struct PhiPlacer<'a> {
    dominators: &'a Dominators,
    variables: Vec<Variable>,
}

impl<'a> PhiPlacer<'a> {
    pub fn new(dominators: &'a Dominators, count: usize) -> Self {
        PhiPlacer { dominators, variables: vec![Variable::default(); count] }
    }

    pub fn note(&mut self, variable: usize, block: Block, is_store: bool) {
        let variable = &mut self.variables[variable];
        if variable.stored_in.last() == Some(&block) {
            return;
        }
        let is_first = !std::mem::replace(&mut variable.is_accessed, true);
        variable.home = variable.home.filter(|&home| self.dominators.dominates(home, block));
        if is_store {
            variable.stored_in.push(block);
            variable.home = variable.home.or(is_first.then_some(block));
        } else {
            variable.crosses_blocks = true;
        }
    }

    /// Each block and variable that needs a phi.
    pub fn finish(self, func: &Function) -> Vec<(Block, usize)> {
        let (mut phis, mut pending, mut frontiers) = (Vec::new(), Vec::new(), None);
        let mut has_phi_for = vec![usize::MAX; func.blocks.len()];
        for (index, variable) in self.variables.iter().enumerate() {
            if !variable.crosses_blocks || variable.stored_in.len() <= usize::from(variable.home.is_some()) {
                continue;
            }
            let frontiers = frontiers.get_or_insert_with(|| self.frontiers(func));
            let is_in_scope =
                |block| variable.home.is_none_or(|home| home != block && self.dominators.dominates(home, block));
            pending.extend_from_slice(&variable.stored_in);
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block.index()] {
                    if is_in_scope(join) && std::mem::replace(&mut has_phi_for[join.index()], index) != index {
                        phis.push((join, index));
                        pending.push(join);
                    }
                }
            }
        }
        phis
    }

    fn frontiers(&self, func: &Function) -> Vec<SmallVec<[Block; 4]>> {
        let mut frontiers = vec![SmallVec::new(); func.blocks.len()];
        for &join in self.dominators.order().iter().filter(|&&block| func[block].predecessors.len() > 1) {
            let end = self.dominators.parent(join);
            for &from in &func[join].predecessors {
                let mut next = Some(from);
                while let Some(block) =
                    next.filter(|block| next != end && frontiers[block.index()].last() != Some(&join))
                {
                    frontiers[block.index()].push(join);
                    next = self.dominators.parent(block);
                }
            }
        }
        frontiers
    }
}

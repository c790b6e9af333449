//! The natural loops of a reducible function.

use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;

use crate::{Block, Dominators, Function};

crate::entity!(LoopId, "loop");

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    /// The blocks that branch back to the header.
    pub latches: SmallVec<[Block; 2]>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// In reverse postorder, with the blocks of inner loops.
    pub blocks: Vec<Block>,
}

/// Any change to the edges makes it stale.
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}

impl Loops {
    pub fn new(func: &Function, dominators: &Dominators) -> Self {
        let mut loops = PrimaryMap::<LoopId, Loop>::new();
        for &header in dominators.order() {
            let predecessors = func[header].predecessors.iter().copied();
            let mut latches: SmallVec<_> = predecessors.filter(|&block| dominators.dominates(header, block)).collect();
            latches.sort_unstable();
            latches.dedup();
            if !latches.is_empty() {
                loops.push(Loop { header, latches, parent: None, depth: 1, blocks: Vec::new() });
            }
        }
        let mut nest = Loops { loops, innermost: vec![None; func.blocks.len()] };
        for id in nest.ids().rev() {
            nest.claim_blocks(func, dominators, id);
        }
        for id in nest.ids() {
            nest.loops[id].depth += nest[id].parent.map_or(0, |parent| nest[parent].depth);
        }
        for &block in dominators.order() {
            let mut enclosing = nest.innermost(block);
            while let Some(id) = enclosing {
                nest.loops[id].blocks.push(block);
                enclosing = nest[id].parent;
            }
        }
        nest
    }

    /// Walks back from the latches. Inner loops have claimed their blocks already, and are stepped over.
    fn claim_blocks(&mut self, func: &Function, dominators: &Dominators, id: LoopId) {
        self.innermost[self.loops[id].header.index()] = Some(id);
        let mut pending = self[id].latches.to_vec();
        while let Some(mut block) = pending.pop() {
            match self.enclosing(block).last() {
                Some(outermost) if outermost == id => continue,
                Some(outermost) => {
                    self.loops[outermost].parent = Some(id);
                    block = self[outermost].header;
                }
                None => self.innermost[block.index()] = Some(id),
            }
            pending.extend(func[block].predecessors.iter().filter(|&&block| dominators.is_reachable(block)));
        }
    }

    /// In the reverse postorder of the headers, so each loop comes before those inside it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        *self.innermost.get(block.index())?
    }

    /// The loops around a block, innermost first.
    pub fn enclosing(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self[id].parent)
    }

    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.enclosing(block).any(|enclosing| enclosing == id)
    }

    /// The edges that leave a loop, as their source and their target.
    pub fn exits(&self, func: &Function, id: LoopId) -> Vec<(Block, Block)> {
        let edges = |&from: &Block| func[from].terminator.successors().iter().map(move |&to| (from, to));
        self[id].blocks.iter().flat_map(edges).filter(|&(_, to)| !self.contains(id, to)).collect()
    }
}

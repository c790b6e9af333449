//! Which blocks lie on every path to a block, and which on every path from it.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::{Block, Function};

const NONE: u32 = u32::MAX;

/// The dominator tree of a function's reachable blocks. Any change to the edges makes it stale.
pub struct Dominators {
    order: Vec<Block>,
    /// By block: its place in `order`.
    position: Vec<u32>,
    /// The rest are by place in `order`.
    parent: Vec<u32>,
    /// A subtree takes up `size` places from `start` on in a preorder walk.
    start: Vec<u32>,
    size: Vec<u32>,
}

impl Dominators {
    pub fn new(func: &Function) -> Self {
        let order = func.reverse_postorder();
        let position = positions(func, &order, 0);
        let parent = tree(order.len(), |node, into| {
            into.extend(func[order[node]].predecessors.iter().map(|block| position[block.index()]));
        });
        let mut size = vec![1; order.len()];
        for node in (1..order.len()).rev() {
            size[parent[node] as usize] += size[node];
        }
        let (mut start, mut next_child) = (vec![0; order.len()], vec![1; order.len()]);
        for node in 1..order.len() {
            start[node] = next_child[parent[node] as usize];
            next_child[parent[node] as usize] += size[node];
            next_child[node] = start[node] + 1;
        }
        Dominators { order, position, parent, start, size }
    }

    /// [`Function::reverse_postorder`].
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's place in [`Self::order`], unless it is unreachable or newer than the tree.
    #[inline]
    pub fn position(&self, block: Block) -> Option<usize> {
        self.position.get(block.index()).filter(|&&place| place != NONE).map(|&place| place as usize)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block).is_some()
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.position(block).filter(|&node| node != 0).map(|node| self.order[self.parent[node] as usize])
    }

    /// In constant time. A block dominates itself; an unreachable one has no part in it.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some((a, b)) = self.position(a).zip(self.position(b)) else { return false };
        self.start[b].wrapping_sub(self.start[a]) < self.size[a]
    }

    /// The nearest block that dominates both, which must be reachable.
    pub fn common(&self, a: Block, b: Block) -> Block {
        self.order[meet(&self.parent, self.position[a.index()], self.position[b.index()]) as usize]
    }

    /// Each block, followed by all that it dominates. Siblings come in reverse postorder.
    pub fn preorder(&self) -> Vec<Block> {
        let mut preorder = self.order.clone();
        for (&block, &start) in self.order.iter().zip(&self.start) {
            preorder[start as usize] = block;
        }
        preorder
    }

    /// An edge that enters a cycle at a block that does not dominate it, if the graph is irreducible.
    pub fn irreducible_edge(&self, func: &Function) -> Option<(Block, Block)> {
        let edges =
            self.order.iter().flat_map(|&from| func[from].terminator.successors().iter().map(move |&to| (from, to)));
        edges.into_iter().find(|&(from, to)| self.position(to) <= self.position(from) && !self.dominates(to, from))
    }
}

/// For each block, the first block on every path from it to the function's end.
pub struct PostDominators {
    parent: Vec<Option<Block>>,
}

impl PostDominators {
    /// `reachable` is in reverse postorder. An endless loop counts as ending at its last block.
    pub fn new(func: &Function, reachable: &[Block]) -> Self {
        let mut unseen = vec![false; func.blocks.len()];
        for block in reachable {
            unseen[block.index()] = true;
        }
        let returns = reachable.iter().filter(|&&block| func[block].terminator.successors().is_empty());
        let (mut order, mut is_end) = (Vec::with_capacity(reachable.len()), vec![false; func.blocks.len()]);
        let mut stack = Vec::new();
        for &end in returns.chain(reachable.iter().rev()) {
            if std::mem::take(&mut unseen[end.index()]) {
                is_end[end.index()] = true;
                stack.push((end, func[end].predecessors.iter()));
            }
            while let Some((block, predecessors)) = stack.last_mut() {
                match predecessors.next() {
                    Some(&next) if std::mem::take(&mut unseen[next.index()]) => {
                        stack.push((next, func[next].predecessors.iter()));
                    }
                    Some(_) => {}
                    None => {
                        order.push(*block);
                        stack.pop();
                    }
                }
            }
        }
        order.reverse();

        // Node 0 is the function's end.
        let position = positions(func, &order, 1);
        let tree = tree(order.len() + 1, |node, into| {
            let block = order[node - 1];
            into.extend(func[block].terminator.successors().iter().map(|block| position[block.index()]));
            into.extend(is_end[block.index()].then_some(0));
        });
        let parent_at = |&node: &u32| tree.get(node as usize)?.checked_sub(1).map(|place| order[place as usize]);
        PostDominators { parent: position.iter().map(parent_at).collect() }
    }

    /// `None` where the paths end in different blocks.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block.index()]
    }
}

fn positions(func: &Function, order: &[Block], first: u32) -> Vec<u32> {
    let mut position = vec![NONE; func.blocks.len()];
    for (block, place) in order.iter().zip(first..) {
        position[block.index()] = place;
    }
    position
}

/// The immediate dominators of nodes numbered in reverse postorder, after Cooper, Harvey and Kennedy.
fn tree(count: usize, predecessors: impl Fn(usize, &mut SmallVec<[u32; 8]>)) -> Vec<u32> {
    let mut parent = vec![NONE; count];
    parent[0] = 0;
    let mut sources = SmallVec::new();
    loop {
        let (mut changed, mut has_cycle) = (false, false);
        for node in 1..count {
            sources.clear();
            predecessors(node, &mut sources);
            // Deepest first, so that a block with many edges climbs the tree only once.
            sources.sort_unstable();
            has_cycle |= sources.last().is_some_and(|&last| last as usize >= node);
            let known =
                sources.iter().rev().copied().filter(|&source| source != NONE && parent[source as usize] != NONE);
            let nearest = known.reduce(|a, b| meet(&parent, a, b)).unwrap_or(0);
            changed |= std::mem::replace(&mut parent[node], nearest) != nearest;
        }
        if !(changed && has_cycle) {
            return parent;
        }
    }
}

fn meet(parent: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        if a > b { a = parent[a as usize] } else { b = parent[b as usize] }
    }
    a
}

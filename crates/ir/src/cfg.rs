//! Changes to the control-flow graph that keep predecessors and phis in step.

use std::cell::RefCell;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Args, Block, BlockData, Function, Inst, Op, Terminator, Value};

/// [`Function::edge_index`] in constant time, for as long as no edge changes.
#[derive(Default)]
pub struct EdgeIndices(RefCell<FxHashMap<(Block, Block), usize>>);

impl EdgeIndices {
    /// `predecessors` are those of `to`.
    pub fn find(&self, from: Block, to: Block, predecessors: &[Block]) -> Option<usize> {
        const MAX_SEARCHED: usize = 32;
        if predecessors.len() <= MAX_SEARCHED {
            return predecessors.iter().position(|&other| other == from);
        }
        let mut known = self.0.borrow_mut();
        if !known.contains_key(&(predecessors[0], to)) {
            known.extend(predecessors.iter().enumerate().rev().map(|(edge, &from)| ((from, to), edge)));
        }
        known.get(&(from, to)).copied()
    }
}

impl Function {
    /// A new block whose terminator will have the origin of `model`'s.
    pub fn add_block_like(&mut self, model: Block) -> Block {
        let (loc, inlined_at) = (self[model].loc, self[model].inlined_at);
        self.blocks.push(BlockData { loc, inlined_at, ..BlockData::default() })
    }

    /// Which of `block`'s predecessors, and so which operand of its phis, `from` is.
    pub fn edge_index(&self, from: Block, block: Block) -> Option<usize> {
        self[block].predecessors.iter().position(|&other| other == from)
    }

    /// Gives `to`, which has no edges out, the terminator and the successors of `from`, which is left with none.
    pub fn move_terminator(&mut self, from: Block, to: Block) {
        let terminator = std::mem::take(&mut self[from].terminator);
        for &successor in terminator.successors() {
            if let Some(edge) = self[successor].predecessors.iter().rposition(|&other| other == from) {
                self[successor].predecessors[edge] = to;
            }
        }
        self[to].terminator = terminator;
        self[to].branch_hint = self[from].branch_hint.take();
        (self[to].loc, self[to].inlined_at) = (self[from].loc, self[from].inlined_at);
    }

    /// Moves the instructions from `position` on, and the terminator, to a new block. `block` is left unterminated.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let tail = self.add_block();
        self[tail].insts = self[block].insts.split_off(position);
        self.move_terminator(block, tail);
        tail
    }

    /// Puts a new block on the edge from `from` to its nth successor.
    pub fn split_edge(&mut self, from: Block, successor: usize) -> Block {
        let middle = self.add_block_like(from);
        let to = std::mem::replace(&mut self[from].terminator.successors_mut()[successor], middle);
        let edge = self.edge_index(from, to).expect("an edge is listed at both ends");
        self[to].predecessors[edge] = middle;
        self[middle].predecessors.push(from);
        self[middle].terminator = Terminator::Jump(to);
        middle
    }

    /// Leads the edges into `block` from the chosen predecessors through one new block, with phis where they differ.
    /// This makes a preheader, a single latch or a merge block. At least one predecessor must be chosen.
    pub fn split_predecessors(&mut self, block: Block, mut is_chosen: impl FnMut(Block) -> bool) -> Block {
        let old = std::mem::take(&mut self[block].predecessors);
        let chosen: SmallVec<[bool; 16]> = old.iter().map(|&from| is_chosen(from)).collect();
        let middle = self.add_block_like(block);
        for (&from, &is_moved) in old.iter().zip(&chosen) {
            self[if is_moved { middle } else { block }].predecessors.push(from);
            for target in self[from].terminator.successors_mut() {
                if is_moved && *target == block {
                    *target = middle;
                }
            }
        }
        self.terminate(middle, Terminator::Jump(block));
        for phi in self.live_phis(block) {
            let operands = |side| self[phi].args.iter().zip(&chosen).filter(move |(_, chosen)| **chosen == side);
            let [moved, mut kept] = [true, false].map(|side| operands(side).map(|(&arg, _)| arg).collect::<Args>());
            kept.push(moved[0]);
            if moved.iter().any(|&arg| arg != moved[0]) {
                let merged = self.add_inst(Inst { args: moved, ..self[phi] });
                self[middle].insts.push(merged);
                kept.pop();
                kept.push(merged);
            }
            self[phi].args = kept;
        }
        middle
    }

    /// A copy of the list of phis, which may have aliases among them.
    pub fn live_phis(&self, block: Block) -> SmallVec<[Value; 16]> {
        let leading = self[block].insts.iter().take_while(|&&value| matches!(self[value].op, Op::Phi | Op::Alias));
        leading.copied().filter(|&value| self[value].op == Op::Phi).collect()
    }

    /// Replaces a terminator by a jump to one of its own successors.
    pub fn keep_only_successor(&mut self, block: Block, target: Block) {
        let old = std::mem::replace(&mut self[block].terminator, Terminator::Jump(target));
        let kept = old.successors().iter().position(|&successor| successor == target);
        for (edge, &successor) in old.successors().iter().enumerate() {
            if Some(edge) != kept {
                self.remove_predecessor(successor, block);
            }
        }
        self[block].branch_hint = None;
    }

    /// Removes the edges out of a block, which then ends in `Unreachable`.
    pub fn clear_terminator(&mut self, block: Block) {
        for &successor in std::mem::take(&mut self[block].terminator).successors() {
            self.remove_predecessor(successor, block);
        }
        self[block].branch_hint = None;
    }

    /// Empties every block that cannot be reached, and gives the others in reverse postorder.
    pub fn remove_unreachable_blocks(&mut self) -> Vec<Block> {
        let order = self.reverse_postorder();
        if order.len() < self.blocks.len() {
            let mut is_reachable = vec![false; self.blocks.len()];
            for block in &order {
                is_reachable[block.index()] = true;
            }
            for block in self.blocks.keys().filter(|block| !is_reachable[block.index()]) {
                self.clear_terminator(block);
                self[block] = BlockData::default();
            }
        }
        order
    }
}

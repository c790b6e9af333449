//! The order of blocks that makes lanes reconverge.
//!
//! A wave always runs the lanes that are furthest behind. So blocks are laid out with every forward edge going down,
//! each loop in one piece, and its back edges gathered at its end. Lanes then meet wherever their paths join, start
//! each iteration together, and leave a loop's exits until the last of them has finished it.

use hlslc_bitcode::{BlockId, Body};

use crate::{Error, Result};

const MAX_LOOP_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stop {
    Block(BlockId),
    /// Where lanes wait to start the next iteration of the loop with this header.
    LoopEnd(BlockId),
}

pub struct Order {
    /// Only what the entry reaches.
    pub stops: Vec<Stop>,
    /// Each block's place in reverse postorder.
    ranks: Vec<usize>,
}

const UNREACHED: usize = usize::MAX;

impl Order {
    pub fn new(body: &Body) -> Result<Order> {
        let blocks = reverse_postorder(body);
        let mut ranks = vec![UNREACHED; body.block_count()];
        blocks.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (rank, &block) in blocks.iter().enumerate() {
            body.successors(block).for_each(|successor| predecessors[ranks[successor.index()]].push(rank));
        }

        // A key lists the headers of the loops around a stop, outermost first, and ends with the stop's own rank.
        let mut keys = vec![Vec::new(); blocks.len()];
        let mut stops = Vec::new();
        for (header, &block) in blocks.iter().enumerate() {
            let mut inside: Vec<usize> = predecessors[header].iter().copied().filter(|&from| from >= header).collect();
            let is_header = !inside.is_empty();
            while let Some(rank) = inside.pop() {
                if rank >= header && keys[rank].last() != Some(&header) {
                    keys[rank].push(header);
                    inside.extend(predecessors[rank].iter().filter(|_| rank != header));
                }
            }
            let key = &keys[header];
            if key.len() > MAX_LOOP_DEPTH {
                return Err(Error::unsupported(format_args!("nesting loops more than {MAX_LOOP_DEPTH} deep")));
            }
            stops.push(([&key[..], &[header]].concat(), Stop::Block(block)));
            stops.extend(is_header.then(|| ([&key[..], &[usize::MAX]].concat(), Stop::LoopEnd(block))));
        }
        stops.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Order { stops: stops.into_iter().map(|(_, stop)| stop).collect(), ranks })
    }

    /// Where the edge between two blocks leads first.
    pub fn destination(&self, from: BlockId, to: BlockId) -> Stop {
        if self.ranks[to.index()] <= self.ranks[from.index()] { Stop::LoopEnd(to) } else { Stop::Block(to) }
    }
}

/// Of two branches, the first comes first.
fn reverse_postorder(body: &Body) -> Vec<BlockId> {
    let entry = body.layout()[0];
    let mut seen = vec![false; body.block_count()];
    seen[entry.index()] = true;
    let mut path = vec![(entry, body.successors(entry))];
    let mut postorder = Vec::new();
    while let Some((block, successors)) = path.last_mut() {
        match successors.rfind(|successor| !std::mem::replace(&mut seen[successor.index()], true)) {
            Some(next) => path.push((next, body.successors(next))),
            None => {
                postorder.push(*block);
                path.pop();
            }
        }
    }
    postorder.reverse();
    postorder
}

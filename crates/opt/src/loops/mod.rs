//! Passes on loops.

mod bounds;
mod escapes;
mod exits;
mod trip_count;
mod unroll;

use cranelift_entity::EntityRef;
pub(crate) use exits::release_loop_exits;
use hlslc_ir::{Block, Function, Terminator};
pub(crate) use unroll::{Policy, report_rolled_loops, unroll};

/// Gives each loop one latch, and a preheader: one block that enters the loop and leads nowhere else.
/// Says whether there are any loops.
pub fn normalize_loops(func: &mut Function) -> bool {
    let order = func.remove_unreachable_blocks();
    // Blocks made here count as seen. They are preheaders, or latches of loops that have had their turn.
    let mut is_ahead = vec![false; func.blocks.len()];
    order.iter().for_each(|block| is_ahead[block.index()] = true);
    let mut has_loops = false;
    for header in order {
        let is_latch = |block: Block| is_ahead.get(block.index()) == Some(&true);
        let latches = func[header].predecessors.iter().filter(|&&block| is_latch(block)).count();
        if latches > 0 {
            has_loops = true;
            let mut entries = func[header].predecessors.iter().filter(|&&block| !is_latch(block));
            let only_entry = entries.next().filter(|_| entries.next().is_none());
            if !only_entry.is_some_and(|&entry| matches!(func[entry].terminator, Terminator::Jump(_))) {
                func.split_predecessors(header, |block| !is_latch(block));
            }
            if latches > 1 {
                func.split_predecessors(header, is_latch);
            }
        }
        is_ahead[header.index()] = false;
    }
    has_loops
}

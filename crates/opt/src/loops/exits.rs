//! The edges, never taken, that keep the code before a `break` inside its loop.

use cranelift_entity::EntityRef;
use hlslc_ir::{Block, Context, Dominators, Function, Intrinsic, LoopId, Loops, Op, Terminator};

const LEAVE_LOOP: Op = Op::Intrinsic(Intrinsic::LeaveLoop);

/// Where a block that branches on `LeaveLoop` really goes.
pub(super) fn real_exit(func: &Function, block: Block) -> Option<Block> {
    let Terminator::Branch(condition, [exit, _]) = func[block].terminator else { return None };
    (func.inst(condition)?.op == LEAVE_LOOP).then_some(exit)
}

/// Removes such an edge where the block leaves no loop that has wave operations, or has nothing to keep in one.
/// Says whether it removed any.
pub(crate) fn release_loop_exits(_: &mut Context, func: &mut Function) -> bool {
    let guarded: Vec<(Block, Block)> =
        func.blocks.keys().filter_map(|block| Some((block, real_exit(func, block)?))).collect();
    if guarded.is_empty() {
        return false;
    }
    let loops = Loops::new(func, &Dominators::new(func));
    let needs_guards: Vec<bool> =
        loops.ids().map(|id| has_wave_operation(func, &loops, id) && keeps_code(func, &loops, id)).collect();
    let mut changed = false;
    for (block, exit) in guarded {
        if !loops.enclosing(block).any(|id| !loops.contains(id, exit) && needs_guards[id.index()]) {
            func.keep_only_successor(block, exit);
            changed = true;
        }
    }
    func.remove_unreachable_blocks();
    changed
}

fn has_wave_operation(func: &Function, loops: &Loops, id: LoopId) -> bool {
    let mut insts = loops[id].blocks.iter().flat_map(|&block| &func[block].insts);
    insts.any(|&value| matches!(func[value].op, Op::Intrinsic(intrinsic) if intrinsic.is_wave_operation()))
}

/// Whether some instruction would fall out of the loop without those edges.
fn keeps_code(func: &Function, loops: &Loops, id: LoopId) -> bool {
    let mut goes_round = rustc_hash::FxHashSet::default();
    let mut pending = vec![loops[id].header];
    while let Some(block) = pending.pop() {
        let really_leads_here =
            |from: Block| loops.contains(id, from) && real_exit(func, from).is_none_or(|exit| exit == block);
        pending.extend(
            func[block].predecessors.iter().filter(|&&from| really_leads_here(from) && goes_round.insert(from)),
        );
    }
    let mut kept =
        loops[id].blocks.iter().filter(|block| !goes_round.contains(block)).flat_map(|&block| &func[block].insts);
    kept.any(|&value| func[value].op != LEAVE_LOOP)
}

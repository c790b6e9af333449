//! Convergence tokens to edges.

use hlslc_ir::{Builder, Context, Dominators, Function, Intrinsic, Loops, Op, Terminator, Type};
use rustc_hash::FxHashSet;

use super::Draft;

/// A convergent operation on the way out of a loop belongs to the iteration whose token it has. An edge back to the
/// header, never taken, keeps its block in the natural loop.
pub fn extend_loops(cx: &mut Context, func: &mut Function, draft: &Draft, dominators: &Dominators) {
    let loops = Loops::new(func, dominators);
    let mut wanted = Vec::new();
    for &(block, token) in &draft.convergent_blocks {
        let tokens =
            std::iter::successors(Some(&draft.loop_tokens[token]), |token| Some(&draft.loop_tokens[token.parent?]));
        wanted.extend(
            tokens.map(|token| (block, token.header)).filter(|&(block, header)| dominators.dominates(header, block)),
        );
    }
    // An edge from a later block takes the blocks before it into the loop as well.
    hlslc_ir::sort_by_key(&mut wanted, |&(block, _)| std::cmp::Reverse(dominators.position(block)));
    let (mut joined, mut edges) = (FxHashSet::default(), Vec::new());
    for (block, header) in wanted {
        let Some(id) = loops.headed_by(header) else { continue };
        let (mut pending, before) = (vec![block], joined.len());
        while let Some(next) = pending.pop() {
            if !loops.contains(id, next) && joined.insert((next, header)) {
                pending.extend(&func[next].predecessors);
            }
        }
        edges.extend((joined.len() > before).then_some((block, header)));
    }
    for (block, header) in edges {
        let (rest, loc) = (func.add_block(), func[block].loc);
        func.move_terminator(block, rest);
        let mut b = Builder { loc, ..Builder::new(cx, func, block) };
        let leaves = b.append(Op::Intrinsic(Intrinsic::LeaveLoop), Type::BOOL, &[]);
        b.terminate(Terminator::Branch(leaves, [rest, header]));
        for phi in func.live_phis(header) {
            func[phi].args.push(phi);
        }
    }
}

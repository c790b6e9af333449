//! Lets a pass clear away its own leftovers, and nothing else.

use hlslc_ir::{Context, Effects, Function, Value};

/// Removes the unused instructions without effects that `is_leftover` picks, and those that only they used.
pub fn remove_leftovers(cx: &Context, func: &mut Function, is_leftover: impl Fn(&Function, Value) -> bool) {
    let order = func.reverse_postorder();
    let mut uses = vec![0u32; func.insts.len()];
    for &block in &order {
        let operands = func[block].insts.iter().flat_map(|&value| func[value].args.iter().copied());
        for operand in operands.chain(func[block].terminator.operand()).filter(|operand| !operand.is_const()) {
            uses[operand.index()] += 1;
        }
    }
    let mut lost_a_use = vec![false; func.insts.len()];
    for &block in order.iter().rev() {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.reverse();
        insts.retain(|&value| {
            let is_removed = uses[value.index()] == 0
                && func[value].op.effects(cx) != Effects::Write
                && (lost_a_use[value.index()] || is_leftover(func, value));
            for operand in func[value].args.iter().filter(|operand| is_removed && !operand.is_const()) {
                uses[operand.index()] -= 1;
                lost_a_use[operand.index()] = true;
            }
            !is_removed
        });
        insts.reverse();
        func[block].insts = insts;
    }
}

//! Whether a local still holds what was loaded from it, so that the loaded array need not be copied.

use hlslc_ir::{Block, Dominators, Function, Loops, Op, Value};
use rustc_hash::FxHashMap;

/// Instructions are numbered in reverse postorder.
pub(super) struct Writes {
    loops: Loops,
    /// By instruction.
    places: Vec<(Block, u32)>,
    /// By local: the numbers of the instructions that may write it, in order.
    writers: FxHashMap<Value, Vec<u32>>,
    /// Some address is kept in a phi or in memory, so that nothing is known.
    has_escapes: bool,
}

impl Writes {
    pub fn new(func: &Function) -> Self {
        let dominators = Dominators::new(func);
        let mut writes = Writes {
            loops: Loops::new(func, &dominators),
            places: vec![(Function::ENTRY, 0); func.insts.len()],
            writers: FxHashMap::default(),
            has_escapes: false,
        };
        let placed = dominators.order().iter().flat_map(|&block| func[block].insts.iter().map(move |&v| (block, v)));
        for ((block, value), number) in placed.zip(0..) {
            writes.places[value.index()] = (block, number);
            for (position, &arg) in func[value].args.iter().enumerate() {
                let Some(local) = local_root(func, arg) else { continue };
                match (func[value].op, position) {
                    (Op::Load | Op::Element(_), _) => {}
                    (Op::Store, 0) | (Op::Intrinsic(_) | Op::External(_), _) => {
                        writes.writers.entry(local).or_default().push(number);
                    }
                    _ => writes.has_escapes = true,
                }
            }
        }
        writes
    }

    /// Whether nothing can write the local behind `pointer` between `load` and `user`, which `load` dominates.
    pub fn is_unchanged(&self, func: &Function, pointer: Value, load: Value, user: Value) -> bool {
        let Some(local) = local_root(func, pointer).filter(|_| !self.has_escapes) else { return false };
        let ((load_block, start), (user_block, user_number)) = (self.places[load.index()], self.places[user.index()]);
        // A write after the user matters only in a loop that can come round to it without loading again.
        let repeating = self.loops.enclosing(user_block).take_while(|&id| !self.loops.contains(id, load_block)).last();
        let last =
            repeating.and_then(|id| self.loops[id].blocks.iter().rev().find_map(|&block| func[block].insts.last()));
        let end = last.map_or(user_number, |last| self.places[last.index()].1);
        let writers = self.writers.get(&local).map_or(&[][..], Vec::as_slice);
        writers.get(writers.partition_point(|&writer| writer <= start)).is_none_or(|&writer| writer > end)
    }
}

pub(super) fn local_root(func: &Function, pointer: Value) -> Option<Value> {
    Some(func.root(pointer)).filter(|&root| func.inst(root).is_some_and(|inst| matches!(inst.op, Op::Alloca(_))))
}

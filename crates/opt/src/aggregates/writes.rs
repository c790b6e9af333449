//! Whether a local still holds what was loaded from it, so that the loaded array need not be copied.

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Block, Dominators, Function, Loops, Op, Value};
use rustc_hash::FxHashMap;

/// Blocks and instructions are numbered together, in reverse postorder.
pub(super) struct Writes {
    /// By instruction.
    numbers: Vec<u32>,
    /// By local, in order: the instructions that may write it, and the headers of the loops around those. A loop's
    /// blocks can come later in the order than what follows the loop, but its header cannot.
    writers: FxHashMap<Value, Vec<u32>>,
    /// Some address is kept in a phi or in memory, so that nothing is known.
    has_escapes: bool,
}

impl Writes {
    pub fn new(func: &Function) -> Self {
        let dominators = Dominators::new(func);
        let loops = Loops::new(func, &dominators);
        let mut writes =
            Writes { numbers: vec![0; func.insts.len()], writers: FxHashMap::default(), has_escapes: false };
        let (mut starts, mut number) = (SecondaryMap::<Block, u32>::new(), 0);
        for &block in dominators.order() {
            number += 1;
            starts[block] = number;
            for &value in &func[block].insts {
                number += 1;
                writes.numbers[value.index()] = number;
                for (position, &arg) in func[value].args.iter().enumerate() {
                    let Some(local) = local_root(func, arg) else { continue };
                    match (func[value].op, position) {
                        (Op::Load | Op::Element(_), _) => {}
                        (Op::Store, 0) | (Op::Intrinsic(_) | Op::External(_), _) => {
                            let headers = loops.enclosing(block).map(|id| starts[loops[id].header]);
                            writes.writers.entry(local).or_default().extend(headers.chain([number]));
                        }
                        _ => writes.has_escapes = true,
                    }
                }
            }
        }
        writes.writers.values_mut().for_each(|writers| writers.sort_unstable());
        writes
    }

    /// Whether nothing can write the local behind `pointer` between `load` and `user`, which `load` dominates.
    pub fn is_unchanged(&self, func: &Function, pointer: Value, load: Value, user: Value) -> bool {
        let Some(local) = local_root(func, pointer).filter(|_| !self.has_escapes) else { return false };
        let (start, end) = (self.numbers[load.index()], self.numbers[user.index()]);
        let writers = self.writers.get(&local).map_or(&[][..], Vec::as_slice);
        writers.get(writers.partition_point(|&writer| writer <= start)).is_none_or(|&writer| writer > end)
    }
}

pub(super) fn local_root(func: &Function, pointer: Value) -> Option<Value> {
    Some(func.root(pointer)).filter(|&root| func.inst(root).is_some_and(|inst| matches!(inst.op, Op::Alloca(_))))
}

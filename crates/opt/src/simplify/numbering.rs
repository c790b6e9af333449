//! Finding an earlier instruction that computes the same value.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use hlslc_ir::{Block, Function, Value};
use rustc_hash::FxHasher;

struct Numbered {
    hash: u64,
    context: u64,
    value: Value,
    block: Block,
}

pub(super) struct Numbering(HashTable<Numbered>);

impl Numbering {
    pub fn new(capacity: usize) -> Self {
        Numbering(HashTable::with_capacity(capacity))
    }

    /// `context` stands for all else that the result depends on. Blocks come in a preorder of the dominator tree, so
    /// an equal instruction that does not dominate this one will not dominate any later one, and can be forgotten.
    #[inline]
    pub fn find_or_add(
        &mut self,
        func: &Function,
        value: Value,
        context: u64,
        block: Block,
        dominates: impl Fn(Block) -> bool,
    ) -> Option<Value> {
        let (inst, mut hasher) = (&func[value], FxHasher::default());
        (inst.op, context).hash(&mut hasher);
        inst.args.iter().for_each(|arg| arg.hash(&mut hasher));
        let new = Numbered { hash: hasher.finish(), context, value, block };
        let is_equal = |old: &Numbered| {
            let other = &func[old.value];
            old.hash == new.hash
                && old.context == context
                && (other.op, other.ty, &other.args) == (inst.op, inst.ty, &inst.args)
        };
        match self.0.entry(new.hash, is_equal, |old| old.hash) {
            Entry::Occupied(old) if dominates(old.get().block) => return Some(old.get().value),
            Entry::Occupied(mut old) => *old.get_mut() = new,
            Entry::Vacant(slot) => drop(slot.insert(new)),
        }
        None
    }
}

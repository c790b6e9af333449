//! Copying blocks, for inlining and unrolling. The copy is folded as it is made: a block that a constant condition
//! rules out is never visited, and blocks that follow each other without a choice become one.

use cranelift_entity::EntityRef;
use hlslc_ir::{
    Args, Block, Builder, Context, EdgeIndices, Function, InlineSiteId, Inst, InstFlags, Op, Terminator, Value,
    copy_args,
};

/// The caller enters the source's blocks in reverse postorder, and copies those that were reached.
pub(crate) struct Copier<'a> {
    source: &'a Function,
    /// The latest copy of each instruction; at first, the instruction itself.
    values: Vec<Value>,
    /// Where edges to each block lead.
    targets: Vec<Option<Block>>,
    /// Added to those of each instruction.
    pub flags: InstFlags,
    /// Blocks that were joined to their predecessor, for reuse.
    spare: Vec<Block>,
    edges: EdgeIndices,
}

impl<'a> Copier<'a> {
    pub fn new(source: &'a Function) -> Self {
        let values = (0..source.insts.len()).map(Value::from_inst).collect();
        Copier {
            source,
            values,
            targets: vec![None; source.blocks.len()],
            flags: InstFlags::empty(),
            spare: Vec::new(),
            edges: EdgeIndices::default(),
        }
    }

    #[inline]
    pub fn value(&self, value: Value) -> Value {
        if value.is_const() { value } else { self.values[value.index()] }
    }

    pub fn bind(&mut self, value: Value, copy: Value) {
        self.values[value.index()] = copy;
    }

    /// `target` must have the phis that `block` has. With `None`, the next edge starts a new copy.
    pub fn redirect(&mut self, block: Block, target: Option<Block>) -> Option<Block> {
        std::mem::replace(&mut self.targets[block.index()], target)
    }

    /// Moves the builder to the copy of `block`, unless no edge has reached it.
    /// Only a block that will stay a loop's header gets more edges afterwards.
    pub fn enter(&mut self, b: &mut Builder, block: Block, stays_header: bool) -> bool {
        let Some(copy) = self.targets[block.index()] else { return false };
        b.block = copy;
        let mut phis = std::mem::take(&mut b.func[copy].insts);
        let mut originals = self.source[block].insts.iter();
        phis.retain(|&phi| {
            let operands = &b.func[phi].args;
            let is_needed = stays_header || operands.iter().any(|&operand| operand != operands[0]);
            let original = originals.next().expect("a copy has the phis of its original");
            self.values[original.index()] = if is_needed { phi } else { operands[0] };
            is_needed
        });
        b.func[copy].insts = phis;
        if stays_header {
            b.func[copy].loop_hint = self.source[block].loop_hint;
            return true;
        }
        self.targets[block.index()] = None;
        if let [only] = b.func[copy].predecessors[..]
            && b.func[only].terminator == Terminator::Jump(copy)
        {
            b.func.clear_terminator(only);
            b.block = only;
            self.spare.push(copy);
        }
        true
    }

    /// The instructions of a block after its phis.
    pub fn body(&self, block: Block) -> &'a [Value] {
        &self.source[block].insts[self.source.phis(block).len()..]
    }

    pub fn operands(&self, inst: &Inst) -> Args {
        let mut operands = copy_args(&inst.args);
        operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
        operands
    }

    #[inline]
    pub fn copy_inst(&mut self, b: &mut Builder, value: Value, inlined_at: InlineSiteId) {
        let (inst, args) = (&self.source[value], self.operands(&self.source[value]));
        (b.loc, b.inlined_at, b.flags) = (inst.loc, inlined_at, inst.flags | self.flags);
        self.values[value.index()] = match inst.op {
            Op::Alloca(ty) => b.alloca(ty),
            // The address space comes from the argument, not from the parameter.
            Op::Element(container) => b.element(container, args[0], args[1]),
            op => b.emit(op, inst.ty, &args),
        };
    }

    /// Ends the current block as `block` ends, or with a jump to its successor `forced`.
    pub fn copy_terminator(&mut self, b: &mut Builder, block: Block, forced: Option<Block>, inlined_at: InlineSiteId) {
        let original = &self.source[block];
        let operand = original.terminator.operand().map(|operand| self.value(operand));
        let known = forced.or_else(|| taken_successor(b.cx, &original.terminator, operand?));
        let mut terminator = known.map_or_else(|| original.terminator.clone(), Terminator::Jump);
        if let Some((slot, operand)) = terminator.operand_mut().zip(operand) {
            *slot = operand;
            b.func[b.block].branch_hint = original.branch_hint;
        }
        (b.loc, b.inlined_at) = (original.loc, inlined_at);
        for successor in terminator.successors_mut() {
            *successor = self.follow_edge(b, block, *successor);
        }
        b.terminate(terminator);
    }

    /// The block that stands for `to`, whose phis gain the operands of the edge.
    fn follow_edge(&mut self, b: &mut Builder, from: Block, to: Block) -> Block {
        let phis = self.source.phis(to);
        let target = *self.targets[to.index()].get_or_insert_with(|| {
            let target = self.spare.pop().unwrap_or_else(|| b.func.add_block());
            for &phi in phis {
                let (flags, inlined_at) = (self.source[phi].flags | self.flags, b.inlined_at);
                let copy = b.func.add_inst(Inst { args: Args::new(), flags, inlined_at, ..self.source[phi] });
                b.func[target].insts.push(copy);
            }
            target
        });
        if !phis.is_empty() {
            let edge =
                self.edges.find(from, to, &self.source[to].predecessors).expect("an edge is listed at both ends");
            for (position, &phi) in phis.iter().enumerate() {
                let copy = b.func[target].insts[position];
                b.func[copy].args.push(self.value(self.source[phi].args[edge]));
            }
        }
        target
    }
}

/// Where a branch or switch goes when its operand is `value`, if that is known.
pub(crate) fn taken_successor(cx: &Context, terminator: &Terminator, value: Value) -> Option<Block> {
    let bits = cx.as_bits(value).or_else(|| cx.is_undef(value).then_some(0))?;
    match terminator {
        Terminator::Branch(_, targets) => Some(targets[usize::from(bits == 0)]),
        Terminator::Switch { cases, targets, .. } => {
            Some(targets[cases.iter().position(|&case| case == bits).map_or(0, |case| case + 1)])
        }
        _ => None,
    }
}

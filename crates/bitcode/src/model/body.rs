//! A function's instructions.

use std::ops::{Index, Range};

use super::{AttributesId, BlockId, FuncId, InstId, MdId, MdKind, Op, TypeId, Value};

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// [`TypeId::VOID`] if there is no result.
    pub ty: TypeId,
    operands: Range<u32>,
    /// One more than an index into `Body::locations`, or 0.
    location: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct DebugLoc {
    pub line: u32,
    pub column: u32,
    pub scope: MdId,
    /// A [`DebugKind::Location`](super::DebugKind::Location) node.
    pub inlined_at: Option<MdId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Attachment {
    pub inst: InstId,
    pub kind: MdKind,
    pub node: MdId,
}

/// Instructions lie in the order in which they were pushed, and blocks in the order in which they were begun. Every
/// block must be begun once, and end in a terminator.
///
/// To use a value that is not made yet, push any stand-in and replace it through [`Body::operands_mut`].
#[derive(Clone, Default, Debug)]
pub struct Body {
    insts: Vec<Inst>,
    operands: Vec<Value>,
    blocks: Vec<Range<u32>>,
    layout: Vec<BlockId>,
    locations: Vec<DebugLoc>,
    current_location: u32,
    /// In any order.
    pub attachments: Vec<Attachment>,
    /// Names of arguments, instructions and blocks. No two may be equal.
    pub names: Vec<(Value, Box<str>)>,
}

impl Body {
    pub fn with_capacity(insts: usize) -> Body {
        Body { insts: Vec::with_capacity(insts), operands: Vec::with_capacity(insts * 3), ..Body::default() }
    }

    /// Blocks are numbered from 0, in the order of these calls.
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(0..0);
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Sends the instructions that follow to `block`.
    pub fn begin_block(&mut self, block: BlockId) {
        let next = self.insts.len() as u32;
        self.blocks[block.index()] = next..next;
        self.layout.push(block);
    }

    /// Sets the location of the instructions that follow.
    pub fn set_location(&mut self, location: Option<DebugLoc>) {
        self.current_location = location.map_or(0, |location| {
            if self.locations.last() != Some(&location) {
                self.locations.push(location);
            }
            self.locations.len() as u32
        });
    }

    /// Gives the instruction pushed last this location, and those that follow none.
    pub fn locate_last(&mut self, location: DebugLoc) {
        self.set_location(Some(location));
        if let Some(last) = self.insts.last_mut() {
            last.location = std::mem::take(&mut self.current_location);
        }
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> InstId {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.finish_inst(op, ty, start)
    }

    /// `ty` is the callee's result type.
    #[inline]
    pub fn call(&mut self, ty: TypeId, callee: FuncId, arguments: &[Value]) -> InstId {
        let start = self.operands.len();
        self.operands.push(Value::Function(callee));
        self.operands.extend_from_slice(arguments);
        self.finish_inst(Op::Call(AttributesId::NONE), ty, start)
    }

    #[inline]
    fn finish_inst(&mut self, op: Op, ty: TypeId, first_operand: usize) -> InstId {
        let operands = first_operand as u32..self.operands.len() as u32;
        self.insts.push(Inst { op, ty, operands, location: self.current_location });
        let block = self.layout.last().expect("a block is begun before its instructions");
        self.blocks[block.index()].end += 1;
        InstId(self.insts.len() as u32 - 1)
    }

    pub fn attach(&mut self, inst: InstId, kind: MdKind, node: MdId) {
        self.attachments.push(Attachment { inst, kind, node });
    }

    pub fn set_name(&mut self, value: impl Into<Value>, name: &str) {
        self.names.push((value.into(), name.into()));
    }

    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        let range = &self[inst].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        let range = self[inst].operands.clone();
        &mut self.operands[range.start as usize..range.end as usize]
    }

    /// The operands of every instruction.
    pub fn all_operands(&self) -> &[Value] {
        &self.operands
    }

    pub fn all_operands_mut(&mut self) -> &mut [Value] {
        &mut self.operands
    }

    pub fn location(&self, inst: InstId) -> Option<DebugLoc> {
        self[inst].location.checked_sub(1).map(|index| self.locations[index as usize])
    }

    pub fn locations(&self) -> &[DebugLoc] {
        &self.locations
    }

    pub fn insts(&self) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + use<> {
        (0..self.insts.len() as u32).map(InstId)
    }

    /// The blocks in order, the entry first.
    pub fn layout(&self) -> &[BlockId] {
        &self.layout
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn block_insts(&self, block: BlockId) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + use<> {
        self.blocks[block.index()].clone().map(InstId)
    }

    /// The targets of a block's terminator, with repeats.
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        let operands = self.block_insts(block).next_back().map_or(&[][..], |last| self.operands(last));
        operands.iter().filter_map(|&operand| if let Value::Block(target) = operand { Some(target) } else { None })
    }
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst.index()]
    }
}

impl From<InstId> for Value {
    fn from(inst: InstId) -> Value {
        Value::Inst(inst)
    }
}

impl From<BlockId> for Value {
    fn from(block: BlockId) -> Value {
        Value::Block(block)
    }
}

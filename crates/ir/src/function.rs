//! Functions, their blocks and their instructions.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use hlslc_source::Loc;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Context, Field, InlineSiteId, Op, Type, Value};

crate::entity!(Block, "block");

pub type Args = SmallVec<[Value; 4]>;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
    pub struct InstFlags: u8 {
        /// No fast math.
        const PRECISE = 1;
        /// On a handle: its index differs between lanes.
        const NON_UNIFORM = 2;
    }
}

#[derive(Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub flags: InstFlags,
    pub args: Args,
    pub loc: Loc,
    pub inlined_at: InlineSiteId,
}

impl Clone for Inst {
    #[inline]
    fn clone(&self) -> Self {
        Inst { args: crate::copy_args(&self.args), ..*self }
    }
}

impl Inst {
    pub fn new(op: Op, ty: Type, args: Args, loc: Loc) -> Self {
        Inst { op, ty, flags: InstFlags::empty(), args, loc, inlined_at: InlineSiteId::NONE }
    }
}

#[derive(Clone, PartialEq, Debug, Default)]
pub enum Terminator {
    Jump(Block),
    /// To the first block if the condition holds.
    Branch(Value, [Block; 2]),
    /// `targets[0]` is the default, and `targets[i + 1]` belongs to `cases[i]`, which is zero-extended.
    Switch {
        value: Value,
        cases: Box<[u64]>,
        targets: Box<[Block]>,
    },
    Return(Option<Value>),
    #[default]
    Unreachable,
}

impl Terminator {
    /// One entry for each edge, so a block may appear twice.
    #[inline]
    pub fn successors(&self) -> &[Block] {
        match self {
            Terminator::Jump(target) => std::slice::from_ref(target),
            Terminator::Branch(_, targets) => targets,
            Terminator::Switch { targets, .. } => targets,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [Block] {
        match self {
            Terminator::Jump(target) => std::slice::from_mut(target),
            Terminator::Branch(_, targets) => targets,
            Terminator::Switch { targets, .. } => targets,
            Terminator::Return(_) | Terminator::Unreachable => &mut [],
        }
    }

    pub fn operand(&self) -> Option<Value> {
        match *self {
            Terminator::Branch(value, _) | Terminator::Switch { value, .. } => Some(value),
            Terminator::Return(value) => value,
            Terminator::Jump(_) | Terminator::Unreachable => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Terminator::Branch(value, _) | Terminator::Switch { value, .. } => Some(value),
            Terminator::Return(value) => value.as_mut(),
            Terminator::Jump(_) | Terminator::Unreachable => None,
        }
    }
}

/// A control-flow attribute of the source.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Hint {
    Branch,
    Flatten,
    /// With the greatest number of iterations, if the source gives one.
    Unroll(Option<u32>),
    Loop,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Phis come first.
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// One entry for each incoming edge.
    pub predecessors: SmallVec<[Block; 4]>,
    /// For the terminator.
    pub branch_hint: Option<Hint>,
    /// For the loop that this block heads, and where the source has that loop.
    pub loop_hint: Option<(Hint, Loc)>,
    /// Of the terminator, like `inlined_at`.
    pub loc: Loc,
    pub inlined_at: InlineSiteId,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Passing {
    Value,
    /// The parameter is a pointer.
    Reference,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Param {
    /// For a reference: what it points to.
    pub field: Field,
    pub passing: Passing,
}

impl Param {
    pub fn by_value(ty: Type) -> Self {
        Param { field: Field::unnamed(ty), passing: Passing::Value }
    }

    pub fn ty(&self) -> Type {
        if self.passing == Passing::Reference { Type::PTR } else { self.field.ty }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Linkage {
    /// Inlined into its callers, and then emptied.
    #[default]
    Internal,
    /// An entry point, a patch constant function or a library's export.
    External,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: Box<str>,
    /// The symbol in a DXIL library, where it is not `name`.
    pub mangled_name: Option<Box<str>>,
    pub loc: Loc,
    pub linkage: Linkage,
    pub result: Type,
    /// Parameter `i` is instruction `i`.
    pub params: Vec<Param>,
    /// Every instruction ever made. Those that no reachable block lists are dead.
    #[serde(skip)]
    pub insts: Vec<Inst>,
    /// Blocks are never removed: an unreachable one is emptied, and has no edges.
    #[serde(skip)]
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Names from LLVM text, kept for printing.
    #[serde(skip)]
    pub value_names: FxHashMap<Value, Box<str>>,
    #[serde(skip)]
    pub block_names: FxHashMap<Block, Box<str>>,
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        debug_assert!(!value.is_const());
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        debug_assert!(!value.is_const());
        &mut self.insts[value.index()]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

impl Function {
    /// It has no predecessors.
    pub const ENTRY: Block = Block(0);

    /// The most instructions that inlining, unrolling or copying arrays may make.
    pub const MAX_INSTRUCTIONS: usize = 2_000_000;

    pub fn new(name: Box<str>, loc: Loc, result: Type, params: Vec<Param>) -> Self {
        let param_inst = |(i, param): (usize, &Param)| Inst::new(Op::Param(i as u32), param.ty(), Args::new(), loc);
        let insts = params.iter().enumerate().map(param_inst).collect();
        let blocks = std::iter::once(BlockData::default()).collect();
        let (mangled_name, linkage, value_names, block_names) = Default::default();
        Function { name, mangled_name, loc, linkage, result, params, insts, blocks, value_names, block_names }
    }

    pub fn param(&self, index: usize) -> Value {
        Value::from_inst(index)
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Makes an instruction without placing it in a block.
    #[inline]
    pub fn add_inst(&mut self, inst: Inst) -> Value {
        self.insts.push(inst);
        Value::from_inst(self.insts.len() - 1)
    }

    /// `None` for a constant.
    #[inline]
    pub fn inst(&self, value: Value) -> Option<&Inst> {
        (!value.is_const()).then(|| &self[value])
    }

    #[inline]
    pub fn type_of(&self, cx: &Context, value: Value) -> Type {
        cx.constant(value).map_or_else(|| self[value].ty, |constant| constant.ty())
    }

    /// Makes `old` an alias of `new`. A pass that does so ends with [`Self::resolve_aliases`].
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        self[old].op = Op::Alias;
        self[old].args = Args::from_buf_and_len([new; 4], 1);
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(Inst { op: Op::Alias, args, .. }) = self.inst(value) {
            value = args[0];
        }
        value
    }

    #[inline(always)]
    pub fn resolve_operands(&mut self, value: Value) {
        // Whether an operand is a constant cannot be predicted, so this looks at some instruction either way.
        let is_alias = |arg: Value| {
            let inst = &self.insts[(arg.0 as usize).min(self.insts.len() - 1)];
            matches!(inst.op, Op::Alias) & !arg.is_const()
        };
        if self[value].args.iter().fold(false, |any, &arg| any | is_alias(arg)) {
            self.replace_aliased_operands(value);
        }
    }

    fn replace_aliased_operands(&mut self, value: Value) {
        for position in 0..self[value].args.len() {
            self[value].args[position] = self.resolve(self[value].args[position]);
        }
    }

    /// Removes aliases from every block and every operand.
    pub fn resolve_aliases(&mut self) {
        for block in self.blocks.keys() {
            let mut insts = std::mem::take(&mut self[block].insts);
            insts.retain(|&value| {
                self.resolve_operands(value);
                !matches!(self[value].op, Op::Alias)
            });
            self[block].insts = insts;
            self.resolve_terminator(block);
        }
    }

    /// All that is left to do after a pass that resolves each instruction's operands as it comes to it, and takes what
    /// it replaces out of the block.
    pub fn resolve_phis_and_terminators(&mut self) {
        for block in self.blocks.keys() {
            for position in 0..self.phis(block).len() {
                self.resolve_operands(self[block].insts[position]);
            }
            self.resolve_terminator(block);
        }
    }

    fn resolve_terminator(&mut self, block: Block) {
        let resolved = self[block].terminator.operand().map(|operand| self.resolve(operand));
        if let Some((operand, resolved)) = self[block].terminator.operand_mut().zip(resolved) {
            *operand = resolved;
        }
    }

    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&value| self[value].op == Op::Phi).count()]
    }

    /// Ends a block that has no edges yet. Phis in its successors each need one more operand.
    pub fn terminate(&mut self, block: Block, terminator: Terminator) {
        for &successor in terminator.successors() {
            self[successor].predecessors.push(block);
        }
        self[block].terminator = terminator;
    }

    /// Forgets one edge into `block`, and the phi operands that came along it.
    pub fn remove_predecessor(&mut self, block: Block, predecessor: Block) {
        let Some(edge) = self[block].predecessors.iter().rposition(|&other| other == predecessor) else { return };
        self[block].predecessors.swap_remove(edge);
        for i in 0..self[block].insts.len() {
            let value = self[block].insts[i];
            match self[value].op {
                Op::Phi => drop(self[value].args.swap_remove(edge)),
                Op::Alias => {}
                _ => break,
            }
        }
    }

    /// The instructions of every block, in no particular order of blocks.
    pub fn placed_insts(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|block| block.insts.iter().copied())
    }

    pub fn placed_count(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len()).sum()
    }

    /// The reachable blocks, each after all that dominate it, and first successors first.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut stack = vec![(Self::ENTRY, self[Self::ENTRY].terminator.successors().iter())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(&next) if !std::mem::replace(&mut seen[next.0 as usize], true) => {
                    stack.push((next, self[next].terminator.successors().iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

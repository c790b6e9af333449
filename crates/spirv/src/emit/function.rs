//! Functions, blocks, phis and terminators.

use cranelift_entity::EntityRef;
use hlslc_ir::{
    Block, EdgeIndices, Effects, FuncId, Function, HandleFlags, Hint, InstFlags, Intrinsic, Op, Passing, Stage,
    Terminator, TypeData, Value,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::{
    Capability, Decoration, FunctionControl, LinkageType, LoopControl, Op as Opcode, SelectionControl, StorageClass,
};

use super::types::literal;
use super::writer::{Id, Section, Words, text};
use super::{Emitter, Variable};
use crate::Environment;
use crate::structure::{Merge, Structure};

/// What the entry points that reach a function must declare.
#[derive(Clone, Default)]
pub struct Needs {
    pub variables: IndexSet<Variable, FxBuildHasher>,
    pub callees: Vec<FuncId>,
    pub derivatives: bool,
    pub quads: bool,
    pub interlock: bool,
    /// From inline SPIR-V: whether the operands are ids, and the mode with its operands.
    pub modes: Vec<(bool, Words)>,
}

/// Where an instruction's value is to be had.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// 0 until it is written.
    pub id: Id,
    /// For what is written on demand: the block that has it.
    pub home: Option<Block>,
    /// The same bits with a signed type, if that is how they were loaded.
    pub signed: Id,
}

#[derive(Default)]
pub struct Body<'a> {
    pub code: Section,
    pub locals: Section,
    pub slots: Vec<Slot>,
    pub block: Option<Block>,
    pub needs: Needs,
    /// The locals that must be variables of another class, since a ray or a call carries them.
    pub carried: FxHashMap<Value, StorageClass>,
    /// What an amplification shader hands to its mesh shaders.
    pub payload: Option<Value>,
    pub is_precise: bool,
    /// The last instruction was one of SPIR-V's terminators.
    pub has_ended: bool,
    /// The file and line that the last `OpLine` gave.
    pub line: Option<(&'a str, Id, u32)>,
    labels: Vec<Id>,
    is_live: Vec<bool>,
    /// By phi: where its operands start in `code`.
    phi_operands: FxHashMap<Value, usize>,
    /// A phi, one of its edges, and the value that comes along it.
    phi_inputs: Vec<(Value, usize, Id)>,
    edges: EdgeIndices,
}

impl<'a> Emitter<'a> {
    pub fn function(&mut self, structure: &'a Structure) {
        let (module, function) = (self.input.module, structure.function);
        let func = &module.functions[function];
        (self.func, self.structure, self.loc) = (func, structure, func.loc);
        self.stage = self.input.interface.owner(module, function).stage;
        self.body = Body { slots: vec![Slot::default(); func.insts.len()], ..Body::default() };
        self.body.is_live = self.find_live();
        (self.body.carried, self.body.payload) = (self.find_carried(), self.find_payload());
        self.body.labels = vec![0; func.blocks.len()];
        for block in &structure.order {
            self.body.labels[block.index()] = self.w.fresh();
        }
        self.signature(function);
        if self.options.debug_scopes {
            self.describe_function();
        }
        let interlock = self.find_interlock();
        for &block in &structure.order {
            self.block(block, interlock);
        }
        for &(phi, edge, input) in &self.body.phi_inputs {
            self.body.code.words[self.body.phi_operands[&phi] + 2 * edge] = input;
        }
        self.w.functions.push(Opcode::Label, &[&[self.label(Function::ENTRY)]]);
        self.w.functions.append(&mut self.body.locals);
        self.w.functions.append(&mut self.body.code);
        self.w.functions.push(Opcode::FunctionEnd, &[]);
        self.needs[function] = std::mem::take(&mut self.body.needs);
    }

    fn signature(&mut self, function: FuncId) {
        let (func, id) = (self.func, self.function_ids[function]);
        // A ray tracing stage's parameters are variables.
        let params = if self.stage == Stage::Library { &func.params[..] } else { &[] };
        let mut types = Words::from_slice(&[self.ty(func.result)]);
        for param in params {
            let ty = self.ty(param.field.ty);
            types.push(if param.passing == Passing::Value {
                ty
            } else {
                self.w.pointer_type(StorageClass::Function, ty)
            });
        }
        let function_type = self.w.ty(Opcode::TypeFunction, &types);
        self.w.name(id, &func.name);
        self.w.functions.push(Opcode::Function, &[&[types[0], id, FunctionControl::NONE.bits(), function_type]]);
        for (index, param) in params.iter().enumerate() {
            let id = self.w.fresh();
            self.body.slots[index].id = id;
            self.w.name(id, &param.field.name);
            self.w.functions.push(Opcode::FunctionParameter, &[&[types[index + 1], id]]);
        }
        if self.stage == Stage::Library {
            if self.options.environment != Environment::Universal1_5 {
                self.error(format!(
                    "Vulkan cannot link the export `{}`; pass `-fspv-target-env=universal1.5`",
                    func.name
                ));
            }
            self.require(Capability::Linkage);
            let mut operands = text(&func.name);
            operands.push(LinkageType::Export as u32);
            self.w.decorate(id, Decoration::LinkageAttributes, &operands);
        }
    }

    fn find_live(&self) -> Vec<bool> {
        let (func, mut pending) = (self.func, Vec::new());
        for &block in &self.structure.order {
            pending
                .extend(func[block].insts.iter().filter(|&&value| func[value].op.effects(self.cx) == Effects::Write));
            pending.extend(func[block].terminator.operand());
        }
        let mut is_live = vec![false; func.insts.len()];
        while let Some(value) = pending.pop() {
            if !value.is_const() && !std::mem::replace(&mut is_live[value.index()], true) {
                pending.extend_from_slice(&func[value].args);
            }
        }
        is_live
    }

    /// Where the critical section for rasterizer-ordered views starts: the last block that runs exactly once and
    /// comes before all their uses.
    fn find_interlock(&mut self) -> Option<Block> {
        let (func, Structure { order, merges, dominators, .. }) = (self.func, self.structure);
        let is_ordered = |&value: &Value| {
            let handle = self.cx.types.as_handle(func[value].ty);
            self.body.is_live[value.index()]
                && handle.is_some_and(|it| it.flags.contains(HandleFlags::RASTERIZER_ORDERED))
        };
        let users =
            order.iter().filter(|&&block| self.stage == Stage::Pixel && func[block].insts.iter().any(is_ordered));
        let first_use = users.copied().reduce(|a, b| dominators.common(a, b))?;
        let outermost =
            std::iter::successors(Some(Function::ENTRY), |&block| match (merges[block], &func[block].terminator) {
                (Merge::Selection(merge) | Merge::Loop { merge, .. }, _) => Some(merge),
                (Merge::None, &Terminator::Jump(next)) => Some(next),
                _ => None,
            });
        self.body.needs.interlock = true;
        let before_uses = outermost.take_while(|&block| dominators.dominates(block, first_use));
        before_uses.filter(|&block| !matches!(merges[block], Merge::Loop { .. })).last()
    }

    fn label(&self, block: Block) -> Id {
        self.body.labels[block.index()]
    }

    fn block(&mut self, block: Block, interlock: Option<Block>) {
        let (func, phis) = (self.func, self.func.phis(block));
        (self.body.block, self.body.has_ended, self.body.line) = (Some(block), false, None);
        if block != Function::ENTRY {
            self.statement(Opcode::Label, &[self.label(block)]);
        }
        phis.iter().for_each(|&phi| self.phi(block, phi));
        if interlock == Some(block) {
            self.statement(Opcode::BeginInvocationInterlockEXT, &[]);
        }
        for &value in &func[block].insts[phis.len()..] {
            if self.body.is_live[value.index()] && !self.is_written_on_demand(value) && !self.body.has_ended {
                self.set_loc(func[value].loc, func[value].inlined_at);
                self.body.is_precise = func[value].flags.contains(InstFlags::PRECISE) || self.cx.target.ieee_strict;
                self.body.slots[value.index()].id = self.instruction(value);
            }
        }
        let is_locked = interlock.is_some_and(|start| self.structure.dominators.dominates(start, block));
        if is_locked && matches!(func[block].terminator, Terminator::Return(_)) {
            self.statement(Opcode::EndInvocationInterlockEXT, &[]);
        }
        if !self.body.has_ended {
            self.terminator(block);
        }
    }

    fn phi(&mut self, block: Block, phi: Value) {
        if self.body.is_live[phi.index()] {
            self.loc = self.func[phi].loc;
            let ty = self.ty(self.func[phi].ty);
            let operands: Words =
                self.func[block].predecessors.iter().flat_map(|&from| [0, self.label(from)]).collect();
            self.body.slots[phi.index()].id = self.op(Opcode::Phi, ty, &operands);
            self.body.phi_operands.insert(phi, self.body.code.words.len() - operands.len());
        }
    }

    fn instruction(&mut self, value: Value) -> Id {
        let inst = &self.func[value];
        match inst.op {
            Op::Binary(op) => self.binary(op, inst),
            Op::FNeg => self.arithmetic(Opcode::FNegate, inst.ty, &inst.args),
            Op::Compare(predicate) => self.compare(predicate, inst),
            Op::Cast(op) => self.cast(op, inst),
            Op::Select => self.select(inst),
            Op::Extract => self.plain(Opcode::VectorExtractDynamic, inst.ty, &inst.args),
            Op::Insert => self.insert(inst),
            Op::Load if self.cx.types.holds(inst.ty, |part| *part == TypeData::RayQuery) => {
                self.error("a `RayQuery` cannot be copied in SPIR-V: pass it, or the struct that holds it, as `inout`")
            }
            Op::Load => self.load(value),
            Op::Store => self.store(inst.args[0], inst.args[1]),
            Op::Atomic(_) | Op::CompareExchange => self.atomic(inst),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, value),
            Op::Call(callee) if self.function_ids[callee] != 0 => {
                let mut operands = Words::from_slice(&[self.function_ids[callee]]);
                operands.extend(inst.args.iter().map(|&argument| self.argument(argument)));
                self.body.needs.callees.push(callee);
                let ty = self.ty(inst.ty);
                self.op(Opcode::FunctionCall, ty, &operands)
            }
            Op::External(external) => self.error(format!("`{}` has no definition", self.cx.externals[external].name)),
            op => self.error(format!("`{op:?}` is not supported in SPIR-V")),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, value: Value) -> Id {
        let inst = &self.func[value];
        let subjects = [
            Self::math,
            Self::image_operation,
            Self::buffer_operation,
            Self::wave_operation,
            Self::stage_operation,
            Self::ray_operation,
            Self::node_operation,
            Self::inline_operation,
        ];
        let written = subjects.into_iter().find_map(|subject| subject(self, intrinsic, inst));
        written.unwrap_or_else(|| self.error(format!("Vulkan has nothing like `{intrinsic:?}`")))
    }

    fn terminator(&mut self, block: Block) {
        let (func, data) = (self.func, &self.func[block]);
        self.set_loc(data.loc, data.inlined_at);
        for &successor in data.terminator.successors() {
            let phis = func.phis(successor);
            let Some(edge) =
                phis.first().and_then(|_| self.body.edges.find(block, successor, &func[successor].predecessors))
            else {
                continue;
            };
            for &phi in phis {
                if self.body.is_live[phi.index()] {
                    let input = self.value(func[phi].args[edge]);
                    self.body.phi_inputs.push((phi, edge, input));
                }
            }
        }
        let mut operands: Words = data.terminator.operand().map(|operand| self.value(operand)).into_iter().collect();
        self.declare_merge(block);
        let opcode = match &data.terminator {
            Terminator::Jump(_) => Opcode::Branch,
            Terminator::Branch(..) => Opcode::BranchConditional,
            Terminator::Switch { value, cases, targets } => {
                let width = self.cx.types.bits(self.type_of(*value));
                operands.push(self.label(targets[0]));
                for (&case, &target) in cases.iter().zip(&targets[1..]) {
                    operands.extend(literal(case, width).into_iter().chain([self.label(target)]));
                }
                self.statement(Opcode::Switch, &operands);
                return;
            }
            Terminator::Return(None) => Opcode::Return,
            Terminator::Return(Some(_)) => Opcode::ReturnValue,
            Terminator::Unreachable => Opcode::Unreachable,
        };
        operands.extend(data.terminator.successors().iter().map(|&target| self.label(target)));
        self.statement(opcode, &operands);
    }

    fn declare_merge(&mut self, block: Block) {
        match self.structure.merges[block] {
            Merge::None => {}
            Merge::Selection(merge) => {
                let control = match self.func[block].branch_hint {
                    Some(Hint::Flatten) => SelectionControl::FLATTEN,
                    Some(Hint::Branch) => SelectionControl::DONT_FLATTEN,
                    _ => SelectionControl::NONE,
                };
                self.statement(Opcode::SelectionMerge, &[self.label(merge), control.bits()]);
            }
            Merge::Loop { merge, continuing } => {
                let control = match self.func[block].loop_hint {
                    Some((Hint::Unroll(_), _)) => LoopControl::UNROLL,
                    Some((Hint::Loop, _)) => LoopControl::DONT_UNROLL,
                    _ => LoopControl::NONE,
                };
                self.statement(Opcode::LoopMerge, &[self.label(merge), self.label(continuing), control.bits()]);
            }
        }
    }
}

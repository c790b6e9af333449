//! Rules about instructions and control flow.

use hlslc_ir::barrier::ALL_MEMORY;
use hlslc_ir::{
    BinaryOp, Block, Context, Dominators, Function, HandleFlags, HandleType, Inst, Loops, Op, Passing, ResourceId,
    ResourceKind, Stage, SystemValue, Terminator, Type, Value,
};
use hlslc_source::{Diagnostic, Diagnostics};
use rustc_hash::FxHashMap;

use super::{describe, with_calls};
use crate::bindings::element_size;
use crate::flags::{Flags, barrier_needs_group, stages_of, texel_offsets};
use crate::ops::{DxOp, as_dx_op};
use crate::program::{Code, Program};
use crate::signature::{InterpolationMode, Table};

pub fn check(program: &Program, code: &Code, diagnostics: &mut Diagnostics) {
    let (cx, func) = (program.cx(), &program.module.functions[code.id]);
    let mut checker = Checker { program, cx, func, code, diagnostics, counters: FxHashMap::default() };
    for value in code.insts(func) {
        let inst = &func[value];
        let problem = match as_dx_op(cx, inst) {
            Some((op, operands)) => checker.operation(op, operands),
            None => checker.instruction(inst),
        };
        problem.into_iter().for_each(|problem| checker.report(inst, problem));
    }
    checker.parameters();
    checker.control_flow();
}

struct Checker<'a> {
    program: &'a Program<'a>,
    cx: &'a Context,
    func: &'a Function,
    code: &'a Code,
    diagnostics: &'a mut Diagnostics,
    /// The step by which each counter was first changed.
    counters: FxHashMap<ResourceId, Value>,
}

impl Checker<'_> {
    fn report(&mut self, inst: &Inst, message: String) {
        self.diagnostics.report(with_calls(self.cx, Diagnostic::error(inst.loc, message), inst.inlined_at));
    }

    fn handle(&self, value: Value) -> Option<&HandleType> {
        self.cx.types.as_handle(self.code.handles.get(&value)?.ty)
    }

    fn instruction(&self, inst: &Inst) -> Option<String> {
        let (cx, stage) = (self.cx, self.code.stage);
        let is_shared = || Flags::of_type(cx, self.func.type_of(cx, inst.args[0])) == Flags::NEEDS_GROUP;
        let is_record = || {
            cx.types[self.func.type_of(cx, inst.args[0])] == hlslc_ir::TypeData::Pointer(hlslc_ir::AddressSpace::Record)
        };
        Some(match inst.op {
            Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv) if cx.is_zero(inst.args[1]) || cx.is_undef(inst.args[1]) => {
                "integer division by zero".into()
            }
            // The address of a scalar in a global array is a constant, which the validator does not check.
            Op::Element(container)
                if !inst.args[0].is_const() || cx.types.is_aggregate(cx.types.part(container, 0)) =>
            {
                let (index, count) = (cx.as_u32(inst.args[1])?, cx.types.part_count(container)?);
                (index >= count && count != 0).then(|| "this index is outside the array".to_string())?
            }
            Op::Atomic(_) | Op::CompareExchange if !is_shared() && !is_record() => {
                "an atomic operation needs a UAV or `groupshared` memory".into()
            }
            Op::Atomic(_) | Op::CompareExchange if inst.ty == Type::I64 && cx.target.model.0 < 6 => {
                "64-bit atomics need shader model 6.6 or later".into()
            }
            Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange
                if is_shared() && !stage.has_thread_groups() && stage != Stage::Library =>
            {
                format!("{} has no `groupshared` memory", describe(stage))
            }
            Op::External(import) if !self.program.is_library() => {
                format!("`{}` is not defined, and only a library may call such a function", cx.externals[import].name)
            }
            _ => return None,
        })
    }

    fn operation(&mut self, op: DxOp, operands: &[Value]) -> Option<String> {
        use DxOp::*;
        let own = match op {
            BufferStore | RawBufferStore => self.stored_values(&operands[3..]),
            TextureStore | TextureStoreSample => self.stored_values(&operands[4..]),
            CBufferLoadLegacy => self.buffer_row(operands[0], operands[1]),
            BufferUpdateCounter => self.counter(operands[0], operands[1]),
            Barrier | BarrierByMemoryType | BarrierByMemoryHandle | BarrierByNodeRecordHandle => {
                self.barrier(op, operands)
            }
            EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex => self.evaluation(op, operands[0]),
            Sample | SampleBias | SampleLevel | SampleGrad | TextureGather => self.sampling(op, false, operands),
            SampleCmp | SampleCmpLevelZero | SampleCmpLevel | SampleCmpGrad | SampleCmpBias | TextureGatherCmp => {
                self.sampling(op, true, operands)
            }
            CalculateLOD if self.cx.target.model.0 < 8 => self.sampling(op, false, operands),
            DomainLocation => self.domain_location(operands[0]),
            Asin | Acos | Log | DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY => {
                self.cx.as_float(operands[0]).filter(|x| x.is_infinite()).map(|_| "the operand is infinite".into())
            }
            _ => None,
        };
        own.or_else(|| texel_offsets(op, operands).iter().find_map(|&offset| self.texel_offset(offset)))
            .or_else(|| op.takes_derivatives().then(|| self.derivative())?)
    }

    /// `operands` are four values and a mask.
    fn stored_values(&self, operands: &[Value]) -> Option<String> {
        let count = self.cx.as_u32(operands[4])?.count_ones() as usize;
        let is_undefined = operands[..count].iter().any(|&value| self.cx.is_undef(value));
        is_undefined.then(|| "an uninitialised value is stored to a UAV".into())
    }

    fn buffer_row(&self, handle: Value, row: Value) -> Option<String> {
        let (offset, size) = (self.cx.as_u32(row)?.wrapping_mul(16), element_size(self.cx, self.handle(handle)?));
        // The validator lets a negative offset pass.
        (size > 0 && offset >= size && offset.cast_signed() > 0)
            .then(|| format!("this reads from byte {offset} of a constant buffer that has {size} bytes"))
    }

    fn counter(&mut self, handle: Value, step: Value) -> Option<String> {
        let resource = self.code.handles.get(&handle)?.resource?;
        let name = &self.cx.resources[resource].name;
        (*self.counters.entry(resource).or_insert(step) != step)
            .then(|| format!("one shader may not both increment and decrement the counter of `{name}`"))
    }

    fn barrier(&self, op: DxOp, operands: &[Value]) -> Option<String> {
        let (stage, model) = (self.code.stage, self.cx.target.model.0);
        let flags =
            &operands[usize::from(matches!(op, DxOp::BarrierByMemoryHandle | DxOp::BarrierByNodeRecordHandle))..];
        let Some(flags) = flags.iter().map(|&flags| self.cx.as_u32(flags)).collect::<Option<Vec<u32>>>() else {
            return Some("a barrier's flags must be constants".into());
        };
        let (memory, semantics) = (flags.len().checked_sub(2).map_or(0, |at| flags[at]), flags[flags.len() - 1]);
        if op != DxOp::Barrier && (memory > ALL_MEMORY || semantics > if model < 9 { 7 } else { 15 }) {
            Some(format!("a barrier has flags that shader model {} does not know", self.cx.target.model))
        } else if !stages_of(self.cx, op, operands).contains(stage) {
            let has_no_group = barrier_needs_group(self.cx, op, operands) && !stage.has_thread_groups();
            let lack = if has_no_group { "thread group" } else { "such memory or scope" };
            Some(format!("this barrier cannot be used in {}, which has no {lack}", describe(stage)))
        } else {
            None
        }
    }

    fn evaluation(&self, op: DxOp, id: Value) -> Option<String> {
        let interface = &self.program.interfaces[self.program.entry_of(self.code.id)?];
        let element = interface[Table::Input].get(self.cx.as_u32(id)? as usize)?;
        let (name, is_flat) = (&element.name, element.interpolation == InterpolationMode::Constant);
        match op {
            DxOp::AttributeAtVertex if is_flat => None,
            DxOp::AttributeAtVertex => Some(format!("`{name}` must be `nointerpolation` to be read at a vertex")),
            _ if element.system_value == Some(SystemValue::Position) => Some(format!("`{name}` cannot be evaluated")),
            _ => is_flat.then(|| format!("`{name}` is not interpolated, so it cannot be evaluated")),
        }
    }

    fn sampling(&self, op: DxOp, compares: bool, operands: &[Value]) -> Option<String> {
        let (texture, sampler) = (self.handle(operands[0])?, self.handle(operands[1])?);
        let takes_integers = matches!(op, DxOp::TextureGather | DxOp::TextureGatherCmp | DxOp::CalculateLOD)
            || self.cx.target.model.0 >= 7 && !compares;
        if sampler.flags.contains(HandleFlags::COMPARISON) != compares {
            Some(format!("this needs a `{}`", if compares { "SamplerComparisonState" } else { "SamplerState" }))
        } else if compares && texture.kind == ResourceKind::Texture3D {
            Some("a 3D texture cannot be sampled with a comparison".into())
        } else if !takes_integers && !matches!(self.cx.types.scalar(texture.element.ty), Type::F16 | Type::F32) {
            Some("only a texture of `float` or `half` can be sampled; integers need shader model 6.7".into())
        } else {
            None
        }
    }

    fn texel_offset(&self, offset: Value) -> Option<String> {
        match self.cx.as_signed(offset) {
            Some(offset) => (!(-8..=7).contains(&offset)).then(|| format!("texel offset {offset} is not from -8 to 7")),
            None => (!offset.is_const() && self.cx.target.model.0 < 7).then(|| {
                "a texel offset must be a constant before shader model 6.7; `[unroll]` may make it one".into()
            }),
        }
    }

    fn domain_location(&self, component: Value) -> Option<String> {
        let entry = &self.program.module.entry_points[self.program.entry_of(self.code.id)?];
        let is_triangle = entry.tessellation.as_ref()?.domain == hlslc_ir::Domain::Triangle;
        (self.cx.as_u32(component)? >= 2 + u32::from(is_triangle))
            .then(|| "`SV_DomainLocation` has no such component in this domain".into())
    }

    /// What stands in the way of any derivative in this function.
    fn derivative(&self) -> Option<String> {
        let stage = Some(self.code.stage).filter(|stage| stage.has_thread_groups())?;
        let [x, y, z] = self.program.module.entry_points[self.program.entry_of(self.code.id)?].threads?;
        if self.cx.target.model.0 < 6 {
            return Some(format!("derivatives in {} need shader model 6.6 or later", describe(stage)));
        }
        let has_quads = if y == 1 && z == 1 { x % 4 == 0 } else { x % 2 == 0 && y % 2 == 0 };
        (!has_quads).then(|| "derivatives need a group that is a multiple of 4 by 1 by 1, or even in x and y".into())
    }

    fn parameters(&mut self) {
        let types = &self.cx.types;
        let has_handle = |ty| types.as_handle(types.without_arrays(ty)).is_some();
        let signature = self.func.params.iter().map(|param| (param.field.ty, param.passing));
        for (ty, passing) in signature.chain([(self.func.result, Passing::Value)]) {
            let problem = match passing {
                _ if has_handle(ty) => "an exported function cannot take or return a resource",
                Passing::Value if types.is_aggregate(ty) => "passing a struct or an array by value is not supported",
                _ => continue,
            };
            self.diagnostics.error(self.func.loc, problem);
        }
    }

    fn control_flow(&mut self) {
        let func = self.func;
        let has_own_rule = matches!(self.code.stage, Stage::Mesh | Stage::Amplification);
        if self.code.blocks.len() == 1 && !has_own_rule {
            return;
        }
        let dominators = Dominators::new(func);
        let loops = Loops::new(func, &dominators);
        for id in loops.ids().filter(|&id| loops.exits(func, id).is_empty()) {
            let header = &func[loops[id].header];
            let loc = header.loop_hint.map_or(header.loc, |(_, loc)| loc);
            self.diagnostics.report(with_calls(
                self.cx,
                Diagnostic::error(loc, "this loop never ends"),
                header.inlined_at,
            ));
        }
        let returns: Vec<Block> = self
            .code
            .blocks
            .iter()
            .copied()
            .filter(|&block| matches!(func[block].terminator, Terminator::Return(_)))
            .collect();
        let always_runs = |block| returns.iter().all(|&end| dominators.dominates(block, end));
        match self.code.stage {
            Stage::Mesh => self.mesh_outputs(&dominators),
            Stage::Amplification => self.dispatch(always_runs),
            _ => {}
        }
    }

    /// Each call of one of `ops`, in the order of the code.
    fn calls(&self, ops: &[DxOp]) -> Vec<(Block, Value)> {
        let placed =
            self.code.blocks.iter().flat_map(|&block| self.func[block].insts.iter().map(move |&it| (block, it)));
        placed.filter(|&(_, it)| as_dx_op(self.cx, &self.func[it]).is_some_and(|(op, _)| ops.contains(&op))).collect()
    }

    fn mesh_outputs(&mut self, dominators: &Dominators) {
        use DxOp::{EmitIndices, SetMeshOutputCounts, StorePrimitiveOutput, StoreVertexOutput};
        // The validator looks at blocks alone, so within one the order is free.
        let counted = self.calls(&[SetMeshOutputCounts]).first().copied();
        for (block, call) in self.calls(&[SetMeshOutputCounts, EmitIndices, StoreVertexOutput, StorePrimitiveOutput]) {
            let inst = &self.func[call];
            let problem = match as_dx_op(self.cx, inst) {
                Some((SetMeshOutputCounts, _)) if counted == Some((block, call)) => continue,
                Some((SetMeshOutputCounts, _)) => "`SetMeshOutputCounts` may only be called once",
                _ if counted.is_some_and(|(counted, _)| dominators.dominates(counted, block)) => continue,
                _ => "`SetMeshOutputCounts` must be called on every path before an output is written",
            };
            return self.report(inst, problem.into());
        }
    }

    fn dispatch(&mut self, always_runs: impl Fn(Block) -> bool) {
        const RULE: &str = "an amplification shader must call `DispatchMesh` exactly once, on every path";
        match self.calls(&[DxOp::DispatchMesh])[..] {
            [] => self.diagnostics.error(self.func.loc, RULE),
            [(block, _)] if always_runs(block) => {}
            [.., (_, call)] => self.report(&self.func[call], RULE.into()),
        }
    }
}

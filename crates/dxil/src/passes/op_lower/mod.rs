//! Turns intrinsics and resource operations into calls of DXIL's operations, and checks each against the target.
//!
//! It takes vectors too: their lanes are extracted, and results are put together again for whatever needs them whole.

mod buffers;
mod handles;
mod lanes;
mod rays;
mod state;
mod textures;

use hlslc_ir::{Builder, Context, FuncId, Function, Module, Op, ResourceId, Stage, Type, Value};
use hlslc_source::Diagnostic;
pub use lanes::works_by_lane;

use rustc_hash::{FxHashMap, FxHashSet};
pub use state::is_on_query;

use super::unused::remove_leftovers;
use crate::bindings::{Bindings, counted_handles};
use crate::build::Build;
use crate::ops::{DxOp, ResourceOp, as_dx_op, type_name};
use crate::pipeline::{Backend, defined_functions, entries_by_function};
use crate::validate::{describe, with_calls};

/// What a value of DXIL's one handle type stands for.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    /// The handle type that it had.
    pub ty: Type,
    /// `None` for a descriptor heap.
    pub resource: Option<ResourceId>,
}

pub fn lower_operations(module: &mut Module, backend: &mut Backend) {
    backend.bindings = Bindings::assign(module, backend.options, backend.diagnostics);
    let entries = entries_by_function(module);
    for function in defined_functions(module) {
        let stage = entries[function].map_or(module.cx.target.stage, |entry| module.entry_points[entry].stage);
        let (cx, func) = (&mut module.cx, &mut module.functions[function]);
        let (used, counted, fixed_handles, leave_loop) = Default::default();
        let mut pass = Lowering { backend, function, stage, used, counted, fixed_handles, leave_loop };
        pass.lower_state(cx, func);
        (pass.used, pass.counted) = (used_lanes(cx, func), counted_handles(func).collect());
        Builder::rewrite(cx, func, |b, value| pass.visit(b, value));
        remove_leftovers(cx, func, |_, value| pass.used.get(value.index()).is_none_or(|&lanes| lanes != 0));
    }
}

/// For each instruction, a mask of the lanes that are used. A load's tuple has those of its data.
fn used_lanes(cx: &Context, func: &Function) -> Vec<u64> {
    /// Marks a use that needs none of the lanes.
    const OTHER: u64 = 1 << 63;
    let mut used = vec![0; func.insts.len()];
    let mut mark = |value: Value, lanes: u64| {
        if !value.is_const() {
            used[value.index()] |= lanes;
        }
    };
    let mut unwrapped = Vec::new();
    for value in func.placed_insts() {
        match (func[value].op, &func[value].args[..]) {
            (Op::Extract, &[whole, index]) if !whole.is_const() && index.is_const() => {
                let index = cx.as_u32(index).unwrap_or(0);
                if cx.types.is_aggregate(func[whole].ty) {
                    unwrapped.extend((index == 0).then_some((whole, value)));
                    mark(whole, OTHER);
                } else {
                    mark(whole, if index < 63 { 1 << index } else { u64::MAX });
                }
            }
            (_, args) => args.iter().for_each(|&arg| mark(arg, u64::MAX)),
        }
    }
    func.blocks.values().filter_map(|block| block.terminator.operand()).for_each(|operand| mark(operand, u64::MAX));
    unwrapped.into_iter().for_each(|(tuple, data)| used[tuple.index()] |= used[data.index()]);
    used
}

struct Lowering<'a, 'b> {
    backend: &'a mut Backend<'b>,
    function: FuncId,
    stage: Stage,
    /// Of the instructions that there were at the start.
    used: Vec<u64>,
    /// The handles whose counters are changed.
    counted: FxHashSet<Value>,
    /// The handles with a constant index, which are made once, in the entry block.
    fixed_handles: FxHashMap<(ResourceId, Value), Value>,
    leave_loop: Option<Value>,
}

impl Lowering<'_, '_> {
    fn visit(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let (op, ty) = (b.func[value].op, b.func[value].ty);
        match op {
            Op::Extract => {
                let [whole, index] = *b.func[value].args.first_chunk()?;
                let is_new = !whole.is_const() && whole.index() >= self.used.len();
                let index = b.cx.as_u32(index).filter(|_| is_new && b.func[whole].op == Op::Construct)?;
                Some(b.part(whole, index))
            }
            Op::Handle(_) | Op::HeapHandle(_) => self.create_handle(b, value),
            Op::Intrinsic(intrinsic) => {
                let args = b.func[value].args.clone();
                self.by_lane(b, intrinsic, ty, &args)
                    .or_else(|| self.texture(b, intrinsic, ty, &args))
                    .or_else(|| self.across_lanes(b, intrinsic, ty, &args))
                    .or_else(|| self.ray(b, intrinsic, ty, &args))
                    .or_else(|| self.pipeline_state(b, intrinsic, ty, &args))
            }
            Op::External(_) => match as_dx_op(b.cx, &b.func[value]) {
                // An output that is given no value counts as not written.
                Some((DxOp::StoreOutput | DxOp::StorePatchConstant, &[_, _, _, stored]))
                | Some((DxOp::StoreVertexOutput | DxOp::StorePrimitiveOutput, &[_, _, _, stored, _])) => {
                    Some(stored).filter(|&stored| b.cx.is_undef(stored))
                }
                Some(_) => None,
                None => self.buffer(b, ResourceOp::of(b.cx, op)?, value),
            },
            _ => None,
        }
    }

    /// The messages begin with LLVM's words, which its tests look for.
    fn call(&mut self, b: &mut Builder, op: DxOp, overload: Type, operands: &[Value]) -> Value {
        let (row, model) = (op.row(), b.cx.target.model);
        let is_wide_atomic = matches!(op, DxOp::AtomicBinOp | DxOp::AtomicCompareExchange) && overload == Type::I64;
        let problem = if !op.has_overload(overload) {
            Some(format!("Invalid overload type: DXIL has no form of it for `{}`", type_name(b.cx, overload)))
        } else if is_wide_atomic && model.0 < 6 {
            Some("Invalid overload type: 64-bit atomics need shader model 6.6 or later".into())
        } else if !row.stages.contains(self.stage) {
            Some(format!("Invalid stage: it is not available in {}", describe(self.stage)))
        } else {
            (model < row.since).then(|| format!("it needs shader model {} or later, not {model}", row.since))
        };
        if let Some(problem) = problem {
            self.error(b, format!("Cannot create {op:?} operation: {problem}"));
        }
        self.backend.declarations.call(b, op, overload, operands)
    }

    /// Reports at the instruction, and shows the calls that led to it.
    fn error(&mut self, b: &Builder, message: impl Into<String>) {
        self.backend.diagnostics.report(with_calls(b.cx, Diagnostic::error(b.loc, message), b.inlined_at));
    }

    fn in_entry_block(&mut self, b: &mut Builder, build: impl FnOnce(&mut Self, &mut Builder) -> Value) -> Value {
        let block = std::mem::replace(&mut b.block, Function::ENTRY);
        let value = build(self, b);
        b.block = block;
        value
    }
}

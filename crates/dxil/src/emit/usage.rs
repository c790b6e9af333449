//! Which bytes of each constant buffer the finished code reads.

use hlslc_ir::layout::scalar_size;
use hlslc_ir::{BinaryOp, Context, Function, Op, ResourceId, Value};
use rustc_hash::FxHashMap;

use crate::ops::{DxOp, as_dx_op};
use crate::program::Program;

const ROW_BYTES: u32 = 16;
/// How far to look through the arithmetic of a dynamic index.
const MAX_DEPTH: u32 = 6;

/// The offsets, in order. A read from an array at a dynamic index counts as one near the array's start.
pub type Usage = FxHashMap<ResourceId, Vec<u32>>;

pub fn used_offsets(program: &Program) -> Usage {
    let (cx, mut usage) = (program.cx(), Usage::default());
    for code in &program.functions {
        let func = &program.module.functions[code.id];
        let read = |value: Value| {
            let [row, lane] = func.operands_of(value, Op::Extract)?;
            let (DxOp::CBufferLoadLegacy | DxOp::BufferLoad, &[handle, index, ..]) = as_dx_op(cx, func.inst(row)?)?
            else {
                return None;
            };
            let resource = code.handles.get(&handle)?.resource?;
            let start = constant_part(cx, func, index, MAX_DEPTH).wrapping_mul(ROW_BYTES);
            let offset = start.wrapping_add(cx.as_u32(lane)? * scalar_size(cx, func[value].ty));
            program.bindings[resource].kind.holds_constants().then_some((resource, offset))
        };
        for (resource, offset) in code.insts(func).filter_map(read) {
            usage.entry(resource).or_default().push(offset);
        }
    }
    usage.values_mut().for_each(|offsets| offsets.sort_unstable());
    usage
}

/// The value of an index whose unknown parts are 0.
fn constant_part(cx: &Context, func: &Function, index: Value, depth: u32) -> u32 {
    let Some(inst) = func.inst(index).filter(|_| depth > 0) else { return cx.as_u32(index).unwrap_or(0) };
    let parts = inst.args.iter().map(|&arg| constant_part(cx, func, arg, depth - 1));
    match inst.op {
        Op::Binary(BinaryOp::Add | BinaryOp::Or) => parts.fold(0, u32::wrapping_add),
        Op::Select => parts.skip(1).min().unwrap_or(0),
        Op::Phi if inst.args.len() <= 4 => parts.min().unwrap_or(0),
        _ => 0,
    }
}

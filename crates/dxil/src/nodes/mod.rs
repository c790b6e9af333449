//! Work graphs: turns node intrinsics into operations, and says how records are laid out.

mod records;

use hlslc_ir::layout::Rules;
use hlslc_ir::{Builder, Context, Intrinsic, Module, NodeFlags, NodePort, Op, Type, Value};
use rustc_hash::FxHashMap;

use self::records::Records;
use crate::build::Build;
use crate::ops::{DxOp, named_struct};
use crate::passes::unused::remove_leftovers;
use crate::pipeline::{Backend, defined_functions};

/// What the runtime is told about a record's type.
pub struct RecordLayout {
    pub size: u32,
    pub align: u32,
    /// The offset of `SV_DispatchGrid`, the number of its component type, and how many components it has.
    pub grid: Option<[u32; 3]>,
}

impl RecordLayout {
    /// `None` where the records are empty.
    pub fn of(cx: &Context, port: &NodePort) -> Option<RecordLayout> {
        const U16: u32 = 3;
        const U32: u32 = 5;
        let (whole, mut member, mut offset) = (Rules::Scalar.layout(cx, port.record, true), port.record, 0);
        for &index in &port.grid_path {
            offset += Rules::Scalar.field_offsets(cx, cx.types.as_struct(member)?)[index as usize];
            member = cx.types.part(member, index);
        }
        let component = if cx.types.bits(cx.types.without_arrays(member)) == 16 { U16 } else { U32 };
        let grid = (!port.grid_path.is_empty()).then(|| [offset, component, cx.types.part_count(member).unwrap_or(1)]);
        (whole.size > 0).then_some(RecordLayout { size: whole.size, align: whole.align, grid })
    }
}

pub fn lower_nodes(module: &mut Module, backend: &mut Backend) {
    let mut records = Records::default();
    for id in defined_functions(module) {
        let node = module.entry_points.iter().find(|entry| entry.function == id).and_then(|it| it.node.as_deref());
        let (cx, func) = (&mut module.cx, &mut module.functions[id]);
        let is_sound = hlslc_opt::check_node_tokens(cx, func, node, backend.diagnostics);
        let Some(node) = node.filter(|_| is_sound) else { continue };
        let mut pass = Lowering { backend, records: &mut records, ports: FxHashMap::default() };
        pass.ports.extend(func.placed_insts().filter_map(|value| Some((value, node.trace(cx, func, value)?))));
        Builder::rewrite(cx, func, |b, value| pass.visit(b, value));
        remove_leftovers(cx, func, |func, value| matches!(func[value].op, Op::Element(_)));
        records.forget_pointers();
    }
}

struct Lowering<'a, 'b> {
    backend: &'a mut Backend<'b>,
    records: &'a mut Records,
    /// Of each token, and of the handle that replaces it.
    ports: FxHashMap<Value, (&'a NodePort, NodeFlags)>,
}

impl Lowering<'_, '_> {
    fn visit(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        use Intrinsic::*;
        let Op::Intrinsic(intrinsic) = b.func[value].op else { return self.records.access(b, value) };
        let mut operands = b.func[value].args.clone();
        let op = match intrinsic {
            NodeInput => DxOp::CreateNodeInputRecordHandle,
            NodeOutput => DxOp::CreateNodeOutputHandle,
            NodeOutputElement => DxOp::IndexNodeHandle,
            NodeThreadRecords | NodeGroupRecords => DxOp::AllocateNodeOutputRecords,
            NodeThreadIncrement | NodeGroupIncrement => DxOp::IncrementOutputCount,
            NodeOutputIsValid => DxOp::NodeOutputIsValid,
            NodeOutputComplete => DxOp::OutputComplete,
            NodeInputCount => DxOp::GetInputRecordCount,
            NodeFinishSharing => DxOp::FinishedCrossGroupSharing,
            NodeBarrier => DxOp::BarrierByNodeRecordHandle,
            RemainingRecursionLevels => DxOp::GetRemainingRecursionLevels,
            NodeRecord => {
                let record = self.ports.get(&operands[0])?.0.record;
                return Some(self.records.pointer(b, self.backend, record, &operands));
            }
            _ => return None,
        };
        match op {
            DxOp::CreateNodeInputRecordHandle => operands.push(b.u32(0)),
            DxOp::AllocateNodeOutputRecords | DxOp::IncrementOutputCount => {
                operands.push(b.cx.bool(matches!(intrinsic, NodeThreadRecords | NodeThreadIncrement)));
            }
            _ => {}
        }
        let result = self.backend.declarations.call(b, op, Type::VOID, &operands);
        let Some(&(port, flags)) = self.ports.get(&value) else { return Some(result) };
        let handle = self.annotate(b, result, port, flags);
        self.ports.insert(handle, (port, flags));
        Some(handle)
    }

    fn annotate(&mut self, b: &mut Builder, handle: Value, port: &NodePort, flags: NodeFlags) -> Value {
        let (op, name) = match flags.is_records() {
            true => (DxOp::AnnotateNodeRecordHandle, "dx.types.NodeRecordInfo"),
            false => (DxOp::AnnotateNodeHandle, "dx.types.NodeInfo"),
        };
        let words = [flags.bits().into(), RecordLayout::of(b.cx, port).map_or(0, |it| it.size)].map(|it| b.u32(it));
        let ty = named_struct(b.cx, name, &[Type::I32; 2]);
        let info = b.cx.composite(ty, &words);
        self.backend.declarations.call(b, op, Type::VOID, &[handle, info])
    }
}

//! Work graphs, through `SPV_AMDX_shader_enqueue`. Each input and output has a payload array type of its own.

use hlslc_ir::layout::Rules;
use hlslc_ir::{Field, FuncId, Inst, Intrinsic, Launch, Node, NodeFlags, NodePort, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, ExecutionMode as Mode, Op as Opcode, Scope, StorageClass};

use super::places::Place;
use super::types::Stored;
use super::writer::{Id, text};
use super::{Emitter, Variable};

const CLASS: StorageClass = StorageClass::NodePayloadAMDX;

#[derive(Default)]
pub struct Declared {
    /// By the node's function and the output's position, which its input lacks.
    arrays: FxHashMap<(FuncId, Option<usize>), Id>,
    inputs: FxHashMap<FuncId, Variable>,
    /// The structs that have been given a decoration.
    marked: FxHashSet<(Id, Decoration)>,
}

fn stored_record(port: &NodePort) -> Stored {
    Stored::in_buffer(&Field::unnamed(port.record), Rules::Scalar)
}

impl<'a> Emitter<'a> {
    /// Declares the node's input and outputs, used or not, and its execution modes.
    pub fn describe_node(&mut self, node: &Node) {
        self.require(Capability::ShaderEnqueueAMDX);
        if let Some(input) = &node.input {
            self.node_input(node, input);
        }
        for output in &node.outputs {
            self.payload_array(node, output);
        }
        if node.launch != Launch::Broadcasting {
            self.body.needs.modes.push((false, [Mode::CoalescingAMDX as u32].into_iter().collect()));
        }
        let shared = node.shares_input_of.as_ref().map(|id| vec![self.constant_string(&id.name), self.w.u32(id.index)]);
        let mut ids = |numbers: &[u32]| numbers.iter().map(|&number| self.w.u32(number)).collect::<Vec<Id>>();
        let modes = [
            (Mode::ShaderIndexAMDX, Some(ids(&[node.id.index]))),
            (Mode::MaxNodeRecursionAMDX, node.max_recursion_depth.map(|depth| ids(&[depth]))),
            (Mode::SharesInputWithAMDX, shared),
            (Mode::StaticNumWorkgroupsAMDX, node.dispatch_grid.map(|grid| ids(&grid))),
            (Mode::MaxNumWorkgroupsAMDX, node.max_dispatch_grid.map(|grid| ids(&grid))),
        ];
        for (mode, operands) in modes {
            self.body.needs.modes.extend(operands.map(|ids| (true, [mode as u32].into_iter().chain(ids).collect())));
        }
    }

    pub fn node_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        let node = self.entry()?.node.as_deref()?;
        Some(match intrinsic {
            NodeInput => self.node_input(node, node.input.as_ref()?),
            // Their users look at the instruction itself.
            NodeOutput | NodeOutputElement => 0,
            NodeThreadRecords => self.allocate_records(inst, Scope::Invocation)?,
            NodeGroupRecords => self.allocate_records(inst, Scope::Workgroup)?,
            NodeThreadIncrement | NodeGroupIncrement => {
                let scope = if intrinsic == NodeThreadIncrement { Scope::Invocation } else { Scope::Workgroup };
                let records = self.allocate_records(inst, scope)?;
                self.statement(Opcode::EnqueueNodePayloadsAMDX, &[records])
            }
            NodeOutputIsValid => {
                let (array, index) = self.node_output(inst.args[0])?;
                let (ty, example) = (self.ty(Type::BOOL), self.new_variable(StorageClass::Function, array));
                self.op(Opcode::IsNodePayloadValidAMDX, ty, &[example.id, index])
            }
            NodeInputCount => self.plain(Opcode::NodePayloadArrayLengthAMDX, inst.ty, &inst.args),
            NodeFinishSharing => self.plain(Opcode::FinishWritingNodePayloadAMDX, inst.ty, &inst.args),
            NodeOutputComplete => {
                let records = self.value(inst.args[0]);
                self.statement(Opcode::EnqueueNodePayloadsAMDX, &[records])
            }
            _ => return None,
        })
    }

    /// `operands` are those of a [`Intrinsic::NodeRecord`].
    pub fn node_record(&mut self, operands: &[Value]) -> Place {
        let Some((_, port)) = self.port_of(operands[0]) else {
            return self.nowhere("these records are not the node's", Type::VOID);
        };
        let mut place = Place::new(Variable { id: self.value(operands[0]), class: CLASS }, stored_record(port));
        place.indices.push(self.bits_of(operands[1]));
        place
    }

    fn port_of(&self, token: Value) -> Option<(&'a Node, &'a NodePort)> {
        let node = self.entry()?.node.as_deref()?;
        Some((node, node.trace(self.cx, self.func, token)?.0))
    }

    fn node_input(&mut self, node: &Node, input: &NodePort) -> Id {
        let function = self.structure.function;
        let variable = self.nodes.inputs.get(&function).copied().unwrap_or_else(|| {
            let array = self.payload_array(node, input);
            Variable { id: self.w.variable(CLASS, array, None, &format!("in.var.{}", input.id.name)), class: CLASS }
        });
        self.nodes.inputs.insert(function, variable);
        self.body.needs.variables.insert(variable);
        variable.id
    }

    /// The output's type, and its index in its array.
    fn node_output(&mut self, token: Value) -> Option<(Id, Id)> {
        let ((node, port), inst) = (self.port_of(token)?, &self.func[token]);
        let is_element = inst.op == Op::Intrinsic(Intrinsic::NodeOutputElement);
        Some((self.payload_array(node, port), if is_element { self.value(inst.args[1]) } else { self.w.u32(0) }))
    }

    fn allocate_records(&mut self, inst: &Inst, visibility: Scope) -> Option<Id> {
        let (array, index) = self.node_output(inst.args[0])?;
        let (ty, operands) =
            (self.w.pointer_type(CLASS, array), [self.scope(visibility), self.value(inst.args[1]), index]);
        Some(self.op(Opcode::AllocateNodePayloadsAMDX, ty, &operands))
    }

    fn payload_array(&mut self, node: &Node, port: &NodePort) -> Id {
        let key = (self.structure.function, node.outputs.iter().position(|output| std::ptr::eq(output, port)));
        if let Some(&known) = self.nodes.arrays.get(&key) {
            return known;
        }
        // A decoration's operands must be declared before its target.
        let owner_of = |port: &NodePort| node.outputs.get(port.shares_max_records_with? as usize);
        let mut owners = std::iter::successors(owner_of(port), |&owner| owner_of(owner)).take(node.outputs.len());
        let owner = owners.find(|owner| owner.shares_max_records_with.is_none());
        let (is_output, array_size) = (key.1.is_some(), port.array_size.filter(|&size| size != NodePort::UNBOUNDED));
        let decorations = [
            (Decoration::PayloadNodeNameAMDX, is_output.then(|| self.constant_string(&port.id.name))),
            (Decoration::PayloadNodeBaseIndexAMDX, (is_output && port.id.index > 0).then(|| self.w.u32(port.id.index))),
            (Decoration::NodeMaxPayloadsAMDX, Some(self.w.u32(port.max_records.unwrap_or(1)))),
            (Decoration::NodeSharesPayloadLimitsWithAMDX, owner.map(|owner| self.payload_array(node, owner))),
            (Decoration::PayloadNodeArraySizeAMDX, array_size.map(|size| self.w.u32(size))),
        ];
        let (record, array) = (self.record_type(port), self.w.fresh());
        self.w.globals.push(Opcode::TypeNodePayloadArrayAMDX, &[&[array, record]]);
        for (decoration, operand) in decorations.into_iter().filter_map(|(it, operand)| Some((it, operand?))) {
            self.w.decorations.push(Opcode::DecorateId, &[&[array, decoration as u32, operand]]);
        }
        if port.is_sparse {
            self.w.decorate(array, Decoration::PayloadNodeSparseArrayAMDX, &[]);
        }
        self.nodes.arrays.insert(key, array);
        array
    }

    fn record_type(&mut self, port: &NodePort) -> Id {
        if port.flags.contains(NodeFlags::EMPTY) {
            return self.w.ty(Opcode::TypeStruct, &[]);
        }
        let (cx, whole) = (self.cx, stored_record(port));
        let record = self.stored_type(whole);
        let tracking = Decoration::TrackFinishWritingAMDX;
        if port.flags.contains(NodeFlags::TRACKED) && self.nodes.marked.insert((record, tracking)) {
            self.w.decorate(record, tracking, &[]);
        }
        if let Some((&member, path)) = port.grid_path.split_last() {
            let enter = |outer: Stored, &index: &u32| {
                cx.types.as_struct(outer.ty).map_or(outer, |it| outer.member(&it.fields[index as usize]))
            };
            let owner = self.stored_type(path.iter().fold(whole, enter));
            if self.nodes.marked.insert((owner, Decoration::PayloadDispatchIndirectAMDX)) {
                self.w.decorate_member(owner, member, Decoration::PayloadDispatchIndirectAMDX, &[]);
            }
        }
        record
    }

    /// It has no type, so it is declared as a type is.
    fn constant_string(&mut self, string: &str) -> Id {
        self.w.ty(Opcode::ConstantStringAMDX, &text(string))
    }
}

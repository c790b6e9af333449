//! Node shaders: their attributes, and the parameters through which records come and go.

use hlslc_ir::{
    self as ir, Context, EntryPoint, Intrinsic, Launch, Node, NodeFlags, NodeId, NodePort, SystemValue, Value,
};
use hlslc_sema::attributes::{Attribute, AttributeKind as Kind, Attributes};
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree::{Decorations, Function, Modifiers, Name, Variable};
use hlslc_sema::types::{ObjectKind, Shape, Type};
use hlslc_source::Loc;

use super::signature::split_semantic;
use super::wrapper::Wrapper;
use crate::Unit;
use crate::body::Body;

const MOST_GROUPS_ALONG_AXIS: u32 = 0xFFFF;
const MOST_GROUPS: u64 = 0xFF_FFFF;
const MOST_RECURSION: u32 = 32;

const LAUNCHES: [(&str, Launch); 3] =
    [("broadcasting", Launch::Broadcasting), ("coalescing", Launch::Coalescing), ("thread", Launch::Thread)];

/// The attributes of a parameter, the flags of which it needs one, and what has them.
const PARAMETER_RULES: [(Kind, NodeFlags, &str); 5] = [
    (Kind::MaxRecords, NodeFlags::OUTPUT.union(NodeFlags::INPUT), "a node's input or output"),
    (Kind::MaxRecordsSharedWith, NodeFlags::OUTPUT, "an output"),
    (Kind::AllowSparseNodes, NodeFlags::OUTPUT, "an output"),
    (Kind::NodeArraySize, NodeFlags::ARRAY, "an array of outputs"),
    (Kind::UnboundedSparseNodes, NodeFlags::ARRAY, "an array of outputs"),
];

fn launch_name(launch: Launch) -> &'static str {
    LAUNCHES[launch as usize - 1].0
}

fn node_id(attribute: &Attribute) -> NodeId {
    NodeId { name: attribute.text().into(), index: attribute.int(1).unwrap_or(0) }
}

fn own_id(attributes: Attributes, name: &str) -> NodeId {
    attributes.get(Kind::NodeId).map_or_else(|| NodeId { name: name.into(), index: 0 }, node_id)
}

impl Unit<'_, '_> {
    /// Nothing for a type that is no node object.
    fn node_flags(&self, ty: Type) -> NodeFlags {
        match self.program.as_object(ty).map(|object| object.kind) {
            Some(ObjectKind::Node(flags)) => flags,
            _ => NodeFlags::empty(),
        }
    }

    pub(super) fn describe_node(
        &mut self,
        cx: &mut Context,
        entry: &mut EntryPoint,
        function: &Function,
    ) -> Option<()> {
        let attributes = function.decorations.attributes;
        if cx.target.model.0 < 8 {
            self.diagnostics.error(entry.loc, "a node shader needs shader model 6.8 or later");
            return None;
        }
        let launch = attributes.get(Kind::NodeLaunch).map_or(Some(Launch::Broadcasting), |it| self.launch(it))?;
        match (attributes.get(Kind::NumThreads), launch) {
            (Some(threads), Launch::Thread) if entry.threads != Some([1; 3]) => {
                self.diagnostics.error(threads.loc, "a thread node has one thread in its group");
            }
            (None, Launch::Thread) => entry.threads = Some([1; 3]),
            (None, _) => {
                let message = format!("a {} node needs the attribute `numthreads`", launch_name(launch));
                self.diagnostics.error(entry.loc, message);
            }
            _ => {}
        }
        if let Some(depth) = attributes.get(Kind::NodeMaxRecursionDepth).filter(|it| it.int(0) > Some(MOST_RECURSION)) {
            self.diagnostics.error(depth.loc, format!("a node can recurse at most {MOST_RECURSION} levels deep"));
        }
        let mut node = Node {
            launch,
            id: own_id(attributes, &entry.name),
            is_program_entry: attributes.has(Kind::NodeIsProgramEntry),
            local_root_arguments: attributes.int(Kind::NodeLocalRootArguments).filter(|&index| index as i32 >= 0),
            shares_input_of: attributes.get(Kind::NodeShareInputOf).map(node_id),
            dispatch_grid: attributes.get(Kind::NodeDispatchGrid).map(|grid| self.grid(grid, launch)),
            max_dispatch_grid: attributes.get(Kind::NodeMaxDispatchGrid).map(|grid| self.grid(grid, launch)),
            max_recursion_depth: attributes.int(Kind::NodeMaxRecursionDepth),
            input: None,
            outputs: Vec::new(),
        };
        for &param in function.params {
            self.node_parameter(cx, &mut node, function, &self.program.variables[param]);
        }
        self.check_grid_source(&node, attributes, entry.loc);
        entry.node = Some(Box::new(node));
        Some(())
    }

    fn launch(&mut self, attribute: &Attribute) -> Option<Launch> {
        let found = LAUNCHES.iter().find(|(name, _)| *name == attribute.text());
        if found.is_none() {
            self.diagnostics.error(attribute.loc, "`NodeLaunch` must be one of: broadcasting, coalescing, thread");
        }
        found.map(|&(_, launch)| launch)
    }

    fn grid(&mut self, attribute: &Attribute, launch: Launch) -> [u32; 3] {
        let grid = [0, 1, 2].map(|axis| attribute.int(axis).unwrap_or(1));
        let problem = if grid.iter().any(|groups| !(1..=MOST_GROUPS_ALONG_AXIS).contains(groups)) {
            format!("a grid has from 1 to {MOST_GROUPS_ALONG_AXIS} groups along each axis")
        } else if grid.into_iter().map(u64::from).product::<u64>() > MOST_GROUPS {
            format!("a grid has at most {MOST_GROUPS} groups")
        } else if launch != Launch::Broadcasting {
            format!("a {} node has no grid", launch_name(launch))
        } else {
            return grid;
        };
        self.diagnostics.error(attribute.loc, problem);
        grid
    }

    /// A broadcasting node's grid is fixed, or comes with each record.
    fn check_grid_source(&mut self, node: &Node, attributes: Attributes, loc: Loc) {
        let comes_with_record = node.input.as_ref().is_some_and(|input| !input.grid_path.is_empty());
        let (loc, problem) = match (node.dispatch_grid, attributes.get(Kind::NodeMaxDispatchGrid)) {
            _ if node.launch != Launch::Broadcasting => return,
            (None, None) => (loc, "a broadcasting node needs `NodeDispatchGrid` or `NodeMaxDispatchGrid`"),
            (Some(_), Some(max)) => (max.loc, "a node cannot have both `NodeDispatchGrid` and `NodeMaxDispatchGrid`"),
            (None, Some(_)) if !comes_with_record => {
                (loc, "`NodeMaxDispatchGrid` needs an input record with an `SV_DispatchGrid` member")
            }
            _ => return,
        };
        self.diagnostics.error(loc, problem);
    }

    fn node_parameter(&mut self, cx: &mut Context, node: &mut Node, function: &Function, param: &Variable) {
        let (attributes, flags) = (param.decorations.attributes, self.node_flags(param.ty.ty));
        for (kind, wanted, subject) in PARAMETER_RULES {
            if let Some(misplaced) = attributes.get(kind).filter(|_| !flags.intersects(wanted)) {
                self.diagnostics.error(misplaced.loc, format!("`{}` is only for {subject}", kind.name()));
            }
        }
        if flags.is_empty() {
            return self.check_thread_ids(node.launch, param.name, param.ty.ty, param.decorations);
        }
        let port = self.node_port(cx, function, param);
        let sharing = [NodeFlags::DISPATCH, NodeFlags::GROUP, NodeFlags::THREAD][node.launch as usize - 1];
        let fits_launch =
            if flags.contains(NodeFlags::EMPTY) { sharing == NodeFlags::GROUP } else { flags.sharing() == sharing };
        let is_shared_by_groups = flags.contains(NodeFlags::DISPATCH | NodeFlags::WRITABLE);
        let (loc, ty, launch) = (param.name.loc, self.program.describe(param.ty.ty), launch_name(node.launch));
        let (loc, problem) = match attributes.get(Kind::MaxRecords) {
            _ if param.ty.has(Modifiers::OUT) => (loc, format!("a node's `{ty}` cannot be `out` or `inout`")),
            _ if port.flags.contains(NodeFlags::COHERENT) && !is_shared_by_groups => {
                (loc, format!("`{ty}` cannot be `globallycoherent`: only `RWDispatchNodeInputRecord` can"))
            }
            _ if !flags.is_records() => return node.outputs.push(port),
            _ if flags.contains(NodeFlags::OUTPUT) => {
                (loc, format!("a node gets `{ty}` from an output, not as a parameter"))
            }
            _ if !fits_launch => (loc, format!("a {launch} node cannot take `{ty}`")),
            _ if node.input.is_some() => (loc, "a node has at most one input".into()),
            _ if port.flags.contains(NodeFlags::TRACKED) && !is_shared_by_groups => {
                (loc, "a record with `NodeTrackRWInputSharing` must arrive in an `RWDispatchNodeInputRecord`".into())
            }
            Some(limit) if node.launch != Launch::Coalescing => {
                (limit.loc, format!("a {launch} node takes one record, so its input has no `MaxRecords`"))
            }
            _ => return node.input = Some(port),
        };
        self.diagnostics.error(loc, problem);
    }

    fn node_port(&mut self, cx: &mut Context, function: &Function, param: &Variable) -> NodePort {
        let (program, attributes) = (self.program, param.decorations.attributes);
        let record = program.as_object(param.ty.ty).map_or(Type::Void, |object| object.element.ty);
        let mut flags = self.node_flags(param.ty.ty);
        flags.set(NodeFlags::COHERENT, param.ty.has(Modifiers::COHERENCE));
        flags.set(
            NodeFlags::TRACKED,
            matches!(record, Type::Record(id) if program.records[id].attributes.has(Kind::NodeTrackInputSharing)),
        );
        let is_unbounded = attributes.has(Kind::UnboundedSparseNodes);
        if let Some(size) = attributes.get(Kind::NodeArraySize)
            && is_unbounded
            && size.int(0) != Some(NodePort::UNBOUNDED)
        {
            self.diagnostics.error(size.loc, "an array with `UnboundedSparseNodes` has no size");
        }
        let mut grid_path = Vec::new();
        self.find_grid(record, &mut Vec::new(), &mut grid_path);
        NodePort {
            loc: param.name.loc,
            flags,
            record: self.ir_type(cx, record),
            grid_path,
            id: own_id(attributes, self.text(param.name.symbol)),
            max_records: attributes.int(Kind::MaxRecords),
            shares_max_records_with: self.limit_owner(function, param),
            array_size: is_unbounded.then_some(NodePort::UNBOUNDED).or(attributes.int(Kind::NodeArraySize)),
            is_sparse: is_unbounded || attributes.has(Kind::AllowSparseNodes),
        }
    }

    /// The position among the outputs of the one that `MaxRecordsSharedWith` names.
    fn limit_owner(&mut self, function: &Function, param: &Variable) -> Option<u32> {
        let attributes = param.decorations.attributes;
        let shared = attributes.get(Kind::MaxRecordsSharedWith)?;
        let params = function.params.iter().map(|&other| &self.program.variables[other]);
        let mut outputs = params.filter(|other| self.node_flags(other.ty.ty).contains(NodeFlags::OUTPUT));
        let problem = match outputs.position(|other| self.text(other.name.symbol) == shared.text()) {
            _ if attributes.has(Kind::MaxRecords) => {
                "an output has either `MaxRecords` or `MaxRecordsSharedWith`".into()
            }
            _ if self.text(param.name.symbol) == shared.text() => "an output cannot share its limit with itself".into(),
            None => format!("the node has no output called `{}`", shared.text()),
            Some(position) => return Some(position as u32),
        };
        self.diagnostics.error(shared.loc, problem);
        None
    }

    fn find_grid(&mut self, ty: Type, path: &mut Vec<u32>, found: &mut Vec<u32>) {
        let Type::Record(record) = ty else { return };
        for field in self.slots(record) {
            path.push(field.slot);
            match field.decorations.semantic.filter(|it| self.text(it.symbol).eq_ignore_ascii_case("SV_DispatchGrid")) {
                Some(semantic) if !found.is_empty() => {
                    self.diagnostics.error(semantic.loc, "a record has at most one `SV_DispatchGrid`");
                }
                Some(semantic) => {
                    found.clone_from(path);
                    if !self.can_hold_grid(field.ty.ty) {
                        let message = "`SV_DispatchGrid` needs one to three unsigned integers of 16 or 32 bits";
                        self.diagnostics.error(semantic.loc, message);
                    }
                }
                None if self.program.contents(field.ty.ty).numbers > 0 => self.find_grid(field.ty.ty, path, found),
                None => {}
            }
            path.pop();
        }
    }

    fn can_hold_grid(&self, ty: Type) -> bool {
        let element = if let Type::Array(array) = ty { self.program.array(array).element } else { ty };
        let is_flat = element.shape() == Some(Shape::Scalar) || element == ty && !ty.is_matrix();
        is_flat
            && matches!(element.scalar(), Some(Scalar::UInt | Scalar::UInt16))
            && self.program.contents(ty).numbers <= 3
    }

    /// Any other parameter must be one of the thread ids that the launch has, or a struct of them.
    fn check_thread_ids(&mut self, launch: Launch, name: Name, ty: Type, decorations: &Decorations) {
        let semantic = decorations.semantic.map(|semantic| split_semantic(self.text(semantic.symbol)).0);
        let problem = match (semantic, ty) {
            _ if self.program.contents(ty).objects > 0 => format!("a node cannot take `{}`", self.program.describe(ty)),
            (None, Type::Record(record)) => {
                return self
                    .slots(record)
                    .for_each(|it| self.check_thread_ids(launch, it.name, it.ty.ty, it.decorations));
            }
            (None, _) => format!("the shader's input `{}` needs a semantic", self.text(name.symbol)),
            (Some(semantic), _) => match SystemValue::from_semantic(semantic) {
                Some(SystemValue::GroupIndex | SystemValue::GroupThreadID) if launch != Launch::Thread => return,
                Some(SystemValue::GroupID | SystemValue::DispatchThreadID) if launch == Launch::Broadcasting => return,
                _ => format!("a {} node has no `{semantic}`", launch_name(launch)),
            },
        };
        self.diagnostics.error(name.loc, problem);
    }
}

impl Body<'_, '_, '_> {
    /// The token for the next of a node shader's inputs and outputs.
    pub(super) fn node_argument(&mut self, wrapper: &mut Wrapper, flags: NodeFlags) -> Result<Value, &'static str> {
        if wrapper.entry.node.is_none() {
            return Err("no node inputs or outputs");
        }
        if flags.contains(NodeFlags::INPUT) {
            return Ok(self.b.intrinsic(Intrinsic::NodeInput, ir::Type::I32, &[]));
        }
        let position = self.b.cx.u32(wrapper.node_outputs);
        wrapper.node_outputs += 1;
        Ok(self.b.intrinsic(Intrinsic::NodeOutput, ir::Type::I32, &[position]))
    }
}

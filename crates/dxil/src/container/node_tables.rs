//! The tables of `RDAT` that describe a work graph's nodes. Equal records are stored once.

use hlslc_ir::{Context, EntryPoint, Node, NodeFlags, NodeId, NodePort};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Bytes;
use super::runtime_data::{Pools, table};
use crate::nodes::RecordLayout;
use crate::program::Program;

/// The kinds of a node's attributes, then of an input's or output's.
mod attribute {
    pub const ID: u32 = 1;
    pub const THREADS: u32 = 2;
    pub const SHARES_INPUT_OF: u32 = 3;
    pub const DISPATCH_GRID: u32 = 4;
    pub const MAX_RECURSION_DEPTH: u32 = 5;
    pub const LOCAL_ROOT_ARGUMENTS: u32 = 6;
    pub const MAX_DISPATCH_GRID: u32 = 7;

    pub const OUTPUT_ID: u32 = 1;
    pub const MAX_RECORDS: u32 = 2;
    pub const SHARES_MAX_RECORDS_WITH: u32 = 3;
    pub const RECORD_SIZE: u32 = 4;
    pub const RECORD_GRID: u32 = 5;
    pub const ARRAY_SIZE: u32 = 6;
    pub const IS_SPARSE: u32 = 7;
    pub const RECORD_ALIGNMENT: u32 = 8;
}

#[derive(Default)]
struct Table(IndexSet<Vec<u32>, FxBuildHasher>);

impl Table {
    fn add(&mut self, record: &[u32]) -> u32 {
        self.0.insert_full(record.to_vec()).0 as u32
    }

    /// Adds the attributes that have a value, and gives their positions.
    fn add_attributes<const N: usize>(&mut self, attributes: [(u32, Option<u32>); N]) -> Vec<u32> {
        attributes.into_iter().filter_map(|(kind, value)| Some(self.add(&[kind, value?]))).collect()
    }
}

#[derive(Default)]
pub struct NodeTables {
    ids: Table,
    node_attributes: Table,
    port_attributes: Table,
    ports: Table,
    nodes: Table,
}

impl NodeTables {
    /// Each with its kind, in their order in the part.
    pub(super) fn into_parts(self) -> [(u32, Bytes); 5] {
        [(7, self.ids), (9, self.node_attributes), (8, self.port_attributes), (10, self.ports), (11, self.nodes)]
            .map(|(kind, records)| (kind, table(&Vec::from_iter(records.0))))
    }
}

impl Pools {
    /// Gives the node's position in its table.
    pub(super) fn node(&mut self, program: &Program, entry: &EntryPoint, node: &Node) -> u32 {
        let attributes = [
            (attribute::ID, self.named_node(Some(&node.id))),
            (attribute::THREADS, entry.threads.map(|threads| self.array(threads.into()))),
            (attribute::LOCAL_ROOT_ARGUMENTS, node.local_root_arguments),
            (attribute::SHARES_INPUT_OF, self.named_node(node.shares_input_of.as_ref())),
            (attribute::DISPATCH_GRID, node.dispatch_grid.map(|grid| self.array(grid.into()))),
            (attribute::MAX_RECURSION_DEPTH, node.max_recursion_depth.filter(|&depth| depth > 0)),
            (attribute::MAX_DISPATCH_GRID, node.max_dispatch_grid.map(|grid| self.array(grid.into()))),
        ];
        let attributes = self.nodes.node_attributes.add_attributes(attributes);
        let attributes = self.array(attributes);
        let [inputs, outputs] = [node.input.as_slice(), &node.outputs].map(|ports| {
            let ports = ports.iter().map(|port| self.port(program.cx(), port)).collect();
            self.array(ports)
        });
        self.nodes.nodes.add(&[node.launch as u32, program.group_shared_bytes(entry), attributes, outputs, inputs])
    }

    fn named_node(&mut self, id: Option<&NodeId>) -> Option<u32> {
        id.filter(|id| !id.name.is_empty()).map(|id| self.node_id(id))
    }

    fn node_id(&mut self, id: &NodeId) -> u32 {
        let name = self.string(&id.name);
        self.nodes.ids.add(&[name, id.index])
    }

    fn port(&mut self, cx: &Context, port: &NodePort) -> u32 {
        let (is_output, layout) = (port.flags.contains(NodeFlags::OUTPUT), RecordLayout::of(cx, port));
        let pack = |[offset, component, count]: [u32; 3]| offset & 0xFFFF | count << 16 | component << 18;
        let attributes = [
            (attribute::OUTPUT_ID, is_output.then(|| self.node_id(&port.id))),
            (attribute::ARRAY_SIZE, port.array_size.or(is_output.then_some(0))),
            (attribute::MAX_RECORDS, port.max_records.filter(|&count| count > 0)),
            (attribute::SHARES_MAX_RECORDS_WITH, port.shares_max_records_with),
            (attribute::IS_SPARSE, port.is_sparse.then_some(1)),
            (attribute::RECORD_SIZE, layout.as_ref().map(|layout| layout.size)),
            (attribute::RECORD_GRID, layout.as_ref().and_then(|layout| layout.grid).map(pack)),
            (attribute::RECORD_ALIGNMENT, layout.as_ref().map(|layout| layout.align)),
        ];
        let attributes = self.nodes.port_attributes.add_attributes(attributes);
        let attributes = self.array(attributes);
        self.nodes.ports.add(&[port.flags.bits().into(), attributes])
    }
}

//! The metadata of a work graph's nodes.

use hlslc_bitcode::MdId;
use hlslc_ir::{Node, NodeFlags, NodeId, NodePort};

use super::Emitter;
use crate::nodes::RecordLayout;

/// The tags of a node's properties, then of an input's or output's, then of a record's.
mod tag {
    pub const LAUNCH: u32 = 13;
    pub const IS_PROGRAM_ENTRY: u32 = 14;
    pub const ID: u32 = 15;
    pub const LOCAL_ROOT_ARGUMENTS: u32 = 16;
    pub const SHARES_INPUT_OF: u32 = 17;
    pub const DISPATCH_GRID: u32 = 18;
    pub const MAX_RECURSION_DEPTH: u32 = 19;
    pub const INPUTS: u32 = 20;
    pub const OUTPUTS: u32 = 21;
    pub const MAX_DISPATCH_GRID: u32 = 22;

    pub const OUTPUT_ID: u32 = 0;
    pub const FLAGS: u32 = 1;
    pub const RECORD: u32 = 2;
    pub const MAX_RECORDS: u32 = 3;
    pub const SHARES_MAX_RECORDS_WITH: u32 = 4;
    pub const ARRAY_SIZE: u32 = 5;
    pub const IS_SPARSE: u32 = 6;

    pub const SIZE: u32 = 0;
    pub const GRID: u32 = 1;
    pub const ALIGNMENT: u32 = 2;
}

fn present<const N: usize>(pairs: [(u32, Option<MdId>); N]) -> impl Iterator<Item = (u32, MdId)> {
    pairs.into_iter().filter_map(|(tag, value)| Some((tag, value?)))
}

impl Emitter<'_> {
    pub(super) fn node_properties(&mut self, node: &Node) -> Vec<(u32, MdId)> {
        present([
            (tag::LAUNCH, self.number(Some(node.launch as u32))),
            (tag::IS_PROGRAM_ENTRY, node.is_program_entry.then(|| self.module.md_i1(true))),
            (tag::ID, Some(self.node_id(&node.id))),
            (tag::LOCAL_ROOT_ARGUMENTS, self.number(node.local_root_arguments.or(Some(u32::MAX)))),
            (tag::SHARES_INPUT_OF, node.shares_input_of.as_ref().map(|id| self.node_id(id))),
            (tag::DISPATCH_GRID, node.dispatch_grid.map(|grid| self.module.md_i32s(&grid))),
            (tag::MAX_DISPATCH_GRID, node.max_dispatch_grid.map(|grid| self.module.md_i32s(&grid))),
            (tag::MAX_RECURSION_DEPTH, self.number(node.max_recursion_depth.filter(|&depth| depth > 0))),
            (tag::INPUTS, self.ports(node.input.as_slice())),
            (tag::OUTPUTS, self.ports(&node.outputs)),
        ])
        .collect()
    }

    fn number(&mut self, number: Option<u32>) -> Option<MdId> {
        number.map(|number| self.module.md_i32(number))
    }

    fn node_id(&mut self, id: &NodeId) -> MdId {
        let parts = [self.module.md_string(&id.name), self.module.md_i32(id.index)];
        self.module.md_node(parts)
    }

    fn ports(&mut self, ports: &[NodePort]) -> Option<MdId> {
        let ports = ports.iter().filter_map(|port| self.port(port)).collect();
        self.list(ports)
    }

    fn port(&mut self, port: &NodePort) -> Option<MdId> {
        let is_output = port.flags.contains(NodeFlags::OUTPUT);
        let properties = present([
            (tag::FLAGS, self.number(Some(port.flags.bits().into()))),
            (tag::RECORD, RecordLayout::of(self.cx, port).and_then(|layout| self.record_layout(&layout))),
            (tag::MAX_RECORDS, self.number(port.max_records.or(is_output.then_some(0)))),
            (tag::ARRAY_SIZE, self.number(port.array_size)),
            (tag::SHARES_MAX_RECORDS_WITH, self.number(port.shares_max_records_with)),
            (tag::IS_SPARSE, port.is_sparse.then(|| self.module.md_i1(true))),
            (tag::OUTPUT_ID, is_output.then(|| self.node_id(&port.id))),
        ]);
        self.tagged(properties)
    }

    fn record_layout(&mut self, layout: &RecordLayout) -> Option<MdId> {
        let properties = present([
            (tag::SIZE, self.number(Some(layout.size))),
            (tag::GRID, layout.grid.map(|grid| self.module.md_i32s(&grid))),
            (tag::ALIGNMENT, self.number(Some(layout.align))),
        ]);
        self.tagged(properties)
    }
}

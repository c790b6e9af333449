//! The nodes of a work graph.
//!
//! A node's input, each of its outputs and each batch of records is an `i32` token, which means nothing but the
//! intrinsic that made it. Once calls are inlined, a token may only be the first operand of a node intrinsic.

use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

use crate::{Context, Function, Intrinsic, Op, Type, Value};

/// Numbered as DXIL numbers them.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Launch {
    Broadcasting = 1,
    Coalescing,
    Thread,
}

bitflags::bitflags! {
    /// What kind of object a token stands for, in DXIL's bits.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
    pub struct NodeFlags: u16 {
        const INPUT = 0x1;
        const OUTPUT = 0x2;
        const WRITABLE = 0x4;
        /// The records are only counted.
        const EMPTY = 0x8;
        /// An array of outputs.
        const ARRAY = 0x10;
        const THREAD = 0x20;
        const GROUP = 0x40;
        const DISPATCH = 0x60;
        /// The record's struct has `[NodeTrackRWInputSharing]`.
        const TRACKED = 0x100;
        const COHERENT = 0x200;
    }
}

impl NodeFlags {
    /// Who shares the records: `THREAD`, `GROUP` or `DISPATCH`. Nothing for an output or an empty input.
    pub fn sharing(self) -> NodeFlags {
        self & Self::DISPATCH
    }

    /// Records, as opposed to an output that they are sent to.
    pub fn is_records(self) -> bool {
        self.intersects(Self::INPUT | Self::DISPATCH)
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct NodeId {
    pub name: Box<str>,
    pub index: u32,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Node {
    pub launch: Launch,
    pub id: NodeId,
    pub is_program_entry: bool,
    pub local_root_arguments: Option<u32>,
    pub shares_input_of: Option<NodeId>,
    pub dispatch_grid: Option<[u32; 3]>,
    pub max_dispatch_grid: Option<[u32; 3]>,
    pub max_recursion_depth: Option<u32>,
    pub input: Option<NodePort>,
    pub outputs: Vec<NodePort>,
}

/// A node's input, or one of its outputs.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct NodePort {
    pub loc: Loc,
    pub flags: NodeFlags,
    /// A struct, or `void` where the records are empty.
    pub record: Type,
    /// The members that lead to the record's `SV_DispatchGrid`, outermost first; empty if it has none.
    pub grid_path: Vec<u32>,
    /// The node that an output feeds.
    pub id: NodeId,
    pub max_records: Option<u32>,
    /// The position of the output whose `max_records` counts this one's records too.
    pub shares_max_records_with: Option<u32>,
    /// [`NodePort::UNBOUNDED`] for an array without an end.
    pub array_size: Option<u32>,
    pub is_sparse: bool,
}

impl NodePort {
    pub const UNBOUNDED: u32 = u32::MAX;
}

impl Intrinsic {
    pub fn is_node_operation(self) -> bool {
        (Self::NodeInput..=Self::RemainingRecursionLevels).contains(&self)
    }

    pub fn gives_node_token(self) -> bool {
        (Self::NodeInput..=Self::NodeGroupRecords).contains(&self)
    }

    pub fn takes_node_token(self) -> bool {
        (Self::NodeOutputElement..=Self::NodeBarrier).contains(&self)
    }
}

impl Node {
    /// The port that `token` comes from, and what the token is.
    pub fn trace(&self, cx: &Context, func: &Function, token: Value) -> Option<(&NodePort, NodeFlags)> {
        let inst = func.inst(func.resolve(token))?;
        let Op::Intrinsic(intrinsic) = inst.op else { return None };
        let port = match intrinsic {
            Intrinsic::NodeInput => self.input.as_ref()?,
            Intrinsic::NodeOutput => self.outputs.get(cx.as_u32(func.resolve(inst.args[0]))? as usize)?,
            _ if intrinsic.gives_node_token() => self.trace(cx, func, inst.args[0])?.0,
            _ => return None,
        };
        let records = NodeFlags::OUTPUT | NodeFlags::WRITABLE;
        let flags = match intrinsic {
            Intrinsic::NodeThreadRecords => records | NodeFlags::THREAD,
            Intrinsic::NodeGroupRecords => records | NodeFlags::GROUP,
            Intrinsic::NodeOutputElement => port.flags - NodeFlags::TRACKED,
            _ => port.flags,
        };
        Some((port, flags))
    }
}

//! The flags of HLSL's `Barrier`.

// Which memory it orders.
pub const UAV_MEMORY: u32 = 1;
pub const GROUP_MEMORY: u32 = 2;
/// A node's input and its outputs.
pub const NODE_MEMORY: u32 = 4 | 8;
pub const ALL_MEMORY: u32 = UAV_MEMORY | GROUP_MEMORY | NODE_MEMORY;

// Its semantics.
pub const GROUP_SYNC: u32 = 1;
pub const GROUP_SCOPE: u32 = 2;
pub const DEVICE_SCOPE: u32 = 4;
pub const REORDER_SCOPE: u32 = 8;

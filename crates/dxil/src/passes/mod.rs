//! The passes of [`crate::PASSES`].

pub mod expand;
pub mod member_arrays;
pub mod memory;
pub mod op_lower;
pub mod resource_access;
pub mod sampler_modes;
pub mod scalarize;
pub mod stage_io;
pub mod unused;

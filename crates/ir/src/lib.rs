//! The SSA intermediate representation that lies between both front ends and both back ends.
//!
//! It has LLVM's shape: functions of basic blocks, phis, signless integers, opaque pointers. It differs in these ways.
//!
//! - Vectors, matrices, arrays and structs are built by [`Op::Construct`] and taken apart by [`Op::Extract`], whose
//!   index may be dynamic. There is no shuffle. A vector has at least two lanes.
//! - A matrix is an aggregate of rows. Arithmetic works on scalars and vectors only.
//! - An address is a root and a path of [`Op::Element`] steps, never a byte offset. Back ends apply layout and matrix
//!   order, and widen `i1` in memory.
//! - The control-flow graph is reducible and records no structure. Code that must stay in a loop although it ends in
//!   `break` has a second edge, never taken, that keeps it in the natural loop: see [`Intrinsic::LeaveLoop`].
//! - There are no use lists. A replaced instruction becomes an alias, and a sweep resolves the operands.
//!
//! Whatever derives `Serialize` here travels through LLVM text as metadata, so a new field needs no other code.

mod address;
pub mod barrier;
mod builder;
mod cfg;
mod constant;
mod context;
mod dominators;
mod entry;
pub mod fold;
mod function;
mod inline_spirv;
mod intrinsic;
pub mod layout;
mod loops;
mod module;
mod node;
mod op;
mod reference;
mod resource;
mod sort;
mod subobject;
mod target;
mod types;
mod verify;

pub use address::{Address, Step};
pub use builder::{Builder, copy_args};
pub use cfg::EdgeIndices;
pub use constant::{Const, Value};
pub use context::{Context, External, ExternalId, InlineSite, InlineSiteId};
pub use dominators::{Dominators, PostDominators};
pub use entry::*;
pub use function::{Args, Block, BlockData, Function, Hint, Inst, InstFlags, Linkage, Param, Passing, Terminator};
pub use inline_spirv::*;
pub use intrinsic::Intrinsic;
pub use loops::{Loop, LoopId, Loops};
pub use module::{FuncId, Global, GlobalId, Module};
pub use node::{Launch, Node, NodeFlags, NodeId, NodePort};
pub use op::{AtomicOp, BinaryOp, CastOp, Effects, Op, Predicate};
pub use resource::*;
pub use sort::sort_by_key;
pub use subobject::{Subobject, SubobjectKind};
pub use target::{DenormMode, ShaderModel, Stage, Target, TargetKind};
pub use types::{AddressSpace, Component, Field, StructType, Type, TypeData, Types};
pub use verify::{verify, verify_function, verify_instruction};

/// Declares a 32-bit index type for `cranelift_entity`'s maps.
#[macro_export]
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}

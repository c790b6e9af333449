//! LLVM's resource operations: what lies between a pointer into a resource and a DXIL operation.

use hlslc_ir::{Context, Effects, Op};

macro_rules! resource_operations {
    ($($(#[$doc:meta])* $op:ident($($operand:ident),*) $effects:ident $name:literal;)*) => {
        /// A load gives a scalar or a vector, or a tuple of that and a status: an `i1` check, or an `i32`.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum ResourceOp { $($(#[$doc])* $op,)* }

        impl ResourceOp {
            const ALL: &[ResourceOp] = &[$(Self::$op,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$op => concat!("llvm.dx.resource.", $name),)* }
            }

            pub fn effects(self) -> Effects {
                match self { $(Self::$op => Effects::$effects,)* }
            }

            pub fn operand_count(self) -> usize {
                match self { $(Self::$op => [$(stringify!($operand)),*].len(),)* }
            }
        }
    };
}

resource_operations! {
    /// Gives a tuple of the row's scalars, like the next two.
    LoadRow4(handle, row) Pure "load.cbufferrow.4";
    LoadRow2(handle, row) Pure "load.cbufferrow.2";
    LoadRow8(handle, row) Pure "load.cbufferrow.8";
    LoadRaw(handle, index, offset) Read "load.rawbuffer";
    StoreRaw(handle, index, offset, value) Write "store.rawbuffer";
    LoadTyped(handle, index) Read "load.typedbuffer";
    StoreTyped(handle, index, value) Write "store.typedbuffer";
    StoreTexture(handle, coordinates, value) Write "store.texture";
    /// `operation` is numbered as DXIL numbers it. A texture's `index` is its coordinates, here and in the next.
    Atomic(handle, operation, index, offset, value) Write "atomic.binop";
    CompareExchange(handle, index, offset, expected, value) Write "atomic.compare.exchange";
}

impl ResourceOp {
    /// The name may go on with the types of the overload.
    pub fn of(cx: &Context, op: Op) -> Option<ResourceOp> {
        let Op::External(external) = op else { return None };
        Self::ALL.iter().copied().find(|op| cx.externals[external].name.starts_with(op.name()))
    }
}

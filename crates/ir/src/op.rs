//! What an instruction does. Operands are listed in parentheses.
//!
//! Whatever an [`Op`] holds has 32 bits, so that it is passed in two registers.

use serde::{Deserialize, Serialize};

use crate::{Coherence, Context, ExternalId, FuncId, Intrinsic, ResourceId, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Op {
    /// The function's nth parameter. It lies in no block.
    Param(u32),
    /// (value): what is left of a replaced instruction.
    Alias,
    /// One operand for each of the block's predecessors, in their order.
    Phi,
    /// (a, b), scalars or vectors of the result's type. A shift by the width or more is undefined.
    Binary(BinaryOp),
    /// (a)
    FNeg,
    /// (a, b) to as many `i1` lanes.
    Compare(Predicate),
    /// (a), lane by lane.
    Cast(CastOp),
    /// (condition, a, b). A vector condition chooses lane by lane; a scalar one chooses values of any type.
    Select,
    /// One operand for each lane, row, element or field of the result.
    Construct,
    /// (composite, index). The index is an `i32`, constant for a struct.
    Extract,
    /// (composite, part, index), likewise.
    Insert,
    /// A local variable of the given type. It lies in the entry block.
    Alloca(Type),
    /// (pointer, index): the address of one part of a composite of the given type.
    Element(Type),
    /// (pointer, count): pointer arithmetic in units of the given type. Only in LLVM input, until it is legalised.
    Offset(Type),
    /// (pointer)
    Load,
    /// (pointer, value)
    Store,
    /// (pointer, value) to the old value. The value is an integer even where the memory holds a float.
    Atomic(AtomicOp),
    /// (pointer, expected, value) to the old value, likewise.
    CompareExchange,
    /// (index): a handle, by its index in the flattened resource array; 0 for a single resource.
    /// With an array type: the handles from that index on.
    Handle(ResourceId),
    /// (index): a handle from the descriptor heap, or from the sampler heap if that is its type.
    HeapHandle(Coherence),
    Intrinsic(Intrinsic),
    Call(FuncId),
    External(ExternalId),
}

/// What stands in the way of removing, moving or merging an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Effects {
    /// The result depends on the operands alone.
    Pure,
    /// Reads through its first operand, a pointer or a handle, or else reads the invocation's state.
    Read,
    /// Depends on which lanes run it together. It may be removed when unused, but never moved or merged across a branch.
    Convergent,
    /// Writes, or synchronises. It stays where it is.
    Write,
}

impl Op {
    #[inline]
    pub fn effects(self, cx: &Context) -> Effects {
        match self {
            Op::Load => Effects::Read,
            Op::Store | Op::Atomic(_) | Op::CompareExchange | Op::Call(_) => Effects::Write,
            Op::Intrinsic(intrinsic) => intrinsic.effects(),
            Op::External(external) => cx.externals[external].effects,
            _ => Effects::Pure,
        }
    }
}

/// Declares an enum whose variants have LLVM's spellings.
macro_rules! spelt {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
        #[repr(u32)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spelt! {
    BinaryOp {
        Add "add" Sub "sub" Mul "mul" UDiv "udiv" SDiv "sdiv" URem "urem" SRem "srem"
        Shl "shl" LShr "lshr" AShr "ashr" And "and" Or "or" Xor "xor"
        FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv" FRem "frem"
    }
}

spelt! {
    /// `O` is false for a NaN, and `FU` is true for one.
    Predicate {
        Eq "icmp eq" Ne "icmp ne"
        Ult "icmp ult" Ule "icmp ule" Ugt "icmp ugt" Uge "icmp uge"
        Slt "icmp slt" Sle "icmp sle" Sgt "icmp sgt" Sge "icmp sge"
        Oeq "fcmp oeq" One "fcmp one" Olt "fcmp olt" Ole "fcmp ole" Ogt "fcmp ogt" Oge "fcmp oge" Ord "fcmp ord"
        FUeq "fcmp ueq" FUne "fcmp une" FUlt "fcmp ult" FUle "fcmp ule" FUgt "fcmp ugt" FUge "fcmp uge" Uno "fcmp uno"
    }
}

spelt! {
    CastOp {
        Trunc "trunc" ZExt "zext" SExt "sext" FpTrunc "fptrunc" FpExt "fpext"
        FpToUi "fptoui" FpToSi "fptosi" UiToFp "uitofp" SiToFp "sitofp" Bitcast "bitcast"
    }
}

spelt! {
    AtomicOp {
        Add "add" And "and" Or "or" Xor "xor" SMin "min" SMax "max" UMin "umin" UMax "umax" Exchange "xchg"
    }
}

//! What an instruction does.

use super::AttributesId;

/// Each variant's comment gives its operands. Alignments are in bytes, and 0 states none.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Op {
    /// `[left, right]`
    Binary(BinaryOp, Flags),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    Compare(Predicate, Flags),
    /// `[condition, if_true, if_false]`
    Select,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[first, second, mask]`
    ShuffleVector,
    /// `[aggregate, indices...]`, each index an `i32` constant
    ExtractValue,
    /// `[aggregate, member, indices...]`, each index an `i32` constant
    InsertValue,
    /// `[value, block]` for each predecessor
    Phi,
    /// `[function, arguments...]`
    Call(AttributesId),
    /// `[count]`, an `i32` constant. The instruction's type is the pointer.
    Alloca { align: u32 },
    /// `[base, indices...]`
    Gep { inbounds: bool },
    /// `[pointer]`
    Load { align: u32, volatile: bool },
    /// `[pointer, value]`
    Store { align: u32, volatile: bool },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Ordering),
    /// `[pointer, expected, replacement]`. The instruction's type is the literal struct `{ T, i1 }`.
    CmpXchg(Ordering),
    /// `[]`
    Fence(Ordering),
    /// `[]` or `[value]`
    Ret,
    /// `[block]` or `[condition, if_true, if_false]`
    Br,
    /// `[selector, default]`, then `[constant, block]` for each case
    Switch,
    /// `[]`
    Unreachable,
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Ret | Op::Br | Op::Switch | Op::Unreachable)
    }
}

/// Optional promises about an operation. What a bit means depends on the operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// On float arithmetic and comparisons.
    pub const FAST: Flags = Flags(31);
    /// On `add`, `sub`, `mul` and `shl`.
    pub const NSW: Flags = Flags(2);
}

coded!(
    /// The low four bits are the code in the bitcode, which tells `fadd` from `add` by the operands' type.
    BinaryOp {
        Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", UDiv = 3 "udiv", SDiv = 4 "sdiv", URem = 5 "urem",
        SRem = 6 "srem", Shl = 7 "shl", LShr = 8 "lshr", AShr = 9 "ashr", And = 10 "and", Or = 11 "or",
        Xor = 12 "xor", FAdd = 16 "fadd", FSub = 17 "fsub", FMul = 18 "fmul", FDiv = 20 "fdiv", FRem = 22 "frem",
    }
);

impl BinaryOp {
    pub(crate) const FLOAT_BIT: u64 = 16;

    pub fn is_float(self) -> bool {
        self as u64 & Self::FLOAT_BIT != 0
    }
}

coded!(CastOp {
    Trunc = 0 "trunc", ZExt = 1 "zext", SExt = 2 "sext", FpToUi = 3 "fptoui", FpToSi = 4 "fptosi",
    UiToFp = 5 "uitofp", SiToFp = 6 "sitofp", FpTrunc = 7 "fptrunc", FpExt = 8 "fpext", PtrToInt = 9 "ptrtoint",
    IntToPtr = 10 "inttoptr", Bitcast = 11 "bitcast", AddrSpaceCast = 12 "addrspacecast",
});

coded!(
    /// In a float predicate's code, bits 0 to 3 accept equal, greater, less and unordered operands.
    Predicate {
        FFalse = 0 "false", FOeq = 1 "oeq", FOgt = 2 "ogt", FOge = 3 "oge", FOlt = 4 "olt", FOle = 5 "ole",
        FOne = 6 "one", FOrd = 7 "ord", FUno = 8 "uno", FUeq = 9 "ueq", FUgt = 10 "ugt", FUge = 11 "uge",
        FUlt = 12 "ult", FUle = 13 "ule", FUne = 14 "une", FTrue = 15 "true",
        Eq = 32 "eq", Ne = 33 "ne", Ugt = 34 "ugt", Uge = 35 "uge", Ult = 36 "ult", Ule = 37 "ule",
        Sgt = 38 "sgt", Sge = 39 "sge", Slt = 40 "slt", Sle = 41 "sle",
    }
);

impl Predicate {
    pub fn is_float(self) -> bool {
        self < Predicate::Eq
    }
}

coded!(RmwOp {
    Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or", Xor = 6 "xor",
    Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin",
});

coded!(Ordering {
    Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 3 "acquire", Release = 4 "release",
    AcqRel = 5 "acq_rel", SeqCst = 6 "seq_cst",
});

impl Ordering {
    /// The strongest ordering allowed when a `cmpxchg` with this one fails.
    pub fn on_failure(self) -> Ordering {
        match self {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcqRel => Ordering::Acquire,
            same => same,
        }
    }
}

//! The bitcode's names for the IR's operators.

use hlslc_bitcode as bc;
use hlslc_ir::{AtomicOp, BinaryOp, CastOp, Predicate};

/// Maps one enum to another: the variants that share a name, then the others.
macro_rules! translate {
    ($function:ident: $from:ident -> $to:ty, [$($same:ident)*] $(, $old:ident => $new:ident)*) => {
        pub fn $function(op: $from) -> $to {
            match op {
                $($from::$same => <$to>::$same,)*
                $($from::$old => <$to>::$new,)*
            }
        }
    };
}

translate!(binary_op: BinaryOp -> bc::BinaryOp,
    [Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem]);
translate!(cast_op: CastOp -> bc::CastOp, [Trunc ZExt SExt FpTrunc FpExt FpToUi FpToSi UiToFp SiToFp Bitcast]);
translate!(atomic_op: AtomicOp -> bc::RmwOp, [Add And Or Xor UMin UMax], SMin => Min, SMax => Max, Exchange => Xchg);
translate!(compare_op: Predicate -> bc::Predicate,
    [Eq Ne Ult Ule Ugt Uge Slt Sle Sgt Sge FUeq FUne FUlt FUle FUgt FUge],
    Oeq => FOeq, One => FOne, Olt => FOlt, Ole => FOle, Ogt => FOgt, Oge => FOge, Ord => FOrd, Uno => FUno);

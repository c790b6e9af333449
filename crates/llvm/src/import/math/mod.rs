//! LLVM's intrinsics that the IR lacks, or has with other operands, in terms of those that it has.

mod bits;
mod floats;
mod vectors;

use std::f64::consts::{LOG2_10, LOG10_2};

use hlslc_ir::BinaryOp::*;
use hlslc_ir::Intrinsic::*;
use hlslc_ir::Predicate::*;
use hlslc_ir::{Builder, CastOp, Op, Type, TypeData, Value};

use self::bits::{
    counted, first_bit_high, from_top, funnel_shift, like_operand, saturating, swap_bytes, three_way, trailing_zeros,
    wide_product, with_overflow,
};
use self::floats::{
    copy_sign, integer_power, is_in_classes, keeping_nans, ldexp, pack_halves, round_away, unpack_halves,
};
use self::vectors::{ballot, dot_of_scalars, halves, multiply, reduce, transpose, truth};
use crate::integers::{mask, sign_extend, spare_bits};

pub struct Call<'a> {
    pub args: &'a [Value],
    pub result: Type,
    /// The width in LLVM of the first operand's lanes.
    pub bits: u32,
    /// The same for the result.
    pub result_bits: u32,
}

/// A name, a letter for each operand, and the code. The letters are:
///
/// - `f` or `i`: a float or an integer, scalar or vector. All those with one letter have one type.
/// - `F` or `I`: any of those, or a long vector.
/// - `N`: either of the last two.
/// - `c`: an integer constant.
pub struct Expansion(&'static str, &'static str, fn(&mut Builder, &Call) -> Option<Value>);

pub fn expansion(name: &str) -> Option<&'static Expansion> {
    EXPANSIONS.iter().find(|expansion| expansion.0 == name)
}

impl Expansion {
    /// `None` if the operands do not suit it. A last operand that is optional has a `?` after its letter.
    pub fn expand(&self, b: &mut Builder, call: &Call) -> Option<Value> {
        let letters = self.1.trim_end_matches('?');
        let optional = self.1.len() - letters.len();
        let fits = |(letter, &arg): (char, &Value)| {
            let (types, ty) = (&b.cx.types, b.type_of(arg));
            let lane = match types[ty] {
                TypeData::Array(lane, 1..) if letter.is_ascii_uppercase() => lane,
                TypeData::Vector(lane, _) => lane,
                _ => ty,
            };
            let is_like_first = letters.find(letter).is_some_and(|first| b.type_of(call.args[first]) == ty);
            match (letter, &types[lane]) {
                ('f', TypeData::Float(_)) | ('i', TypeData::Int(_)) => is_like_first,
                ('F' | 'N', TypeData::Float(_)) | ('I' | 'N', TypeData::Int(_)) => true,
                ('c', TypeData::Int(_)) => b.cx.as_bits(arg).is_some(),
                _ => false,
            }
        };
        let count_fits = (letters.len() - optional..=letters.len()).contains(&call.args.len());
        if count_fits && letters.chars().zip(call.args).all(fits) { self.2(b, call) } else { None }
    }
}

macro_rules! expansions {
    ($($name:literal $operands:literal => |$b:pat_param, $call:pat_param| $code:expr;)*) => {
        const EXPANSIONS: &[Expansion] = &[$(Expansion($name, $operands, |$b, $call| $code.into()),)*];
    };
}

expansions! {
    "llvm.expect" "ii" => |_, c| c.args[0];
    "llvm.canonicalize" "f" => |_, c| c.args[0];
    "llvm.arithmetic.fence" "f" => |b, c| b.math(Precise, c.args);

    "llvm.log10" "f" => |b, c| { let log = b.math(Log2, c.args); b.with_float(FMul, log, LOG10_2) };
    "llvm.exp10" "f" => |b, c| { let exponent = b.with_float(FMul, c.args[0], LOG2_10); b.math(Exp2, &[exponent]) };
    "llvm.ldexp" "fi" => |b, c| ldexp(b, c.args[0], c.args[1]);
    "llvm.powi" "fi" => |b, c| integer_power(b, c.args[0], c.args[1]);
    "llvm.round" "f" => |b, c| round_away(b, c.args[0]);
    "llvm.copysign" "ff" => |b, c| copy_sign(b, c.args[0], c.args[1]);
    "llvm.minimum" "ff" => |b, c| keeping_nans(b, FMin, c.args);
    "llvm.maximum" "ff" => |b, c| keeping_nans(b, FMax, c.args);
    "llvm.is.fpclass" "fc" => |b, c| is_in_classes(b, c);
    "llvm.sincos" "f" => |b, c| { let both = [Sin, Cos].map(|op| b.math(op, c.args)); tuple(b, &both) };
    "llvm.modf" "f" => |b, c| { let whole = b.math(Trunc, c.args); let rest = b.binary(FSub, c.args[0], whole); tuple(b, &[rest, whole]) };

    "llvm.abs" "ic?" => |b, c| { let x = sign_extend(b, c.args[0], c.bits); let x = b.math(SAbs, &[x]); mask(b, x, c.bits) };
    "llvm.ctpop" "i" => |b, c| { let count = counted(b, CountBits, c.args[0]); like_operand(b, c, count) };
    "llvm.cttz" "ic" => |b, c| trailing_zeros(b, c);
    "llvm.ctlz" "ic" => |b, c| { let count = from_top(b, FirstBitHigh, c); like_operand(b, c, count) };
    "llvm.bitreverse" "i" => |b, c| { let x = b.math(ReverseBits, c.args); b.with_int(LShr, x, spare_bits(b, x, c.bits).into()) };
    "llvm.bswap" "i" => |b, c| swap_bytes(b, c);
    "llvm.fshl" "iii" => |b, c| funnel_shift(b, c, [Shl, LShr], [0, 1]);
    "llvm.fshr" "iii" => |b, c| funnel_shift(b, c, [LShr, Shl], [1, 0]);
    "llvm.scmp" "ii" => |b, c| three_way(b, c, Sgt);
    "llvm.ucmp" "ii" => |b, c| three_way(b, c, Ugt);
    "llvm.uadd.with.overflow" "ii" => |b, c| with_overflow(b, c, Add, false);
    "llvm.usub.with.overflow" "ii" => |b, c| with_overflow(b, c, Sub, false);
    "llvm.umul.with.overflow" "ii" => |b, c| with_overflow(b, c, Mul, false);
    "llvm.sadd.with.overflow" "ii" => |b, c| with_overflow(b, c, Add, true);
    "llvm.ssub.with.overflow" "ii" => |b, c| with_overflow(b, c, Sub, true);
    "llvm.uadd.sat" "ii" => |b, c| saturating(b, c, Add, false);
    "llvm.usub.sat" "ii" => |b, c| saturating(b, c, Sub, false);
    "llvm.sadd.sat" "ii" => |b, c| saturating(b, c, Add, true);
    "llvm.ssub.sat" "ii" => |b, c| saturating(b, c, Sub, true);

    "llvm.vector.reduce.add" "I" => |b, c| reduce(b, c, Op::Binary(Add));
    "llvm.vector.reduce.mul" "I" => |b, c| reduce(b, c, Op::Binary(Mul));
    "llvm.vector.reduce.and" "I" => |b, c| reduce(b, c, Op::Binary(And));
    "llvm.vector.reduce.or" "I" => |b, c| reduce(b, c, Op::Binary(Or));
    "llvm.vector.reduce.xor" "I" => |b, c| reduce(b, c, Op::Binary(Xor));
    "llvm.vector.reduce.smin" "I" => |b, c| reduce(b, c, Op::Intrinsic(SMin));
    "llvm.vector.reduce.smax" "I" => |b, c| reduce(b, c, Op::Intrinsic(SMax));
    "llvm.vector.reduce.umin" "I" => |b, c| reduce(b, c, Op::Intrinsic(UMin));
    "llvm.vector.reduce.umax" "I" => |b, c| reduce(b, c, Op::Intrinsic(UMax));
    "llvm.vector.reduce.fmin" "F" => |b, c| reduce(b, c, Op::Intrinsic(FMin));
    "llvm.vector.reduce.fmax" "F" => |b, c| reduce(b, c, Op::Intrinsic(FMax));
    "llvm.vector.reduce.fadd" "fF" => |b, c| reduce(b, c, Op::Binary(FAdd));
    "llvm.vector.reduce.fmul" "fF" => |b, c| reduce(b, c, Op::Binary(FMul));
    "llvm.matrix.transpose" "Ncc" => |b, c| transpose(b, c);
    "llvm.matrix.multiply" "NNccc" => |b, c| multiply(b, c);

    "*.any" "N" => |b, c| truth(b, c.args[0], Any, Or);
    "*.all" "N" => |b, c| truth(b, c.args[0], All, And);
    "*.sign" "N" => |b, c| counted(b, if b.cx.types.is_float(b.type_of(c.args[0])) { FSign } else { SSign }, c.args[0]);
    "*.clamp" "NNN" => |b, c| b.append(Op::Intrinsic(if b.cx.types.is_float(c.result) { FClamp } else { SClamp }), c.result, c.args);
    "*.firstbituhigh" "i" => |b, c| first_bit_high(b, c, FirstBitHigh);
    "*.firstbitshigh" "i" => |b, c| first_bit_high(b, c, FirstBitHighSigned);
    "*.dot2" "ffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot3" "ffffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot4" "ffffffff" => |b, c| dot_of_scalars(b, c.args);
    "*.dot2add" "Fffff" => |b, c| halves(b, &c.args[1..]).map(|[x, y]| b.math(Dot2Add, &[c.args[0], x, y]));
    "*.umul" "ii" => |b, c| wide_product(b, c, CastOp::ZExt);
    "*.imul" "ii" => |b, c| wide_product(b, c, CastOp::SExt);
    "*.unpackhalf2x16" "i" => |b, c| unpack_halves(b, c.args[0]);
    "*.packhalf2x16" "f" => |b, c| pack_halves(b, c.args[0]);
    "*.wave.ballot" "i" => |b, c| ballot(b, c);
    "*.discard" "i?" => |b, c| { let always = b.cx.bool(true); b.append(Op::Intrinsic(Discard), Type::VOID, &[*c.args.first().unwrap_or(&always)]) };
}

fn tuple(b: &mut Builder, members: &[Value]) -> Value {
    let ty = b.cx.types.tuple(&members.iter().map(|&member| b.type_of(member)).collect::<Vec<_>>());
    b.construct(ty, members)
}

fn is_scalar(b: &Builder, value: Value) -> bool {
    b.cx.types.part_count(b.type_of(value)).is_none()
}

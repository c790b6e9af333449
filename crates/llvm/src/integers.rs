//! Integers of any width, and reinterpreting bits.
//!
//! An integer of a width that shaders lack lives in the next wider type, zero-extended. `bits` is its true width.

use hlslc_ir::{Args, BinaryOp, Builder, CastOp, Intrinsic, Type, TypeData, Value};

pub fn integer_type(b: &mut Builder, bits: u32) -> Type {
    b.cx.types.intern(TypeData::Int(bits as u16))
}

pub fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

/// How many bits the type of `value` has beyond `bits`.
pub fn spare_bits(b: &Builder, value: Value, bits: u32) -> u32 {
    let ty = b.type_of(value);
    if bits == 0 || b.cx.types.is_float(ty) { 0 } else { b.cx.types.bits(ty).saturating_sub(bits) }
}

pub fn mask(b: &mut Builder, value: Value, bits: u32) -> Value {
    if spare_bits(b, value, bits) == 0 { value } else { b.with_int(BinaryOp::And, value, low_bits(bits)) }
}

pub fn sign_extend(b: &mut Builder, value: Value, bits: u32) -> Value {
    match spare_bits(b, value, bits).into() {
        0 => value,
        spare => {
            let high = b.with_int(BinaryOp::Shl, value, spare);
            b.with_int(BinaryOp::AShr, high, spare)
        }
    }
}

/// A number's bits, as an integer of its own width.
pub fn to_bits(b: &mut Builder, value: Value) -> Value {
    let integer = integer_type(b, b.cx.types.bits(b.type_of(value)));
    b.cast(CastOp::Bitcast, value, integer)
}

/// The number whose bits are the low `bits` of an integer.
pub fn from_bits(b: &mut Builder, value: Value, scalar: Type, bits: u32) -> Value {
    let integer = integer_type(b, b.cx.types.bits(scalar));
    let resized = b.resize_int(value, integer, CastOp::ZExt);
    let masked = mask(b, resized, bits);
    b.cast(CastOp::Bitcast, masked, scalar)
}

/// `count` bits of the number `value`, from bit `from`, moved to bit `to` of an `integer`.
pub fn move_bits(b: &mut Builder, value: Value, from: u32, count: u32, integer: Type, to: u32) -> Value {
    let whole = to_bits(b, value);
    let shifted = b.with_int(BinaryOp::LShr, whole, from.into());
    let field = from_bits(b, shifted, integer, count);
    b.with_int(BinaryOp::Shl, field, to.into())
}

/// Deals the bits of `lanes`, each `from` wide, into lanes of type `scalar`, each `to` wide.
pub fn regroup(b: &mut Builder, lanes: &[Value], from: u32, scalar: Type, to: u32) -> Args {
    // These two forms spare a shader that has doubles from needing 64-bit integers.
    if (from, to) == (32, 64) && scalar == Type::F64 {
        let join = |pair: &[Value]| {
            let halves = [to_bits(b, pair[0]), to_bits(b, pair[1])];
            b.intrinsic(Intrinsic::MakeDouble, Type::F64, &halves)
        };
        return lanes.chunks_exact(2).map(join).collect();
    }
    if to == 32 && b.type_of(lanes[0]) == Type::F64 {
        let (pair, mut halves) = (b.cx.types.tuple(&[Type::I32; 2]), Args::new());
        for &lane in lanes {
            let split = b.intrinsic(Intrinsic::SplitDouble, pair, &[lane]);
            halves.extend(b.parts(split).into_iter().map(|half| b.cast(CastOp::Bitcast, half, scalar)));
        }
        return halves;
    }
    let integer = integer_type(b, b.cx.types.bits(scalar));
    let gather = |start: u32| {
        let (mut gathered, mut done) = (b.cx.zero(integer), 0);
        while done < to {
            let (lane, skipped) = ((start + done) / from, (start + done) % from);
            let count = (from - skipped).min(to - done);
            let piece = move_bits(b, lanes[lane as usize], skipped, count, integer, done);
            gathered = b.binary(BinaryOp::Or, gathered, piece);
            done += count;
        }
        b.cast(CastOp::Bitcast, gathered, scalar)
    };
    (0..lanes.len() as u32 * from).step_by(to as usize).map(gather).collect()
}

//! Accesses to byte address buffers, which Vulkan sees as arrays of 32-bit words.

use hlslc_ir::BinaryOp::{Add, And, LShr, Mul, Or, Shl};
use hlslc_ir::layout::{Rules, scalar_size};
use hlslc_ir::{Args, AtomicOp, Builder, CastOp, Intrinsic, Op, Predicate, ResourceKind, Type, TypeData, Value};

use super::bits::{halves, integer_type, join_halves};

/// A byte offset: `base`, and a constant distance from it.
#[derive(Clone, Copy)]
struct Position {
    handle: Value,
    pointer_type: Type,
    base: Value,
    /// The word that `base` lies in, if it is known to be that word's first byte.
    first_word: Option<Value>,
}

pub fn access(b: &mut Builder, inst: Value) -> Option<Value> {
    let (op, pointer) = (b.func[inst].op, b.func[inst].args[0]);
    let (handle, _) = b.func.pointee_resource(b.cx, pointer).filter(|(_, ty)| ty.kind == ResourceKind::RawBuffer)?;
    let (address, mut args) = (b.func.address(pointer), b.func[inst].args.clone());
    let mut base = b.func[address.root].args.get(1).copied().unwrap_or_else(|| b.cx.u32(0));
    for step in &address.path {
        let distance = match b.cx.types.as_struct(step.container).zip(b.cx.as_u32(step.index)) {
            Some((record, field)) => b.cx.u32(Rules::Scalar.field_offsets(b.cx, record)[field as usize]),
            None => b.with_int(Mul, step.index, Rules::Scalar.layout(b.cx, step.container, true).stride.into()),
        };
        base = b.binary(Add, base, distance);
    }
    let ty = b.type_of(if op == Op::Store { args[1] } else { inst });
    let is_aligned = scalar_size(b.cx, ty) >= 4 || is_multiple_of_four(b, base, 0);
    let first_word = is_aligned.then(|| b.with_int(LShr, base, 2));
    let position = Position { handle, pointer_type: b.type_of(pointer), base, first_word };
    Some(match op {
        Op::Load => position.load(b, ty, 0),
        Op::Store => position.store(b, args[1]),
        _ => {
            // A 64-bit atomic sees the buffer as an array of its own type.
            let index = b.with_int(LShr, base, if ty == Type::I64 { 3 } else { 2 });
            args[0] = position.pointer(b, index);
            b.append(op, ty, &args)
        }
    })
}

fn is_multiple_of_four(b: &Builder, value: Value, depth: u32) -> bool {
    let Some(inst) = b.func.inst(value) else { return b.cx.as_bits(value).is_some_and(|bits| bits % 4 == 0) };
    let operands = || inst.args.iter().map(|&operand| depth < 4 && is_multiple_of_four(b, operand, depth + 1));
    match inst.op {
        Op::Binary(Add | Or) => operands().all(|is| is),
        Op::Binary(Mul | And) => operands().any(|is| is),
        Op::Binary(Shl) => b.cx.as_bits(inst.args[1]) >= Some(2),
        _ => false,
    }
}

impl Position {
    fn pointer(self, b: &mut Builder, index: Value) -> Value {
        b.append(Op::Intrinsic(Intrinsic::ResourcePointer), self.pointer_type, &[self.handle, index])
    }

    /// The word that holds a byte, and how many of its bits lie below that byte.
    fn word(self, b: &mut Builder, distance: u32) -> (Value, Value) {
        let (index, shift) = match self.first_word {
            Some(first) => (b.with_int(Add, first, (distance / 4).into()), b.cx.u32(distance % 4 * 8)),
            None => {
                let byte = b.with_int(Add, self.base, distance.into());
                let within = b.with_int(And, byte, 3);
                (b.with_int(LShr, byte, 2), b.with_int(Shl, within, 3))
            }
        };
        (self.pointer(b, index), shift)
    }

    fn load(self, b: &mut Builder, ty: Type, distance: u32) -> Value {
        if let Some(count) = b.cx.types.part_count(ty) {
            let (part, stride) = (b.cx.types.part(ty, 0), Rules::Scalar.layout(b.cx, ty, true).stride);
            let parts: Args = (0..count).map(|index| self.load(b, part, distance + index * stride)).collect();
            return b.construct(ty, &parts);
        }
        let (pointer, shift) = self.word(b, distance);
        let mut integer = b.load(Type::I32, pointer);
        match b.cx.types.bits(ty) {
            1 => return b.compare_with(Predicate::Ne, integer, 0),
            32 => {}
            64 => {
                let high = self.load(b, Type::I32, distance + 4);
                integer = join_halves(b, integer, high);
            }
            bits => {
                let lowered = b.binary(LShr, integer, shift);
                integer = b.cast(CastOp::Trunc, lowered, integer_type(bits));
            }
        }
        b.cast(CastOp::Bitcast, integer, ty)
    }

    fn store(self, b: &mut Builder, value: Value) -> Value {
        let mut pieces = Args::new();
        split(b, value, &mut pieces);
        let size = scalar_size(b.cx, b.type_of(value)).min(4);
        let per_word = if self.first_word.is_some() { 4 / size } else { 1 };
        for (index, group) in (0..).zip(pieces.chunks(per_word as usize)) {
            let word = (1..).zip(&group[1..]).fold(group[0], |word, (place, &piece)| {
                let placed = b.with_int(Shl, piece, (place * size * 8).into());
                b.binary(Or, word, placed)
            });
            let (pointer, shift) = self.word(b, index * per_word * size);
            let bits = group.len() as u32 * size * 8;
            if bits == 32 {
                b.store(pointer, word);
                continue;
            }
            // Other threads may be writing the rest of the word.
            let ones = b.cx.u32((1 << bits) - 1);
            let [mask, placed] = [ones, word].map(|value| b.binary(Shl, value, shift));
            let kept = b.not(mask);
            b.append(Op::Atomic(AtomicOp::And), Type::I32, &[pointer, kept]);
            b.append(Op::Atomic(AtomicOp::Or), Type::I32, &[pointer, placed]);
        }
        value
    }
}

/// Each scalar as an `i32`, or as two if it has 64 bits.
fn split(b: &mut Builder, value: Value, pieces: &mut Args) {
    let integer = match b.cx.types[b.type_of(value)] {
        TypeData::Int(_) => value,
        TypeData::Float(bits) => b.cast(CastOp::Bitcast, value, integer_type(bits.into())),
        _ => return b.parts(value).into_iter().filter(|&part| part != value).for_each(|part| split(b, part, pieces)),
    };
    if b.type_of(integer) == Type::I64 {
        pieces.extend(halves(b, integer));
    } else {
        pieces.push(b.resize_int(integer, Type::I32, CastOp::ZExt));
    }
}

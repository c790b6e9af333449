//! Folding of operations that build composites and take them apart.

use crate::{Args, BinaryOp, Builder, InstFlags, Op, Type, TypeData, Value};

/// A longer vector keeps its `Insert`s, since a `Construct` for each would grow with the square of its length.
const MAX_REBUILT_LANES: u32 = 4;

pub(super) fn extract(b: &mut Builder, ty: Type, composite: Value, index: Value) -> Option<Value> {
    if b.cx.is_undef(index) {
        return Some(b.extract(composite, 0));
    }
    let (position, mut source) = (b.cx.as_u32(index), composite);
    while let Some([rest, part, other]) = b.func.operands_of(source, Op::Insert) {
        if other == index {
            return Some(part);
        }
        match position.zip(b.cx.as_u32(other)) {
            Some((wanted, written)) if wanted != written => source = rest,
            _ => break,
        }
    }
    let known = match b.func.inst(source) {
        None if b.cx.is_undef(source) => Some(b.cx.undef(ty)),
        None if b.cx.is_zero(source) => Some(b.cx.zero(ty)),
        None => position.and_then(|position| b.cx.constant_part(source, position)),
        Some(inst) => match (inst.op, position) {
            (Op::Construct, Some(position)) => match inst.args.get(position as usize) {
                Some(&part) => Some(b.func.resolve(part)),
                None => Some(b.cx.undef(ty)),
            },
            (Op::Handle(_), _) => Some(handle_in_array(b, ty, source, index)),
            (_, Some(position)) if is_past_end(b, inst.ty, position) => Some(b.cx.undef(ty)),
            _ => None,
        },
    };
    known.or_else(|| (source != composite).then(|| b.append(Op::Extract, ty, &[source, index])))
}

fn is_past_end(b: &Builder, ty: Type, position: u32) -> bool {
    b.cx.types.part_count(ty).is_some_and(|count| count != 0 && position >= count)
}

fn handle_in_array(b: &mut Builder, ty: Type, array: Value, index: Value) -> Value {
    let (op, flags, first) = (b.func[array].op, b.func[array].flags, b.func.resolve(b.func[array].args[0]));
    let stride = b.cx.u32(b.cx.types.flat_length(ty));
    let offset = b.binary(BinaryOp::Mul, index, stride);
    let flat = b.binary(BinaryOp::Add, offset, first);
    let handle = b.append(op, ty, &[flat]);
    b.func[handle].flags |= flags & InstFlags::NON_UNIFORM;
    handle
}

/// All the parts of one value, in order, are that value.
pub(super) fn construct(b: &mut Builder, ty: Type, parts: &[Value]) -> Option<Value> {
    let [whole, _] = b.func.operands_of(*parts.first()?, Op::Extract)?;
    let is_in_place = |(&part, position): (&Value, u32)| {
        let operands = b.func.operands_of(part, Op::Extract);
        operands.is_some_and(|[source, index]| source == whole && b.cx.as_u32(index) == Some(position))
    };
    (b.type_of(whole) == ty && parts.iter().zip(0..).all(is_in_place)).then_some(whole)
}

pub(super) fn insert(b: &mut Builder, ty: Type, composite: Value, part: Value, index: Value) -> Option<Value> {
    if b.func.operands_of(part, Op::Extract) == Some([composite, index]) {
        return Some(composite);
    }
    let position = b.cx.as_u32(index)?;
    match b.cx.types[ty] {
        _ if is_past_end(b, ty, position) => Some(composite),
        TypeData::Vector(_, count) | TypeData::Matrix { rows: count, .. } if count <= MAX_REBUILT_LANES => {
            let parts: Args = (0..count).map(|i| if i == position { part } else { b.extract(composite, i) }).collect();
            Some(b.construct(ty, &parts))
        }
        _ => None,
    }
}

/// A load from a constant global along a constant path.
pub(super) fn load(b: &mut Builder, ty: Type, pointer: Value) -> Option<Value> {
    let global = &b.cx.globals[b.cx.as_global(b.func.root(pointer))?];
    let mut value = global.initializer.filter(|_| global.is_constant)?;
    for step in b.func.address(pointer).path {
        let position = b.cx.as_u32(step.index).filter(|_| b.type_of(value) == step.container)?;
        if is_past_end(b, step.container, position) {
            return Some(b.cx.zero(ty));
        }
        value = b.cx.constant_part(value, position)?;
    }
    (b.type_of(value) == ty).then_some(value)
}

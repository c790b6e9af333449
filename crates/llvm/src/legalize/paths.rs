//! From a byte offset to a path of [`Op::Element`]s.

use hlslc_ir::{BinaryOp, Builder, Context, Function, Op, Value};
use smallvec::SmallVec;

use super::offset_unit;
use crate::integers::gcd;
use crate::shapes::{Parts, Shape, ShapeId, Shapes};

/// `index * scale` bytes.
#[derive(Clone, Copy)]
pub struct Term {
    pub index: Value,
    pub scale: u32,
    /// The index is below this, unless it is 0.
    bound: u32,
}

/// A root, and the bytes from there.
#[derive(Clone)]
pub struct Place {
    pub root: Value,
    pub offset: i64,
    pub terms: SmallVec<[Term; 2]>,
}

impl Place {
    pub fn of(cx: &Context, func: &Function, pointer: Value) -> Place {
        let mut place = Place { root: func.resolve(pointer), offset: 0, terms: SmallVec::new() };
        while let Some(inst) = func.inst(place.root)
            && let Op::Offset(unit) = inst.op
        {
            let (scale, bound) = offset_unit(cx, unit);
            place.add(cx, func, Term { index: func.resolve(inst.args[1]), scale, bound });
            place.root = func.resolve(inst.args[0]);
        }
        place.offset = (place.offset as i32).into();
        place
    }

    fn add(&mut self, cx: &Context, func: &Function, mut term: Term) {
        // A count of single bytes is worth looking into, for the stride that it was multiplied by.
        let factor = |op| func.operands_of(term.index, Op::Binary(op)).and_then(|[x, k]| Some((x, cx.as_u32(k)?)));
        let shifted = factor(BinaryOp::Shl).and_then(|(index, shift)| Some((index, 1u32.checked_shl(shift)?)));
        if let Some((index, scale)) =
            shifted.or(factor(BinaryOp::Mul)).filter(|&(_, scale)| term.scale == 1 && scale < 1 << 24)
        {
            term = Term { index, scale, bound: 0 };
        }
        match cx.as_u32(term.index) {
            Some(count) => self.offset += i64::from(count.wrapping_mul(term.scale) as i32),
            None if term.scale > 0 => self.terms.push(term),
            None => {}
        }
    }

    pub fn plus(&self, bytes: u32) -> Place {
        Place { offset: self.offset + i64::from(bytes), ..self.clone() }
    }
}

/// `(bytes + terms) / unit`, where each divides exactly.
pub fn sum(b: &mut Builder, bytes: i64, terms: &[Term], unit: u32) -> Value {
    terms.iter().fold(b.cx.u32((bytes / i64::from(unit)) as u32), |sum, term| {
        let product = if term.scale == unit {
            term.index
        } else {
            b.with_int(BinaryOp::Mul, term.index, (term.scale / unit).into())
        };
        if b.cx.is_zero(sum) { product } else { b.binary(BinaryOp::Add, product, sum) }
    })
}

/// Where a walk down from a root ends.
pub enum Found<T> {
    Part(T),
    /// In padding, or outside the root.
    Nothing,
    /// An offset is left that no part accounts for.
    Unknown,
}

pub fn is_same(a: &Shape, b: &Shape) -> bool {
    match (&a.parts, &b.parts) {
        (Parts::Sequence { stride, .. }, Parts::Sequence { stride: other, .. }) => a.ty == b.ty && stride == other,
        _ => a.ty == b.ty && a.bits == b.bits,
    }
}

/// Walks into `shape` until the offset is used up and the shape is like `wanted`, if there is one, or else to a leaf.
/// Gives the address, the shape, and how many bytes into that the place is.
pub fn descend(
    b: &mut Builder,
    shapes: &Shapes,
    mut shape: ShapeId,
    place: &Place,
    wanted: Option<&Shape>,
) -> Found<(Value, ShapeId, u32)> {
    let Place { root: mut pointer, mut offset, mut terms } = place.clone();
    loop {
        let current = &shapes[shape];
        if !matches!(current.parts, Parts::Sequence { .. }) {
            // To stay inside, these can only be 0.
            terms.retain(|term| term.scale < current.size);
        }
        if offset == 0 && terms.is_empty() && wanted.is_none_or(|wanted| is_same(current, wanted)) {
            return Found::Part((pointer, shape, 0));
        }
        let index = match current.parts {
            Parts::Sequence { element, stride: stride @ 1.., count } => {
                if terms.is_empty() && count > 0 && !(0..i64::from(count * stride)).contains(&offset) {
                    return Found::Nothing;
                }
                shape = element;
                element_index(b, shapes, element, stride, &mut offset, &mut terms, wanted.map_or(0, Shape::width))
            }
            Parts::Fields(ref fields) => {
                let distance = |&(start, field): &(u32, ShapeId)| {
                    let (start, end) = (i64::from(start), i64::from(start + shapes[field].size));
                    (start - offset).max(offset - end + 1).max(0)
                };
                let candidates = fields.iter().zip(0..).filter(|(field, _)| match terms.is_empty() {
                    true => distance(field) == 0,
                    false => has_sequence(shapes, field.1),
                });
                let Some((&(start, field), index)) = candidates.min_by_key(|(field, _)| distance(field)) else {
                    return if terms.is_empty() { Found::Nothing } else { Found::Unknown };
                };
                (shape, offset) = (field, offset - i64::from(start));
                b.cx.u32(index)
            }
            _ if !terms.is_empty() => return Found::Unknown,
            Parts::None if (0..current.width().into()).contains(&offset) => {
                return Found::Part((pointer, shape, offset as u32));
            }
            _ => return Found::Nothing,
        };
        pointer = b.append(Op::Element(current.ty), b.type_of(pointer), &[pointer, index]);
    }
}

/// The largest part of at most `length` bytes that starts at `offset`, and its size. The root counts as repeating.
pub fn part_at(shapes: &Shapes, mut id: ShapeId, offset: i64, length: u32) -> Found<(ShapeId, u32)> {
    let mut offset = offset.rem_euclid(shapes[id].size.max(1).into()) as u32;
    loop {
        let shape = &shapes[id];
        let size = if shape.parts == Parts::None { shape.width() } else { shape.size };
        (id, offset) = match shape.parts {
            _ if offset == 0 && (1..=length).contains(&size) => return Found::Part((id, size)),
            Parts::Sequence { element, stride: stride @ 1.., count } if count == 0 || offset / stride < count => {
                (element, offset % stride)
            }
            Parts::Fields(ref fields)
                if let Some(&(start, field)) = fields.iter().rfind(|(start, _)| *start <= offset) =>
            {
                (field, offset - start)
            }
            Parts::None if offset < size => return Found::Unknown,
            _ => return Found::Nothing,
        };
    }
}

fn has_sequence(shapes: &Shapes, shape: ShapeId) -> bool {
    match &shapes[shape].parts {
        Parts::Fields(fields) => fields.iter().any(|&(_, field)| shapes[field].size > 0 && has_sequence(shapes, field)),
        parts => matches!(parts, Parts::Sequence { .. }),
    }
}

/// Takes the index of an element out of an offset, and leaves the offset into that element.
fn element_index(
    b: &mut Builder,
    shapes: &Shapes,
    element: ShapeId,
    stride: u32,
    offset: &mut i64,
    terms: &mut SmallVec<[Term; 2]>,
    access_width: u32,
) -> Value {
    let (whole, rest): (SmallVec<[Term; 2]>, _) = terms.iter().copied().partition(|term| term.scale % stride == 0);
    let within = offset.rem_euclid(stride.into());
    let reach = |term: &Term| term.bound.checked_sub(1).map(|last| i64::from(last).saturating_mul(term.scale.into()));
    let is_bounded =
        rest.iter().try_fold(within, |end, term| end.checked_add(reach(term)?)).is_some_and(|end| end < stride.into());
    let is_sequence = matches!(shapes[element].parts, Parts::Sequence { .. });
    // An index into an array inside a struct stays in that array.
    let is_in_member =
        !is_sequence && has_sequence(shapes, element) && rest.iter().all(|term| (2..stride).contains(&term.scale));
    if is_bounded || is_in_member {
        let index = sum(b, *offset - within, &whole, stride);
        (*offset, *terms) = (within, rest);
        return index;
    }
    // The offset runs across elements, as when an array of vectors is indexed by lane.
    let kept = if is_sequence { 0 } else { within };
    let unit = terms.iter().fold(gcd(stride, (within - kept) as u32), |unit, term| gcd(unit, term.scale));
    let (total, per_element) = (sum(b, *offset - kept, terms, unit), stride / unit);
    *offset = kept;
    terms.clear();
    if is_sequence || (shapes[element].parts == Parts::None && access_width < shapes[element].width()) {
        let index = b.with_int(BinaryOp::URem, total, per_element.into());
        terms.push(Term { index, scale: unit, bound: per_element });
    }
    b.with_int(BinaryOp::UDiv, total, per_element.into())
}

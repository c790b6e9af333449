//! The shapes of types, in registers and in memory.

use hlslc_bitcode::{Module, Type, TypeId};

use crate::Scalar;

#[derive(Clone, Copy)]
pub struct Shape {
    /// Saturating, like `bytes`.
    pub scalars: u64,
    pub bytes: u64,
    align: u64,
    pub first: Scalar,
}

/// Where a member starts within its aggregate.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub scalar: u64,
    pub byte: u64,
}

pub struct Layouts<'a> {
    module: &'a Module,
    shapes: Vec<Shape>,
    /// Empty but for structs.
    members: Vec<Vec<Place>>,
}

impl<'a> Layouts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut this = Layouts { module, shapes: Vec::new(), members: Vec::new() };
        for (_, ty) in module.types() {
            let mut members = Vec::new();
            let scalar = |first: Scalar| Shape { scalars: 1, bytes: first.bytes(), align: first.bytes(), first };
            this.shapes.push(match *ty {
                Type::Half => scalar(Scalar::F16),
                Type::Float => scalar(Scalar::F32),
                Type::Double => scalar(Scalar::F64),
                Type::Int(bits) => scalar(Scalar::Int(bits as u8)),
                Type::Array { element, len } => this.repeated(element, len),
                Type::Vector { element, len } => this.repeated(element, len.into()),
                Type::Struct { ref fields, packed, .. } => this.structure(fields, packed, &mut members),
                _ => scalar(Scalar::Int(64)),
            });
            this.members.push(members);
        }
        this
    }

    fn repeated(&self, element: TypeId, len: u64) -> Shape {
        let element = self.of(element);
        Shape { scalars: element.scalars.saturating_mul(len), bytes: element.bytes.saturating_mul(len), ..element }
    }

    fn structure(&self, fields: &[TypeId], packed: bool, members: &mut Vec<Place>) -> Shape {
        let aligned = |bytes: u64, align| bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let first = fields.first().map_or(Scalar::I32, |&field| self.of(field).first);
        let mut whole = Shape { scalars: 0, bytes: 0, align: 1, first };
        for field in fields.iter().map(|&field| self.of(field)) {
            let align = if packed { 1 } else { field.align };
            let place = Place { scalar: whole.scalars, byte: aligned(whole.bytes, align) };
            whole.scalars = place.scalar.saturating_add(field.scalars);
            whole.bytes = place.byte.saturating_add(field.bytes);
            whole.align = whole.align.max(align);
            members.push(place);
        }
        Shape { bytes: aligned(whole.bytes, whole.align), ..whole }
    }

    pub fn of(&self, ty: TypeId) -> Shape {
        self.shapes[ty.index()]
    }

    pub fn member(&self, aggregate: TypeId, index: u64) -> Option<(Place, TypeId)> {
        let ty = self.module.member_type(aggregate, index)?;
        let Shape { scalars, bytes, .. } = self.of(ty);
        let as_element = Place { scalar: scalars.saturating_mul(index), byte: bytes.saturating_mul(index) };
        Some((self.members[aggregate.index()].get(index as usize).copied().unwrap_or(as_element), ty))
    }

    /// Appends the offset and type of each scalar in a `ty` at `offset`. The caller bounds their number.
    pub fn fields(&self, ty: TypeId, offset: u64, fields: &mut Vec<(u64, Scalar)>) {
        let count = match self.module[ty] {
            _ if self.of(ty).scalars == 0 => 0,
            Type::Array { len, .. } => len,
            Type::Vector { len, .. } => len.into(),
            Type::Struct { ref fields, .. } => fields.len() as u64,
            _ => return fields.push((offset, self.of(ty).first)),
        };
        for (place, member) in (0..count).filter_map(|index| self.member(ty, index)) {
            self.fields(member, offset + place.byte, fields);
        }
    }
}

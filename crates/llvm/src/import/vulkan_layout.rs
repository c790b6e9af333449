//! Clang packs buffers as Direct3D does, and Vulkan allows that only as an optional feature.
//!
//! A buffer that breaks Vulkan's basic rules is declared with a type that has the same bytes and keeps them. Its
//! accesses are then done in pieces, like any others that cut across the memory's types.

use hlslc_ir::{Field, StructType, Type, TypeData};

use super::Importer;
use crate::shapes::{Parts, Shape, ShapeId};

const ROW: u32 = 16;

impl Importer<'_> {
    pub(super) fn vulkan_contents(&mut self, id: ShapeId, is_uniform: bool) -> ShapeId {
        let size = self.memory.shapes[id].size;
        match self.alignment(id, is_uniform) {
            Some(align) if is_uniform || size.is_multiple_of(align) => id,
            _ if is_uniform => self.rows(id),
            _ => self.without_vectors(id),
        }
    }

    /// `None` if something inside is misplaced.
    fn alignment(&self, id: ShapeId, is_uniform: bool) -> Option<u32> {
        let (shapes, types) = (&self.memory.shapes, &self.module.cx.types);
        let least = if is_uniform { ROW } else { 1 };
        match shapes[id].parts {
            _ if shapes[id].size == 0 => Some(1),
            Parts::None | Parts::Padding => Some(shapes[id].width().max(1)),
            Parts::Sequence { stride, count, .. } if types.lanes(shapes[id].ty) > 1 => {
                Some(stride * count.next_power_of_two())
            }
            Parts::Sequence { element, stride, .. } => {
                Some(self.alignment(element, is_uniform)?.max(least)).filter(|&align| stride.is_multiple_of(align))
            }
            Parts::Fields(ref fields) => {
                let (mut widest, mut end) = (least, 0);
                for &(offset, field) in fields {
                    let (align, Shape { ty, size, .. }) = (self.alignment(field, is_uniform)?, &shapes[field]);
                    let is_placed = match types[*ty] {
                        TypeData::Vector(..) => offset % ROW + size.min(&ROW) <= ROW,
                        _ => offset.is_multiple_of(align),
                    };
                    if !is_placed || offset < end {
                        return None;
                    }
                    end = (offset + size).next_multiple_of(if types.is_aggregate(*ty) { align } else { 1 });
                    widest = widest.max(align);
                }
                Some(widest)
            }
        }
    }

    fn without_vectors(&mut self, id: ShapeId) -> ShapeId {
        let mut shape = self.memory.shapes[id].clone();
        match &mut shape.parts {
            _ if shape.size == 0 => return id,
            Parts::None | Parts::Padding => return id,
            Parts::Sequence { element, count, .. } => {
                *element = self.without_vectors(*element);
                shape.ty = self.module.cx.types.array(self.memory.shapes[*element].ty, *count);
            }
            Parts::Fields(fields) => {
                fields.iter_mut().for_each(|(_, field)| *field = self.without_vectors(*field));
                shape.ty = self.record_like(shape.ty, fields);
            }
        }
        self.memory.shapes.push(shape)
    }

    /// A struct of one array of `<4 x i32>`.
    fn rows(&mut self, id: ShapeId) -> ShapeId {
        let (original, count) = (self.memory.shapes[id].ty, self.memory.shapes[id].size.div_ceil(ROW));
        let (shapes, types) = (&mut self.memory.shapes, &mut self.module.cx.types);
        let (word, row) = (shapes.push(Shape::leaf(Type::I32, 4, 32)), types.vector(Type::I32, 4));
        let lanes = Parts::Sequence { element: word, stride: 4, count: 4 };
        let parts = Parts::Sequence {
            element: shapes.push(Shape { parts: lanes, ..Shape::leaf(row, ROW, 32) }),
            stride: ROW,
            count,
        };
        let fields = vec![(0, shapes.push(Shape { parts, ..Shape::leaf(types.array(row, count), ROW * count, 0) }))];
        let ty = self.record_like(original, &fields);
        self.memory.shapes.push(Shape { parts: Parts::Fields(fields), ..Shape::leaf(ty, ROW * count, 0) })
    }

    fn record_like(&mut self, original: Type, fields: &[(u32, ShapeId)]) -> Type {
        let field = |&(offset, id): &(u32, ShapeId)| Field {
            offset: Some(offset),
            ..Field::unnamed(self.memory.shapes[id].ty)
        };
        let types = &mut self.module.cx.types;
        let name = types.as_struct(original).map(|record| record.name.clone()).unwrap_or_default();
        types.intern(TypeData::Struct(Box::new(StructType { name, fields: fields.iter().map(field).collect() })))
    }
}

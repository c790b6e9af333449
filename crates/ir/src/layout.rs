//! Where each member of a buffer lies, under each API's rules.

use crate::{Context, Field, StructType, Type, TypeData};

const REGISTER: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rules {
    /// Direct3D's constant buffers, in rows of 16 bytes.
    CBuffer,
    /// Direct3D's structured buffers and Vulkan's scalar layout: everything aligns to its scalar.
    Scalar,
    Std140,
    Std430,
    /// With vectors aligned to their scalar where they straddle no 16-byte boundary; so the next.
    RelaxedStd140,
    RelaxedStd430,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
    /// Between an array's elements, a vector's lanes, or the vectors that a matrix is stored as; else 0.
    pub stride: u32,
}

#[derive(Clone)]
pub(crate) struct StructLayout {
    whole: Layout,
    offsets: Vec<u32>,
}

impl Rules {
    /// `row_major` applies to the matrices in `ty` that are in no struct.
    pub fn layout(self, cx: &Context, ty: Type, row_major: bool) -> Layout {
        match &cx.types[ty] {
            TypeData::Vector(scalar, lanes) => self.vector(scalar_size(cx, *scalar), *lanes),
            TypeData::Matrix { row, rows } => {
                let (scalar, columns) = (scalar_size(cx, *row), cx.types.lanes(*row));
                let (count, lanes) = if row_major { (*rows, columns) } else { (columns, *rows) };
                match self {
                    Rules::CBuffer => {
                        // For DXIL, DXC counts 4 bytes for each 16-bit scalar, though they lie 2 apart.
                        let counted = if cx.target.is_spirv() { scalar } else { scalar.max(4) };
                        let vector = Layout { size: counted * lanes, ..self.vector(scalar, lanes) };
                        if count == 1 { Layout { stride: REGISTER, ..vector } } else { self.array(vector, count) }
                    }
                    Rules::Scalar => self.array(self.vector(scalar, lanes), count),
                    // Vulkan has no such matrices, so they are vectors.
                    _ if count == 1 || lanes == 1 => self.vector(scalar, count * lanes),
                    _ => self.array(self.vector(scalar, lanes), count),
                }
            }
            TypeData::Array(element, length) => self.array(self.layout(cx, *element, row_major), *length),
            TypeData::Struct(record) => self.with_struct(cx, ty, record, |placed| placed.whole),
            TypeData::Int(_) | TypeData::Float(_) => Layout { stride: 0, ..self.vector(scalar_size(cx, ty), 1) },
            TypeData::Spirv(inline) => Layout { size: inline.size, align: inline.align.max(1), stride: 0 },
            _ => Layout { size: 0, align: 1, stride: 0 },
        }
    }

    pub fn field_layout(self, cx: &Context, field: &Field) -> Layout {
        self.layout(cx, field.ty, field.row_major)
    }

    pub fn field_offsets(self, cx: &Context, record: &StructType) -> Vec<u32> {
        self.place_fields(cx, record).offsets
    }

    /// In constant time, after the first. `None` unless `ty` is a struct.
    pub fn field_offset(self, cx: &Context, ty: Type, index: usize) -> Option<u32> {
        Some(self.with_struct(cx, ty, cx.types.as_struct(ty)?, |placed| placed.offsets[index]))
    }

    fn with_struct<T>(self, cx: &Context, ty: Type, record: &StructType, read: impl Fn(&StructLayout) -> T) -> T {
        let key = (self, ty, cx.target.native_16bit);
        let known = cx.struct_layouts.borrow().get(&key).map(&read);
        known.unwrap_or_else(|| {
            let placed = self.place_fields(cx, record);
            read(cx.struct_layouts.borrow_mut().entry(key).or_insert(placed))
        })
    }

    fn pads_aggregates(self) -> bool {
        matches!(self, Rules::CBuffer | Rules::Std140 | Rules::RelaxedStd140)
    }

    fn vector(self, scalar: u32, lanes: u32) -> Layout {
        let align =
            if matches!(self, Rules::CBuffer | Rules::Scalar) { scalar } else { scalar * lanes.next_power_of_two() };
        Layout { size: scalar * lanes, align, stride: scalar }
    }

    fn array(self, element: Layout, length: u32) -> Layout {
        let align = if self.pads_aggregates() { element.align.max(REGISTER) } else { element.align };
        let stride = round_up(element.size.max(u32::from(matches!(self, Rules::Std140 | Rules::RelaxedStd140))), align);
        let last = if self == Rules::CBuffer { element.size } else { stride };
        let size = length.checked_sub(1).map_or(0, |others| stride.saturating_mul(others).saturating_add(last));
        Layout { size, align, stride }
    }

    fn place_fields(self, cx: &Context, record: &StructType) -> StructLayout {
        let mut offsets = Vec::with_capacity(record.fields.len());
        let mut align = if self.pads_aggregates() { REGISTER } else { 1 };
        // A member without an offset of its own follows all those with one, or else just the member before it.
        let follows_all = if cx.target.is_spirv() { &*record.name == "$Globals" } else { self == Rules::CBuffer };
        let mut end = if follows_all { self.end_of_placed(cx, &record.fields) } else { 0 };
        for field in &record.fields {
            let layout = self.field_layout(cx, field);
            let offset = field.offset.unwrap_or_else(|| self.next_offset(cx, end, field.ty, layout));
            offsets.push(offset);
            end = offset.saturating_add(layout.size).max(if follows_all { end } else { 0 });
            align = align.max(layout.align);
        }
        let size = if self == Rules::CBuffer { end } else { round_up(end, align) };
        StructLayout { whole: Layout { size, align, stride: 0 }, offsets }
    }

    /// Of the members that have explicit offsets.
    fn end_of_placed(self, cx: &Context, fields: &[Field]) -> u32 {
        let end_of = |field: &Field| Some(field.offset?.saturating_add(self.field_layout(cx, field).size));
        fields.iter().filter_map(end_of).max().unwrap_or(0)
    }

    fn next_offset(self, cx: &Context, end: u32, ty: Type, layout: Layout) -> u32 {
        let packed = match self {
            Rules::CBuffer if layout.size == 0 => return end,
            Rules::CBuffer => round_up(end, layout.align),
            Rules::RelaxedStd140 | Rules::RelaxedStd430 if is_one_vector(cx, ty) && layout.stride <= 4 => {
                round_up(end, layout.stride)
            }
            _ => return round_up(end, layout.align),
        };
        if (packed % REGISTER).saturating_add(layout.size) > REGISTER { round_up(packed, REGISTER) } else { packed }
    }
}

/// Among a constant buffer's own members, a row holds only values of minimum precision, or none. This gives the members
/// explicit offsets where that matters.
pub fn separate_min_precision(cx: &Context, fields: &mut [Field]) {
    fn ends_narrow(cx: &Context, ty: Type) -> bool {
        let last = cx.types.as_struct(cx.types.without_arrays(ty)).and_then(|record| record.fields.last());
        last.map_or_else(|| cx.types.bits(cx.types.without_arrays(ty)) == 16, |field| ends_narrow(cx, field.ty))
    }
    if cx.target.native_16bit || !fields.iter().any(|field| ends_narrow(cx, field.ty)) {
        return;
    }
    let (mut end, mut is_row_narrow) = (Rules::CBuffer.end_of_placed(cx, fields), false);
    for field in fields.iter_mut().filter(|field| field.offset.is_none()) {
        let layout = Rules::CBuffer.field_layout(cx, field);
        // As in DXC, an array leaves the state of the row as it was.
        if layout.size > 0 && !matches!(cx.types[field.ty], TypeData::Array(..)) {
            let was_narrow = std::mem::replace(&mut is_row_narrow, ends_narrow(cx, field.ty));
            end = if was_narrow == is_row_narrow { end } else { round_up(end, REGISTER) };
        }
        let offset = *field.offset.insert(Rules::CBuffer.next_offset(cx, end, field.ty, layout));
        end = offset.saturating_add(layout.size);
    }
}

/// A vector, or a matrix with one row or one column.
fn is_one_vector(cx: &Context, ty: Type) -> bool {
    match cx.types[ty] {
        TypeData::Matrix { row, rows } => rows == 1 || cx.types.lanes(row) == 1,
        _ => cx.types.lanes(ty) > 1,
    }
}

/// The bytes that a type's scalar takes in a buffer.
pub fn scalar_size(cx: &Context, ty: Type) -> u32 {
    match cx.types.bits(ty) {
        1 => 4,
        16 if !cx.target.native_16bit => 4,
        bits => bits.div_ceil(8),
    }
}

fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

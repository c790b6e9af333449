//! The members of buffers. LLVM's types give their structure, and `dx.typeAnnotations` their names and meaning.

use hlslc_bitcode::dxil::ComponentType;
use hlslc_bitcode::dxil::tags::field as tag;
use hlslc_bitcode::{MdView, Module, Type, TypeId};
use rustc_hash::FxHashMap;

use crate::*;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// In rows of 16 bytes, at the offsets that the annotations give.
    Constant,
    /// As LLVM lays the type out.
    Structured,
}

pub struct Types<'a> {
    module: &'a Module,
    pub is_native_16bit: bool,
    /// For each struct: its size in a constant buffer, then one node for each field.
    annotations: FxHashMap<TypeId, MdView<'a>>,
    /// The size and alignment of each type in a structured buffer.
    extents: Vec<(u32, u32)>,
    budget: Budget,
}

fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(offset)
}

/// The bytes from the start of the first of `count` items to the end of the last.
fn span(count: u32, stride: u32, last: u32) -> u32 {
    count.saturating_sub(1).saturating_mul(stride).saturating_add(last)
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module, is_native_16bit: bool) -> Self {
        let mut annotations = FxHashMap::default();
        let lists = module.named("dx.typeAnnotations").iter().map(|&id| module.view(id));
        for list in lists.filter(|list| list.at(0).int() == Some(0)) {
            for at in (1..list.operands().len()).step_by(2) {
                let ty = list.at(at).value().and_then(|value| module.global_type(value));
                annotations.extend(ty.map(|ty| (ty, list.at(at + 1))));
            }
        }
        let mut types = Types { module, is_native_16bit, annotations, extents: Vec::new(), budget: Budget::default() };
        for (id, _) in module.types() {
            types.extents.push(types.measure(id));
        }
        types
    }

    fn extent(&self, ty: TypeId) -> (u32, u32) {
        self.extents.get(ty.index()).copied().unwrap_or((0, 1))
    }

    /// Needs the extents of the type's parts, which have lower ids.
    fn measure(&self, ty: TypeId) -> (u32, u32) {
        let repeated = |element, count: u32| (self.extent(element).0.saturating_mul(count), self.extent(element).1);
        match self.module[ty] {
            Type::Half | Type::Int(16) if self.is_native_16bit => (2, 2),
            Type::Double | Type::Int(64) => (8, 8),
            Type::Vector { element, len } => repeated(element, len),
            Type::Array { element, len } => repeated(element, len as u32),
            Type::Struct { ref fields, .. } => {
                let alignment = fields.iter().map(|&field| self.extent(field).1).max().unwrap_or(1);
                let last = self.offsets(fields).zip(fields).last();
                (
                    align(last.map_or(0, |(offset, &field)| offset.saturating_add(self.extent(field).0)), alignment),
                    alignment,
                )
            }
            _ => (4, 4),
        }
    }

    fn offsets(&self, fields: &[TypeId]) -> impl Iterator<Item = u32> {
        fields.iter().scan(0, |end, &field| {
            let (size, alignment) = self.extent(field);
            let offset = align(*end, alignment);
            *end = offset.saturating_add(size);
            Some(offset)
        })
    }

    /// The innermost element type, and the lengths from the outside in.
    pub fn peel_arrays(&self, mut ty: TypeId) -> (TypeId, Vec<u32>) {
        let mut lengths = Vec::new();
        while let Type::Array { element, len } = self.module[ty] {
            lengths.push(len as u32);
            ty = element;
        }
        (ty, lengths)
    }

    pub fn constant_members(&self, buffer: TypeId) -> Result<Vec<Member>, String> {
        let fields: Vec<_> = self.fields(buffer).collect();
        let member = |&(ty, note, _): &(TypeId, MdView, u32)| {
            let unused = fields.len() > 1 && note.tagged(tag::USED).u32() == 0;
            Ok(Member { unused, ..self.member(ty, note, 0, Layout::Constant, 0)? })
        };
        fields.iter().map(member).collect()
    }

    pub fn element(&self, buffer: TypeId, stride: u32) -> Result<Member, String> {
        let member = self.fields(buffer).next().map(|(ty, note, _)| self.member(ty, note, 0, Layout::Structured, 0));
        Ok(Member { name: "$Element".into(), size: stride, ..member.transpose()?.unwrap_or_default() })
    }

    /// Each annotated field's type, annotation and offset in a structured buffer.
    fn fields(&self, ty: TypeId) -> impl Iterator<Item = (TypeId, MdView<'a>, u32)> {
        let fields = if let Type::Struct { fields, .. } = &self.module[ty] { &fields[..] } else { &[] };
        let notes = self.annotations.get(&ty).into_iter().flat_map(|node| node.operands().skip(1));
        fields.iter().zip(notes).zip(self.offsets(fields)).map(|((&ty, note), offset)| (ty, note, offset))
    }

    fn struct_name(&self, ty: TypeId) -> Option<&'a str> {
        let Type::Struct { name, .. } = &self.module[ty] else { return None };
        let prefixes = ["dx.alignment.legacy.", "hostlayout.", "struct.", "class."];
        Some(
            prefixes
                .iter()
                .fold(name.as_deref().unwrap_or(""), |name, prefix| name.strip_prefix(prefix).unwrap_or(name)),
        )
    }

    fn is_object(&self, ty: TypeId) -> bool {
        let name = self.struct_name(self.peel_arrays(ty).0).unwrap_or("");
        let (name, is_template) = name.split_once('<').map_or((name, false), |(name, _)| (name, true));
        let name =
            ["RW", "RasterizerOrdered", "Append", "Consume"].iter().find_map(|p| name.strip_prefix(p)).unwrap_or(name);
        let templates =
            ["Buffer", "StructuredBuffer", "ConstantBuffer", "Texture1D", "Texture2D", "Texture3D", "TextureCube"];
        ["SamplerState", "SamplerComparisonState", "ByteAddressBuffer"].contains(&name)
            || (is_template && templates.contains(&name.trim_end_matches("Array").trim_end_matches("MS")))
    }

    fn member(&self, ty: TypeId, note: MdView, offset: u32, layout: Layout, depth: u32) -> Result<Member, String> {
        self.budget.spend(depth)?;
        let (inner, lengths) = self.peel_arrays(ty);
        let (matrix, lanes) = (note.tagged(tag::MATRIX), note.tagged(tag::LANES).u32());
        let shape = match self.module[inner] {
            _ if matrix.id.is_some() => Shape::Matrix { rows: matrix.at(0).u32(), columns: matrix.at(1).u32() },
            _ if lanes > 0 => Shape::Vector(lanes),
            Type::Vector { len, .. } => Shape::Vector(len),
            Type::Struct { .. } if self.is_object(inner) => Shape::Object,
            Type::Struct { .. } => Shape::Struct,
            _ => Shape::Scalar,
        };
        let row_major = matrix.at(2).u32() == 1;
        // The 16-byte rows of a constant buffer that one value takes, and the scalars in each.
        let (rows, width) = match shape {
            Shape::Matrix { rows, columns } if row_major => (rows, columns),
            Shape::Matrix { rows, columns } => (columns, rows),
            Shape::Vector(lanes) => (1, lanes),
            _ => (1, 1),
        };
        let lengths = self.declared_lengths(&lengths, inner, shape, rows, width);
        let elements = lengths.iter().copied().reduce(u32::saturating_mul).unwrap_or(0);
        let scalar = super::scalar(ComponentType::from_word(note.tagged(tag::COMPONENT).u32()), self.is_native_16bit);
        let mut member = Member {
            name: note.tagged(tag::NAME).str().to_owned(),
            type_name: shape.type_name(scalar),
            offset: if layout == Layout::Constant { note.tagged(tag::CBUFFER_OFFSET).u32() } else { offset },
            shape,
            scalar,
            elements,
            row_major,
            ..Member::default()
        };
        let one = if matches!(shape, Shape::Struct | Shape::Object) {
            member.type_name = self.struct_name(inner).unwrap_or("").to_owned();
            if shape == Shape::Struct && self.annotations.get(&inner).is_some_and(|node| node.at(0).u32() > 0) {
                let fields = self.fields(inner).filter(|&(ty, ..)| !self.is_object(ty));
                let members = fields.map(|(ty, note, offset)| self.member(ty, note, offset, layout, depth + 1));
                member.members = members.collect::<Result<_, _>>()?;
            }
            member.members.last().map_or(0, |last| last.offset.saturating_add(last.size))
        } else {
            member.members = bit_fields(note, &member);
            let row = width.saturating_mul(scalar.map_or(4, Scalar::bytes));
            span(rows, align(row, 16), row)
        };
        member.size = if layout == Layout::Constant { span(elements, align(one, 16), one) } else { self.extent(ty).0 };
        Ok(member)
    }

    /// Drops the innermost array dimensions that only spell out a vector or a matrix.
    fn declared_lengths<'l>(
        &self,
        lengths: &'l [u32],
        inner: TypeId,
        shape: Shape,
        rows: u32,
        width: u32,
    ) -> &'l [u32] {
        let lanes = match self.module[inner] {
            Type::Vector { len, .. } => Some(len),
            Type::Struct { .. } => return lengths,
            _ => None,
        };
        let own_dimensions = match shape {
            Shape::Matrix { .. } if rows > 1 => 2,
            Shape::Matrix { .. } | Shape::Vector(_) => 1,
            _ => 0,
        } - usize::from(lanes.is_some());
        let scalars = |dimensions: &[u32]| dimensions.iter().fold(lanes.unwrap_or(1), |a, &b| a.saturating_mul(b));
        let splits = lengths.len().saturating_sub(own_dimensions)..lengths.len();
        splits
            .into_iter()
            .find(|&at| scalars(&lengths[at..]) == rows.saturating_mul(width))
            .map_or(lengths, |at| &lengths[..at])
    }
}

fn bit_fields(note: MdView, storage: &Member) -> Vec<Member> {
    let mut end = 0u32;
    let field = |note: MdView| {
        let (offset, size) = (end, note.tagged(tag::BIT_WIDTH).u32());
        end = end.saturating_add(size);
        Member {
            name: note.tagged(tag::NAME).str().to_owned(),
            offset,
            size,
            shape: Shape::BitField,
            ..storage.clone()
        }
    };
    note.tagged(tag::BIT_FIELDS).operands().take(64).map(field).collect()
}

//! LLVM's types to IR types and their shapes.
//!
//! A vector of one lane becomes a scalar, and one too long for the target an array. Padding members vanish, and leave
//! explicit offsets behind.

use hlslc_ir::{Field, HandleType, Resource, ResourceId, ResourceKind, ShaderModel, StructType, Type, TypeData};
use hlslc_source::Loc;

use super::Importer;
use crate::handles::{TargetType, format_name};
use crate::integers::gcd;
use crate::parse::ast::{self, Ty, TyData};
use crate::shapes::{Parts, Shape, ShapeId};
use crate::triple::space_from_number;
use crate::{MATRIX_PREFIX, MAX_NESTING, MAX_TYPE_BYTES, Result, error};

const MAX_LANES: u32 = 1024;

impl Importer<'_> {
    pub(super) fn ir_type(&mut self, ty: Ty, loc: Loc) -> Result<Type> {
        self.shape(ty, loc).map(|shape| self.memory.shapes[shape].ty)
    }

    pub(super) fn storable_shape(&mut self, ty: Ty, loc: Loc) -> Result<ShapeId> {
        let shape = self.shape(ty, loc)?;
        let Shape { ty, parts, .. } = &self.memory.shapes[shape];
        if *ty == Type::VOID && *parts != Parts::Padding {
            error(loc, "a value cannot have this type")
        } else {
            Ok(shape)
        }
    }

    /// In memory, lanes that do not fill whole bytes are packed without gaps. They are kept in words.
    pub(super) fn memory_shape(&mut self, ty: Ty, loc: Loc) -> Result<ShapeId> {
        let id = self.storable_shape(ty, loc)?;
        let total = match self.memory.shapes[id] {
            Shape { bits, parts: Parts::Sequence { stride, count, .. }, .. }
                if bits > 0 && bits != 8 * stride && !self.is_own =>
            {
                bits * count
            }
            _ => return Ok(id),
        };
        if !self.packed_shapes.contains_key(&total) {
            let bits = gcd(total, 32).max(if total < 32 { total } else { 0 });
            if total > 32 && bits < 8 {
                return error(loc, "a vector in memory must fill whole bytes, unless it fits in 32 bits");
            }
            let mut packed = self.memory.shapes.push(Shape::leaf(Type::I32, bits.div_ceil(8), bits));
            if total > bits {
                let words = self.sequence(packed, total / bits, TypeData::Array, loc)?;
                packed = self.memory.shapes.push(Shape { bits, ..words });
            }
            self.packed_shapes.insert(total, packed);
        }
        Ok(self.packed_shapes[&total])
    }

    pub(super) fn shape(&mut self, ty: Ty, loc: Loc) -> Result<ShapeId> {
        if let Some(&known) = self.shape_ids.get(&ty) {
            return Ok(known);
        }
        let shape = self.nested(loc, |importer| importer.new_shape(ty, loc))?;
        let id = self.memory.shapes.push(shape);
        self.shape_ids.insert(ty, id);
        Ok(id)
    }

    pub(super) fn nested<T>(&mut self, loc: Loc, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return error(loc, format!("this contains itself, or is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn intern(&mut self, data: TypeData) -> Type {
        self.module.cx.types.intern(data)
    }

    fn pointer_bytes(&self) -> u32 {
        if self.module.cx.target.is_spirv() { 8 } else { 4 }
    }

    /// Older data layouts align a vector to its whole size.
    fn aligns_vectors_to_lanes(&self) -> bool {
        self.ast.data_layout.as_ref().is_none_or(|layout| layout.split('-').any(|rule| rule == "ve"))
    }

    fn new_shape(&mut self, ty: Ty, loc: Loc) -> Result<Shape> {
        let target = self.module.cx.target;
        Ok(match *self.ast.ty(ty) {
            TyData::Void | TyData::Marker => Shape::leaf(Type::VOID, 0, 0),
            TyData::Int(1) => Shape::leaf(Type::BOOL, if target.is_spirv() { 1 } else { 4 }, 1),
            TyData::Int(bits @ ..=64) => {
                let is_kept = self.is_own || (bits == 16 && target.native_16bit);
                let width = if is_kept { bits } else { bits.next_multiple_of(32) };
                Shape::leaf(self.intern(TypeData::Int(width as u16)), bits.div_ceil(8).next_power_of_two(), bits)
            }
            TyData::Int(bits) => {
                return error(loc, format!("`i{bits}` is not supported; integers have at most 64 bits"));
            }
            TyData::Float(bits) => Shape::leaf(self.intern(TypeData::Float(bits as u16)), bits / 8, bits),
            TyData::Pointer(space) => {
                Shape::leaf(self.intern(TypeData::Pointer(space_from_number(space))), self.pointer_bytes(), 0)
            }
            TyData::Vector(lane, count) => self.vector(lane, count, loc)?,
            TyData::Array(element, count) => {
                let element = self.storable_shape(element, loc)?;
                self.sequence(element, count, TypeData::Array, loc)?
            }
            TyData::Struct { is_packed, ref members } => self.record("", is_packed, members, loc)?,
            TyData::Named(ref name) => self.named(ty, name, loc)?,
            TyData::Target { ref name, ref types, ref numbers } => {
                self.target_type(name, types.first().copied(), numbers, loc)?
            }
        })
    }

    fn vector(&mut self, lane: Ty, count: u32, loc: Loc) -> Result<Shape> {
        if !matches!(self.ast.ty(lane), TyData::Int(_) | TyData::Float(_)) || !(1..=MAX_LANES).contains(&count) {
            return error(loc, format!("a vector must have from 1 to {MAX_LANES} integers or floats"));
        }
        let (lane, target) = (self.shape(lane, loc)?, self.module.cx.target);
        if count == 1 {
            return Ok(self.memory.shapes[lane].clone());
        }
        let fits = count <= 4 || self.is_own || (!target.is_spirv() && target.model >= ShaderModel(9));
        let mut shape = self.sequence(lane, count, if fits { TypeData::Vector } else { TypeData::Array }, loc)?;
        shape.bits = self.memory.shapes[lane].bits;
        let has_rule = |layout: &ast::Name| layout.contains(&format!("-v{}:", 8 * shape.size));
        if !self.aligns_vectors_to_lanes() && !self.ast.data_layout.as_ref().is_some_and(has_rule) {
            shape.size = shape.size.next_power_of_two();
            shape.align = shape.size;
        }
        Ok(shape)
    }

    fn sequence(&mut self, element: ShapeId, count: u32, data: fn(Type, u32) -> TypeData, loc: Loc) -> Result<Shape> {
        let Shape { ty, size: stride, align, .. } = self.memory.shapes[element];
        checked_size(u64::from(stride.max(1)) * u64::from(count), loc)?;
        let leaf = Shape::leaf(self.intern(data(ty, count)), stride * count, 0);
        Ok(Shape { align, parts: Parts::Sequence { element, stride, count }, ..leaf })
    }

    fn record(&mut self, name: &str, is_packed: bool, members: &[Ty], loc: Loc) -> Result<Shape> {
        let (mut end, mut align, mut member_offsets, mut fields) = (0u32, 1, Vec::new(), Vec::new());
        for &member in members {
            let id = self.storable_shape(member, loc)?;
            let shape = &self.memory.shapes[id];
            if !is_packed {
                (end, align) = (end.next_multiple_of(shape.align), align.max(shape.align));
            }
            member_offsets.push(end);
            fields.extend((shape.parts != Parts::Padding).then_some((end, id)));
            end = checked_size(u64::from(end) + u64::from(shape.size), loc)?;
        }
        let size = end.next_multiple_of(align);
        if let Some(shape) = self.padded_array(&fields, members.len()).filter(|_| is_packed && name.is_empty()) {
            return Ok(Shape { size, align, member_offsets, ..shape });
        }
        // A counter's handle stands for the buffer beside it.
        if let [(_, buffer), (_, counter)] = &mut fields[..]
            && name.starts_with("class.hlsl::")
            && [*buffer, *counter].iter().all(|&id| self.module.cx.types.as_handle(self.memory.shapes[id].ty).is_some())
        {
            *counter = *buffer;
        }
        let is_explicit =
            is_packed || fields.len() < members.len() || !(name.is_empty() || self.aligns_vectors_to_lanes());
        let field = |&(offset, id): &(u32, ShapeId)| Field {
            offset: is_explicit.then_some(offset),
            ..Field::unnamed(self.memory.shapes[id].ty)
        };
        let bare = ["struct.", "class."].iter().find_map(|prefix| name.strip_prefix(prefix)).filter(|_| !self.is_own);
        let record = StructType { name: bare.unwrap_or(name).into(), fields: fields.iter().map(field).collect() };
        let ty = self.intern(TypeData::Struct(Box::new(record)));
        Ok(Shape { ty, size, align, bits: 0, parts: Parts::Fields(fields), member_offsets })
    }

    /// In a constant buffer, Clang writes `T[n]` as `<{ [n-1 x <{ T, padding }>], T }>`.
    fn padded_array(&mut self, fields: &[(u32, ShapeId)], member_count: usize) -> Option<Shape> {
        let shapes = &self.memory.shapes;
        match (fields, member_count) {
            (&[(0, element)], 2) => Some(shapes[element].clone()),
            (&[(0, most), (_, last)], 2) => {
                let Parts::Sequence { element, stride, count } = shapes[most].parts else { return None };
                let (parts, ty) = (Parts::Sequence { element, stride, count: count + 1 }, shapes[last].ty);
                let is_padded = shapes[element].ty == ty && stride > shapes[last].size;
                is_padded.then(|| Shape { parts, ..Shape::leaf(self.module.cx.types.array(ty, count + 1), 0, 0) })
            }
            _ => None,
        }
    }

    fn named(&mut self, ty: Ty, name: &str, loc: Loc) -> Result<Shape> {
        let Some(&body) = self.ast.type_definitions.get(name) else {
            return error(loc, format!("use of undefined type `%{name}`"));
        };
        let mut shape = match self.ast.ty(body) {
            TyData::Struct { is_packed, members } => self.record(name, *is_packed, members, loc)?,
            _ => self.shape(body, loc).map(|id| self.memory.shapes[id].clone())?,
        };
        let (types, mut data) = (&self.module.cx.types, self.module.cx.types[shape.ty].clone());
        if let TypeData::Array(row, rows @ 1..=4) = data
            && name.starts_with(MATRIX_PREFIX)
            && matches!(types[row], TypeData::Int(_) | TypeData::Float(_) | TypeData::Vector(_, ..=4))
        {
            data = TypeData::Matrix { row, rows };
        }
        let changes = self.type_changes.get(&ty).copied().filter(|_| self.is_own);
        let base = if name.starts_with("hlslc.opaque") && changes.is_some() { TypeData::Void } else { data };
        let data = self.changed(base.clone(), changes, loc)?;
        if changes.is_some() && !is_annotation(&base, &data) {
            return error(loc, format!("`!hlslc.types` does not agree with the definition of `%{name}`"));
        }
        shape.ty = self.intern(data);
        Ok(shape)
    }

    fn target_type(&mut self, name: &str, element: Option<Ty>, numbers: &[u32], loc: Loc) -> Result<Shape> {
        if name.ends_with(".Padding") {
            let size = checked_size(numbers.first().map_or(0, |&size| size.into()), loc)?;
            return Ok(Shape { parts: Parts::Padding, align: 1, ..Shape::leaf(Type::VOID, size, 0) });
        }
        let element = element.map(|ty| match self.ast.ty(ty) {
            &TyData::Array(element, 0) if name == "spirv.VulkanBuffer" => element,
            _ => ty,
        });
        let is_bytes = element.is_some_and(|ty| *self.ast.ty(ty) == TyData::Int(8));
        let contents = element.map(|ty| self.shape(ty, loc)).transpose()?;
        if let Some(record) = contents.filter(|_| name.ends_with(".Layout")) {
            return Ok(self.with_offsets(record, numbers.get(1..).unwrap_or_default()));
        }
        let element = if is_bytes { Some(Type::I8) } else { contents.map(|id| self.memory.shapes[id].ty) };
        let spelt = TargetType { name, element, numbers: numbers.to_vec() };
        let Some(handle) = spelt.handle(&mut self.module.cx.types) else {
            return error(loc, format!("`target(\"{name}\", ...)` is not a resource type that is supported"));
        };
        let format = format_name(numbers.get(5).copied().unwrap_or(0)).filter(|_| handle.is_writable());
        let is_uniform = handle.kind == ResourceKind::CBuffer;
        let ty = self.handle_type(handle, contents.filter(|_| !is_bytes), is_uniform, loc)?;
        self.memory.image_formats.extend(format.map(|format| (ty, format)));
        Ok(Shape::leaf(ty, self.pointer_bytes(), 0))
    }

    fn handle_type(
        &mut self,
        mut handle: HandleType,
        mut contents: Option<ShapeId>,
        is_uniform: bool,
        loc: Loc,
    ) -> Result<Type> {
        let (texel, lanes) = (handle.element.ty, self.module.cx.types.lanes(handle.element.ty));
        // An image names only its scalar.
        if let Some(lane) = contents.filter(|&lane| self.memory.shapes[lane].ty != texel) {
            let shape =
                Shape { bits: self.memory.shapes[lane].bits, ..self.sequence(lane, lanes, TypeData::Vector, loc)? };
            contents = Some(self.memory.shapes.push(shape));
        }
        let declared = contents;
        if let Some(id) =
            contents.filter(|_| self.module.cx.target.is_spirv() && !self.is_own && handle.kind.dimensions() == 0)
        {
            let id = *contents.insert(self.vulkan_contents(id, is_uniform));
            handle.element.ty = self.memory.shapes[id].ty;
        }
        let ty = self.intern(TypeData::Handle(Box::new(handle)));
        self.declared_contents.extend(declared.map(|declared| (ty, declared)));
        self.memory.elements.extend(contents.map(|contents| (ty, contents)));
        Ok(ty)
    }

    fn with_offsets(&mut self, record: ShapeId, offsets: &[u32]) -> Shape {
        let mut shape = self.memory.shapes[record].clone();
        if let Some(mut record) = self.module.cx.types.as_struct(shape.ty).cloned() {
            record.fields.iter_mut().zip(offsets).for_each(|(field, &offset)| field.offset = Some(offset));
            shape.ty = self.intern(TypeData::Struct(Box::new(record)));
        }
        shape
    }

    pub(super) fn push_constants(&mut self, name: &str, source: &ast::Global) -> Result<ResourceId> {
        let record = self.shape(source.ty, source.loc)?;
        let offsets: Vec<u32> = self.memory.shapes[record].part_list().iter().map(|&(offset, _)| offset).collect();
        let contents = self.with_offsets(record, &offsets);
        let (element, flags) = (Field::unnamed(contents.ty), hlslc_ir::HandleFlags::empty());
        let contents = self.memory.shapes.push(contents);
        let ty = self.handle_type(
            HandleType { kind: ResourceKind::CBuffer, flags, element, detail: 0 },
            Some(contents),
            false,
            source.loc,
        )?;
        let mut resource = Resource::new(name.into(), source.loc, ty);
        resource.vulkan.push_constant = true;
        Ok(self.module.cx.resources.push(resource))
    }
}

fn checked_size(bytes: u64, loc: Loc) -> Result<u32> {
    if bytes <= MAX_TYPE_BYTES.into() {
        Ok(bytes as u32)
    } else {
        error(loc, format!("a type is larger than {MAX_TYPE_BYTES} bytes"))
    }
}

/// Whether metadata has only said what LLVM's own syntax cannot.
fn is_annotation(written: &TypeData, changed: &TypeData) -> bool {
    use TypeData::*;
    match (written, changed) {
        (Struct(old), Struct(new)) => {
            old.fields.iter().map(|field| field.ty).eq(new.fields.iter().map(|field| field.ty))
        }
        (Handle(_), Handle(_)) => true,
        (_, Void | Int(_) | Float(_) | Pointer(_) | Vector(..) | Matrix { .. } | Array(..) | Struct(_)) => false,
        _ => *written == Void,
    }
}

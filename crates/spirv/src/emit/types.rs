//! SPIR-V's types and constants for the IR's.
//!
//! Values are always unsigned and undecorated. Memory that the application sees has signed integers, offsets and
//! strides, and no booleans, so one IR type may become several.

use hlslc_ir::layout::Rules;
use hlslc_ir::{Component, Const, Context, Field, StructType, Type, TypeData, Value};
use spirv::{Capability, Decoration, Op as Opcode};

use super::Emitter;
use super::writer::{Id, Words, text};

/// An IR type as some variable holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stored {
    pub ty: Type,
    pub is_signed: bool,
    pub row_major: bool,
    /// `None` outside buffers.
    pub rules: Option<Rules>,
    /// Floats are held as integers, for the sake of atomics.
    pub as_bits: bool,
}

impl Stored {
    pub fn value(ty: Type) -> Stored {
        Stored { ty, is_signed: false, row_major: true, rules: None, as_bits: false }
    }

    pub fn in_buffer(field: &Field, rules: Rules) -> Stored {
        Stored { rules: Some(rules), ..Stored::value(field.ty) }.member(field)
    }

    pub fn member(self, field: &Field) -> Stored {
        let is_signed = self.rules.is_some() && field.component == Component::Signed;
        Stored { ty: field.ty, is_signed, row_major: self.rules.is_none() || field.row_major, ..self }
    }

    pub fn part(self, ty: Type) -> Stored {
        Stored { ty, ..self }
    }

    pub fn stride(self, cx: &Context) -> Option<u32> {
        self.rules.map(|rules| rules.layout(cx, self.ty, self.row_major).stride)
    }

    pub fn matrix_form(self, cx: &Context) -> Option<MatrixForm> {
        let TypeData::Matrix { row, rows } = cx.types[self.ty] else { return None };
        let (columns, has_registers) = (cx.types.lanes(row), self.rules == Some(Rules::CBuffer));
        Some(match (rows, columns) {
            (1, 2..) if has_registers && !self.row_major => MatrixForm::Columns,
            (2.., 1) if has_registers && self.row_major => MatrixForm::Rows,
            (1, _) => MatrixForm::OneRow,
            (_, 1) => MatrixForm::OneColumn,
            _ if cx.types.is_float(row) && !self.as_bits => MatrixForm::Native,
            _ if self.row_major => MatrixForm::Rows,
            _ => MatrixForm::Columns,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatrixForm {
    /// `OpTypeMatrix`, whose columns are the IR's rows.
    Native,
    /// The row itself.
    OneRow,
    /// A vector.
    OneColumn,
    /// An array, like the next.
    Rows,
    Columns,
}

/// The distance between the elements of a structured buffer.
pub fn element_stride(cx: &Context, element: &Field, rules: Rules) -> u32 {
    let layout = rules.field_layout(cx, element);
    layout.size.checked_next_multiple_of(layout.align).unwrap_or(u32::MAX)
}

/// Resources have variables of their own, and take no place in a struct.
pub fn has_storage(cx: &Context, field: &Field) -> bool {
    cx.types.as_handle(cx.types.without_arrays(field.ty)).is_none()
}

impl Emitter<'_> {
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Id {
        if self.value_types[ty.index()] == 0 {
            self.value_types[ty.index()] = self.declare_type(Stored::value(ty));
        }
        self.value_types[ty.index()]
    }

    pub fn stored_type(&mut self, stored: Stored) -> Id {
        if stored == Stored::value(stored.ty) {
            return self.ty(stored.ty);
        }
        self.stored_types.get(&stored).copied().unwrap_or_else(|| {
            let id = self.declare_type(stored);
            self.stored_types.insert(stored, id);
            id
        })
    }

    /// A vector, or a scalar, that the IR may have no type for.
    pub fn vector_type(&mut self, scalar: Type, lanes: u32) -> Id {
        let scalar = self.ty(scalar);
        self.w.vector_type(scalar, lanes)
    }

    fn declare_type(&mut self, stored: Stored) -> Id {
        let cx = self.cx;
        match cx.types[stored.ty] {
            // Only DXIL has hit objects.
            TypeData::Void | TypeData::HitObject => self.w.ty(Opcode::TypeVoid, &[]),
            TypeData::Int(1) if stored.rules.is_none() => self.w.ty(Opcode::TypeBool, &[]),
            TypeData::Int(1) => self.w.int_type(32, false),
            TypeData::Int(bits) => self.integer_type(bits, stored.is_signed),
            TypeData::Float(bits) if stored.as_bits => self.integer_type(bits, false),
            TypeData::Float(bits) => {
                match bits {
                    16 => self.require(Capability::Float16),
                    64 => self.require(Capability::Float64),
                    _ => {}
                }
                self.w.ty(Opcode::TypeFloat, &[bits.into()])
            }
            TypeData::Vector(scalar, lanes @ ..=4) => {
                let scalar = self.stored_type(stored.part(scalar));
                self.w.vector_type(scalar, lanes)
            }
            TypeData::Vector(element, length) | TypeData::Array(element, length) => {
                let element = self.stored_type(stored.part(element));
                self.array_type(element, length, stored.stride(cx))
            }
            TypeData::Matrix { row, rows } => self.matrix_type(stored, row, rows),
            TypeData::Struct(ref record) => self.struct_type(record, stored, &record.name),
            TypeData::Spirv(ref inline) => self.inline_type(inline),
            TypeData::RayQuery => {
                self.require(Capability::RayQueryKHR);
                self.w.ty(Opcode::TypeRayQueryKHR, &[])
            }
            TypeData::Pointer(_) | TypeData::Handle(_) => {
                self.error("SPIR-V cannot keep a resource or an address in a variable")
            }
        }
    }

    /// A length of 0 means unbounded.
    pub fn array_type(&mut self, element: Id, length: u32, stride: Option<u32>) -> Id {
        if stride == Some(0) {
            return self.error("a Vulkan buffer cannot hold an array of empty structs");
        }
        self.w.array_type(element, length, stride)
    }

    fn integer_type(&mut self, bits: u16, is_signed: bool) -> Id {
        match bits {
            8 => self.require(Capability::Int8),
            16 => self.require(Capability::Int16),
            32 => {}
            64 => self.require(Capability::Int64),
            _ => return self.error(format!("SPIR-V has no {bits}-bit integers")),
        }
        self.w.int_type(bits.into(), is_signed)
    }

    fn matrix_type(&mut self, stored: Stored, row: Type, rows: u32) -> Id {
        let (columns, stride) = (self.cx.types.lanes(row), stored.stride(self.cx));
        let scalar = self.stored_type(stored.part(self.cx.types.scalar(row)));
        let form = stored.matrix_form(self.cx);
        let lanes = if matches!(form, Some(MatrixForm::OneColumn | MatrixForm::Columns)) { rows } else { columns };
        let vector = self.w.vector_type(scalar, lanes);
        match form {
            Some(MatrixForm::Native) => self.w.ty(Opcode::TypeMatrix, &[vector, rows]),
            Some(MatrixForm::Rows) => self.w.array_type(vector, rows, stride),
            Some(MatrixForm::Columns) => self.w.array_type(vector, columns, stride),
            _ => vector,
        }
    }

    /// A new type, even if an equal one exists.
    pub fn struct_type(&mut self, record: &StructType, stored: Stored, name: &str) -> Id {
        let cx = self.cx;
        let fields = || record.fields.iter().enumerate().filter(|(_, field)| has_storage(cx, field));
        let members: Vec<_> = fields().map(|(_, field)| self.stored_type(stored.member(field))).collect();
        let id = self.w.new_struct(&members, name);
        let offsets = stored.rules.map(|rules| rules.field_offsets(cx, record));
        for (member, (index, field)) in (0..).zip(fields()) {
            if !field.name.is_empty() {
                self.w.names.push(Opcode::MemberName, &[&[id, member], &text(&field.name)]);
            }
            self.decorate_part(id, Some(member), &field.decorations);
            if let Some((offset, rules)) = field.offset.zip(stored.rules) {
                self.check_offset(field, offset, rules);
            }
            if let Some(offsets) = &offsets {
                self.place_member(id, member, offsets[index], stored.member(field));
            }
        }
        if let Some((offsets, rules)) =
            offsets.zip(stored.rules).filter(|_| record.fields.iter().any(|it| it.offset.is_some()))
        {
            self.check_overlaps(fields().map(|(index, field)| (offsets[index], field)).collect(), rules);
        }
        id
    }

    fn check_overlaps(&mut self, mut placed: Vec<(u32, &Field)>, rules: Rules) {
        hlslc_ir::sort_by_key(&mut placed, |&(offset, _)| offset);
        for &[(start, first), (next, second)] in placed.array_windows() {
            if start.saturating_add(rules.field_layout(self.cx, first).size) > next {
                self.error(format!("`{}` at offset {next} overlaps `{}`", second.name, first.name));
            }
        }
    }

    fn check_offset(&mut self, field: &Field, offset: u32, rules: Rules) {
        let is_packed = rules == Rules::CBuffer || self.is_short_vector(field.ty);
        let align = if is_packed { Rules::Scalar } else { rules }.field_layout(self.cx, field).align;
        if !offset.is_multiple_of(align) {
            self.error(format!("`{}` is at offset {offset}, and Vulkan needs a multiple of {align}", field.name));
        }
    }

    pub fn place_member(&mut self, record: Id, member: u32, offset: u32, stored: Stored) {
        self.w.decorate_member(record, member, Decoration::Offset, &[offset]);
        let matrix = stored.part(self.cx.types.without_arrays(stored.ty));
        if matrix.matrix_form(self.cx) == Some(MatrixForm::Native) {
            self.w.decorate_member(record, member, Decoration::MatrixStride, matrix.stride(self.cx).as_slice());
            // The matrix is held transposed.
            let order = if stored.row_major { Decoration::ColMajor } else { Decoration::RowMajor };
            self.w.decorate_member(record, member, order, &[]);
        }
    }

    pub fn has_16bit_scalars(&self, ty: Type) -> bool {
        let element = self.cx.types.without_arrays(ty);
        match self.cx.types.as_struct(element) {
            _ if !self.cx.target.native_16bit => false,
            Some(record) => record.fields.iter().any(|field| self.has_16bit_scalars(field.ty)),
            None => self.cx.types.bits(element) == 16,
        }
    }

    #[inline]
    pub fn constant(&mut self, value: Value) -> Id {
        if self.constants[value.index()] == 0 {
            self.constants[value.index()] = self.declare_constant(value);
        }
        self.constants[value.index()]
    }

    fn declare_constant(&mut self, value: Value) -> Id {
        let Some(constant) = self.cx.constant(value) else { return 0 };
        match *constant {
            Const::String(ref string) => self.w.string(string),
            Const::Global(..) => self.error("SPIR-V cannot compute with an address"),
            Const::Specialization { ty, id: number, default, ref name } => {
                let (result_type, id, bits) = (self.ty(ty), self.w.fresh(), self.cx.as_bits(default).unwrap_or(0));
                let (opcode, literal) = match (ty, bits) {
                    (Type::BOOL, 0) => (Opcode::SpecConstantFalse, Words::new()),
                    (Type::BOOL, _) => (Opcode::SpecConstantTrue, Words::new()),
                    _ => (Opcode::SpecConstant, literal(bits, self.cx.types.bits(ty))),
                };
                self.w.globals.push(opcode, &[&[result_type, id], &literal]);
                self.w.decorate(id, Decoration::SpecId, &[number]);
                self.w.name(id, name);
                id
            }
            Const::Scalar(ty, bits) => {
                let result_type = self.ty(ty);
                self.scalar_constant(result_type, ty, bits)
            }
            Const::Composite(ty, ref parts) if self.is_one_row(ty) => self.constant(parts[0]),
            Const::Composite(ty, ref parts) => {
                let (result_type, ids) =
                    (self.ty(ty), parts.iter().map(|&part| self.constant(part)).collect::<Words>());
                let is_open = parts.iter().any(|&part| self.is_specialized(part));
                self.w.constant(
                    if is_open { Opcode::SpecConstantComposite } else { Opcode::ConstantComposite },
                    result_type,
                    &ids,
                )
            }
            Const::Zero(ty) | Const::Undef(ty) | Const::Poison(ty) => {
                let opcode = if matches!(constant, Const::Zero(_)) { Opcode::ConstantNull } else { Opcode::Undef };
                let result_type = self.ty(ty);
                self.w.constant(opcode, result_type, &[])
            }
        }
    }

    pub fn scalar_constant(&mut self, result_type: Id, ty: Type, bits: u64) -> Id {
        match (ty, bits) {
            (Type::BOOL, 0) => self.w.constant(Opcode::ConstantFalse, result_type, &[]),
            (Type::BOOL, _) => self.w.constant(Opcode::ConstantTrue, result_type, &[]),
            _ => self.w.constant(Opcode::Constant, result_type, &literal(bits, self.cx.types.bits(ty))),
        }
    }

    pub fn is_literal(&self, value: Value) -> bool {
        value.is_const() && !self.is_specialized(value)
    }

    /// A constant of integers, with a signed type.
    pub fn signed_constant(&mut self, value: Value) -> Id {
        let (own_type, cx) = (self.type_of(value), self.cx);
        let ty = self.stored_type(Stored { is_signed: true, ..Stored::value(own_type) });
        match (cx.constant(value), cx.as_signed(value)) {
            (_, Some(number)) => self.scalar_constant(ty, own_type, number as u64),
            (Some(Const::Composite(_, parts)), _) => {
                let parts: Words = parts.iter().map(|&part| self.signed_constant(part)).collect();
                self.w.constant(Opcode::ConstantComposite, ty, &parts)
            }
            _ => self.w.constant(Opcode::ConstantNull, ty, &[]),
        }
    }

    pub fn is_specialized(&self, value: Value) -> bool {
        match self.cx.constant(value) {
            Some(Const::Composite(_, parts)) => parts.iter().any(|&part| self.is_specialized(part)),
            constant => matches!(constant, Some(Const::Specialization { .. })),
        }
    }

    /// A matrix whose value is that of its only row.
    pub fn is_one_row(&self, ty: Type) -> bool {
        matches!(self.cx.types[ty], TypeData::Matrix { rows: 1, .. })
    }

    /// `bits` in each of `lanes` lanes.
    pub fn splat_constant(&mut self, scalar: Type, lanes: u32, bits: u64) -> Id {
        let (scalar_type, ty) = (self.ty(scalar), self.vector_type(scalar, lanes));
        let lane = self.w.constant(Opcode::Constant, scalar_type, &literal(bits, self.cx.types.bits(scalar)));
        if lanes == 1 {
            lane
        } else {
            self.w.constant(Opcode::ConstantComposite, ty, &Words::from_elem(lane, lanes as usize))
        }
    }
}

pub fn literal(bits: u64, width: u32) -> Words {
    Words::from_slice(&[bits as u32, (bits >> 32) as u32][..width.div_ceil(32).min(2) as usize])
}

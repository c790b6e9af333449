//! HLSL types to IR types.

use hlslc_ir::{self as ir, Component, Context, HandleType, StructType, TypeData};
use hlslc_sema::attributes::AttributeKind;
use hlslc_sema::constant::Number;
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree::{Field, Modifiers};
use hlslc_sema::types::{Object, ObjectKind, Qualified, RecordId, Shape, Type};

use crate::Unit;

pub(crate) fn scalar_type(cx: &Context, scalar: Scalar) -> ir::Type {
    // Vulkan has no types of minimum precision.
    let bits = if scalar.is_min_precision() && cx.target.is_spirv() && !cx.target.native_16bit {
        32
    } else {
        scalar.concrete().bits()
    };
    match (bits, scalar.is_float()) {
        (1, _) => ir::Type::BOOL,
        (..=16, false) => ir::Type::I16,
        (..=16, true) => ir::Type::F16,
        (32, false) => ir::Type::I32,
        (32, true) => ir::Type::F32,
        (_, false) => ir::Type::I64,
        (_, true) => ir::Type::F64,
    }
}

#[inline]
pub(crate) fn shaped(cx: &mut Context, scalar: ir::Type, shape: Shape) -> ir::Type {
    match shape {
        Shape::Scalar => scalar,
        Shape::Vector(lanes) => cx.types.vector(scalar, lanes.into()),
        Shape::Matrix(rows, columns) => cx.types.matrix(scalar, rows.into(), columns.into()),
    }
}

/// A constant of numbers or arrays of them, from its scalars.
pub(crate) fn constant(cx: &mut Context, ty: ir::Type, numbers: &[Number]) -> ir::Value {
    match (cx.types.part_count(ty), numbers[0]) {
        (None, Number::Int(value)) => cx.int(ty, value as u64),
        (None, Number::Float(value)) => cx.float(ty, value),
        (Some(count), _) => {
            let (part, each) = (cx.types.part(ty, 0), numbers.len() / count as usize);
            let parts: ir::Args = numbers.chunks(each).map(|numbers| constant(cx, part, numbers)).collect();
            cx.composite(ty, &parts)
        }
    }
}

impl<'a, 'u> Unit<'a, 'u> {
    #[inline]
    pub(crate) fn ir_type(&mut self, cx: &mut Context, ty: Type) -> ir::Type {
        match self.program.underlying(ty) {
            Type::Numeric(scalar, shape) => shaped(cx, scalar_type(cx, scalar), shape),
            Type::Void | Type::Error => ir::Type::VOID,
            _ => self.types.get(&ty).copied().unwrap_or_else(|| self.compound_type(cx, ty)),
        }
    }

    fn compound_type(&mut self, cx: &mut Context, ty: Type) -> ir::Type {
        let lowered = match (ty, self.program.as_object(ty)) {
            (Type::Array(array), _) => {
                let array = self.program.array(array);
                let element = self.ir_type(cx, array.element);
                cx.types.array(element, array.length)
            }
            (Type::Record(record), _) => {
                let mut fields: Vec<_> = self.slots(record).map(|field| self.member(cx, field)).collect();
                for field in self.program.records[record].fields.iter() {
                    let bits = field.bits.map(|bits| (self.text(field.name.symbol).into(), bits.start, bits.width));
                    fields
                        .get_mut(field.slot as usize)
                        .into_iter()
                        .zip(bits)
                        .for_each(|(slot, bits)| slot.bit_fields.push(bits));
                }
                if self.options.payload_qualifiers && self.program.is_ray_payload(ty) {
                    for (slot, field) in fields.iter_mut().zip(self.slots(record)) {
                        slot.payload_access = Some(self.program.payload_access(field));
                    }
                }
                self.struct_type(cx, record, fields)
            }
            _ if let Some(inline) = self.program.as_inline_type(ty) => self.inline_type(cx, inline),
            (_, Some(object)) => self.object_type(cx, object),
            _ => ir::Type::PTR,
        };
        self.types.insert(ty, lowered);
        lowered
    }

    pub(crate) fn struct_type(&self, cx: &mut Context, record: RecordId, fields: Vec<ir::Field>) -> ir::Type {
        let name = Some(self.program.records[record].name).filter(|name| !name.is_empty()).unwrap_or("anon");
        cx.types.intern(TypeData::Struct(Box::new(StructType { name: name.into(), fields })))
    }

    /// The fields that start a member in memory.
    pub(crate) fn slots(&self, record: RecordId) -> impl Iterator<Item = &'u Field<'a>> + use<'a, 'u> {
        self.program.records[record].fields.iter().filter(|field| field.slot_type().is_some())
    }

    pub(crate) fn member(&mut self, cx: &mut Context, field: &Field) -> ir::Field {
        let offset = field.decorations.attributes.int(AttributeKind::VkOffset);
        let ty = field.slot_type().unwrap_or(field.ty);
        let decorations = self.inline_spirv.decorations(field.decorations.attributes);
        ir::Field { offset, decorations, is_base: field.is_base, ..self.field(cx, self.text(field.name.symbol), ty) }
    }

    pub(crate) fn field(&mut self, cx: &mut Context, name: &str, ty: Qualified) -> ir::Field {
        let inner = self.program.underlying(self.program.without_arrays(ty.ty));
        let component = match inner.scalar() {
            _ if ty.has(Modifiers::SNORM) => Component::SNorm,
            _ if ty.has(Modifiers::UNORM) => Component::UNorm,
            Some(Scalar::PackedS8) => Component::PackedS8,
            Some(Scalar::PackedU8) => Component::PackedU8,
            Some(scalar) if scalar.is_signed() => Component::Signed,
            _ => Component::Plain,
        };
        let row_major = inner.is_matrix() && self.is_row_major(ty);
        let is_one_lane_vector = matches!(inner, Type::Numeric(_, Shape::Vector(1)));
        ir::Field {
            name: name.into(),
            component,
            row_major,
            is_one_lane_vector,
            ..ir::Field::unnamed(self.ir_type(cx, ty.ty))
        }
    }

    pub(crate) fn is_row_major(&self, ty: Qualified) -> bool {
        if ty.has(Modifiers::MATRIX_ORDER) { ty.has(Modifiers::ROW_MAJOR) } else { self.options.row_major }
    }

    fn object_type(&mut self, cx: &mut Context, object: &Object) -> ir::Type {
        match object.kind {
            ObjectKind::Resource(kind, mut flags) => {
                let is_narrow = |scalar: Scalar| scalar == Scalar::Half || scalar.is_min_precision();
                let is_image = kind.is_texture() || kind == ir::ResourceKind::TypedBuffer;
                if cx.target.is_spirv() && !cx.target.native_16bit && is_image {
                    flags.set(ir::HandleFlags::NARROW, object.element.ty.scalar().is_some_and(is_narrow));
                }
                let element = self.field(cx, "", object.element);
                cx.types.intern(TypeData::Handle(Box::new(HandleType {
                    kind,
                    flags,
                    element,
                    detail: object.constants[0],
                })))
            }
            ObjectKind::RayQuery => cx.types.intern(TypeData::RayQuery),
            ObjectKind::HitObject => cx.types.intern(TypeData::HitObject),
            ObjectKind::InputPatch | ObjectKind::OutputPatch => {
                let element = self.ir_type(cx, object.element.ty);
                cx.types.array(element, object.constants[0])
            }
            // A stream is its number, and a heap's entry its index.
            _ => ir::Type::I32,
        }
    }

    /// Ray queries or hit objects, which must be started before their first use.
    pub(crate) fn holds_queries(&self, ty: Type) -> bool {
        match self.program.without_arrays(ty) {
            _ if self.program.contents(ty).objects == 0 => false,
            Type::Record(record) => self.slots(record).any(|field| self.holds_queries(field.ty.ty)),
            other => self
                .program
                .as_object(other)
                .is_some_and(|it| matches!(it.kind, ObjectKind::RayQuery | ObjectKind::HitObject)),
        }
    }

    pub(crate) fn is_ray_query(&self, ty: Type) -> bool {
        self.program
            .as_object(self.program.without_arrays(ty))
            .is_some_and(|object| object.kind == ObjectKind::RayQuery)
    }
}

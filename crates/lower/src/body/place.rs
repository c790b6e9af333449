//! Expressions that name storage, and reading and writing it.

use hlslc_ir::{self as ir, AddressSpace, BinaryOp, CastOp, Intrinsic, Value};
use hlslc_sema::tree::{BitRange, Expr, ExprKind, Field, Modifiers, VariableId};
use hlslc_sema::types::{Shape, Type};
use hlslc_source::Loc;
use smallvec::SmallVec;

use super::Body;
use crate::Binding;

#[derive(Clone)]
pub(crate) struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
}

#[derive(Clone)]
pub(crate) enum PlaceKind {
    /// No storage at all: a value, of which parts can still be read.
    Value(Value),
    Memory(Value),
    /// A texel's address. It is only read and written whole.
    Texel(Value),
    /// A handle, coordinates, and a mip level or a sample.
    Subresource([Value; 3]),
    /// One part of what has no address of its own.
    Part(Box<Place>, Value),
    /// Scalars of a vector or a matrix, counted row by row.
    Lanes(Box<Place>, SmallVec<[u16; 4]>),
    Bits(Box<Place>, BitRange),
    /// The first scalars of an array or a struct, cast to another type.
    Prefix(Box<Place>),
}

impl Place {
    pub fn value(value: Value, ty: Type) -> Self {
        Place { kind: PlaceKind::Value(value), ty }
    }

    pub fn memory(address: Value, ty: Type) -> Self {
        Place { kind: PlaceKind::Memory(address), ty }
    }
}

fn low_bits(count: u8) -> u64 {
    ((1u128 << count) - 1) as u64
}

impl Body<'_, '_, '_> {
    pub fn place(&mut self, expr: &Expr) -> Place {
        self.nested(|body| body.place_within_limit(expr))
            .unwrap_or_else(|| Place::value(self.undefined(expr.ty), expr.ty))
    }

    fn place_within_limit(&mut self, expr: &Expr) -> Place {
        let (ty, loc) = (expr.ty, expr.loc);
        match expr.kind {
            ExprKind::Variable(id) => self.variable(id, loc),
            ExprKind::This => Place::memory(self.b.func.param(0), ty),
            ExprKind::Field(base, index) => {
                let Type::Record(record) = base.ty else { unreachable!("only a struct has fields") };
                let (field, base) = (&self.unit.program.records[record].fields[index as usize], self.place(base));
                self.b.loc = loc;
                self.field(base, field)
            }
            ExprKind::Index([base, index]) => {
                let (base, index) = (self.place(base), self.value(index));
                self.b.loc = loc;
                self.part(base, index, ty)
            }
            ExprKind::Swizzle(base, lanes) => {
                let base = self.place(base);
                self.b.loc = loc;
                self.lanes(base, lanes.as_slice().iter().map(|&lane| lane.into()).collect(), ty)
            }
            ExprKind::Element([resource, index]) => self.resource_element(resource, index, expr),
            ExprKind::Subresource([texture, level, index]) => {
                let [texture, level, index] = [texture, level, index].map(|operand| self.value(operand));
                self.b.loc = loc;
                Place { kind: PlaceKind::Subresource([texture, index, level]), ty }
            }
            ExprKind::Contents(pointer) if let Some(pointee) = self.unit.program.pointee(pointer.ty) => {
                self.pointee(pointer, pointee)
            }
            ExprKind::Contents(buffer) => {
                let handle = self.value(buffer);
                Place::memory(self.base_pointer(handle), ty)
            }
            ExprKind::Assign(_) | ExprKind::Update { gives_old_value: false, .. } => self.assignment(expr).0,
            ExprKind::Comma([first, last]) => {
                self.effects(first);
                self.place(last)
            }
            ExprKind::Convert(operand) if operand.ty.scalar().is_some_and(|scalar| Some(scalar) == ty.scalar()) => {
                let base = self.place(operand);
                let lanes =
                    operand.ty.shape().zip(ty.shape()).map(|(from, to)| super::conversion::source_lanes(from, to));
                self.lanes(base, lanes.into_iter().flatten().collect(), ty)
            }
            ExprKind::Convert(operand)
                if matches!(operand.ty, Type::Array(_) | Type::Record(_))
                    && self.unit.program.contents(ty).objects == 0 =>
            {
                let whole = self.place(operand);
                let whole =
                    if ty.shape().is_some_and(|shape| shape.count() == 1) { self.first_member(whole) } else { whole };
                Place { kind: PlaceKind::Prefix(Box::new(whole)), ty }
            }
            _ => Place::value(self.value(expr), ty),
        }
    }

    #[inline]
    pub fn variable(&mut self, id: VariableId, loc: Loc) -> Place {
        let variable = &self.unit.program.variables[id];
        self.b.loc = loc;
        match self.unit.bindings[id] {
            Binding::Value(value) => return Place::value(value, variable.ty.ty),
            Binding::Address(address) => return Place::memory(address, variable.ty.ty),
            Binding::Uniform(home) if !variable.is_written => return self.uniform(home, variable.ty.ty, loc),
            Binding::Uniform(home) => self.copy_uniform(id, home),
            Binding::Initializer => {
                if self.unit.is_in_export && !variable.ty.has(Modifiers::CONST) {
                    self.unit.initializers.loose_in_exports.insert(id);
                }
                let value = variable.initializer.map(|initializer| self.initial_value(variable.ty, initializer));
                return Place::value(value.unwrap_or_else(|| self.undefined(variable.ty.ty)), variable.ty.ty);
            }
            Binding::None => self.unit.bind_global(self.b.cx, id),
        }
        self.variable(id, loc)
    }

    fn resource_element(&mut self, resource: &Expr, index: &Expr, element: &Expr) -> Place {
        let (handle, index) = (self.value(resource), self.value(index));
        self.b.loc = element.loc;
        let kind = match self.unit.program.as_object(resource.ty).and_then(|object| object.resource()) {
            Some((ir::ResourceKind::StructuredBuffer, _)) => PlaceKind::Memory(self.resource_pointer(handle, index)),
            Some((kind, _)) if kind.is_multisampled() => PlaceKind::Subresource([handle, index, self.b.cx.u32(0)]),
            None => {
                let pointer = self.b.cx.types.pointer(AddressSpace::Record);
                PlaceKind::Memory(self.b.intrinsic(Intrinsic::NodeRecord, pointer, &[handle, index]))
            }
            _ => PlaceKind::Texel(self.resource_pointer(handle, index)),
        };
        Place { kind, ty: element.ty }
    }

    pub fn resource_pointer(&mut self, handle: Value, index: Value) -> Value {
        let pointer = self.b.cx.types.pointer(AddressSpace::Resource);
        self.b.intrinsic(Intrinsic::ResourcePointer, pointer, &[handle, index])
    }

    pub(super) fn field(&mut self, whole: Place, field: &Field) -> Place {
        let Some(bits) = field.bits else { return self.constant_part(whole, field.slot, field.ty.ty) };
        let word = self.constant_part(whole, field.slot, Type::of(bits.word));
        Place { kind: PlaceKind::Bits(Box::new(word), bits), ty: field.ty.ty }
    }

    /// What a cast to a scalar takes from a struct or an array. Of bit-fields it takes the whole word.
    pub(super) fn first_member(&mut self, whole: Place) -> Place {
        let program = self.unit.program;
        let first = match whole.ty {
            Type::Array(array) => Some((0, program.array(array).element)),
            Type::Record(record) => {
                let slots = program.records[record].fields.iter().filter_map(Field::slot_type);
                (0..).zip(slots.map(|slot| slot.ty)).find(|&(_, ty)| program.contents(ty).total() > 0)
            }
            _ => None,
        };
        let Some((index, ty)) = first else { return whole };
        let member = self.constant_part(whole, index, ty);
        self.first_member(member)
    }

    pub fn constant_part(&mut self, whole: Place, index: u32, ty: Type) -> Place {
        let index = self.b.cx.u32(index);
        self.part(whole, index, ty)
    }

    fn part(&mut self, whole: Place, index: Value, ty: Type) -> Place {
        let kind = match whole.kind {
            // In the IR, a vector of one is its scalar.
            _ if whole.ty.shape() == Some(Shape::Vector(1)) => whole.kind,
            PlaceKind::Value(value) => PlaceKind::Value(self.b.extract_dynamic(value, index)),
            PlaceKind::Memory(address) => {
                let container = self.ir_type(whole.ty);
                PlaceKind::Memory(self.b.element(container, address, index))
            }
            _ => PlaceKind::Part(Box::new(whole), index),
        };
        Place { kind, ty }
    }

    fn lane(&mut self, whole: Place, lane: u16) -> Place {
        match whole.ty {
            Type::Numeric(scalar, Shape::Matrix(_, columns)) => {
                let row =
                    self.constant_part(whole, (lane / u16::from(columns)).into(), Type::vector(scalar, columns.into()));
                self.lane(row, lane % u16::from(columns))
            }
            Type::Numeric(scalar, Shape::Vector(_)) => self.constant_part(whole, lane.into(), Type::of(scalar)),
            _ => whole,
        }
    }

    fn lanes(&mut self, whole: Place, lanes: SmallVec<[u16; 4]>, ty: Type) -> Place {
        match (whole.kind, lanes.as_slice()) {
            (PlaceKind::Lanes(inner, earlier), _) => {
                self.lanes(*inner, lanes.iter().map(|&lane| earlier[usize::from(lane)]).collect(), ty)
            }
            (kind, &[lane]) if !ty.is_matrix() => Place { ty, ..self.lane(Place { kind, ..whole }, lane) },
            (kind, _) => Place { kind: PlaceKind::Lanes(Box::new(Place { kind, ..whole }), lanes), ty },
        }
    }

    pub fn read(&mut self, place: &Place) -> Value {
        if let PlaceKind::Value(value) = place.kind {
            return value;
        }
        let ty = self.ir_type(place.ty);
        match &place.kind {
            PlaceKind::Value(value) => *value,
            PlaceKind::Memory(address) | PlaceKind::Texel(address) => self.b.load(ty, *address),
            PlaceKind::Subresource([handle, coordinates, level]) => {
                let no_offset = self.b.cx.undef(ir::Type::I32);
                self.b.intrinsic(Intrinsic::LoadTexel, ty, &[*handle, *coordinates, *level, no_offset])
            }
            PlaceKind::Part(whole, index) => {
                let whole = self.read(whole);
                self.b.extract_dynamic(whole, *index)
            }
            PlaceKind::Lanes(whole, lanes) => {
                let whole = Place::value(self.read(whole), whole.ty);
                let lane_value = |&lane| {
                    let lane = self.lane(whole.clone(), lane);
                    self.read(&lane)
                };
                let scalars: SmallVec<[Value; 16]> = lanes.iter().map(lane_value).collect();
                self.compose(ty, &scalars)
            }
            PlaceKind::Bits(word, bits) => self.read_bits(word, *bits, place.ty),
            PlaceKind::Prefix(whole) => {
                let value = self.read(whole);
                self.convert(value, whole.ty, place.ty)
            }
        }
    }

    pub fn write(&mut self, place: &Place, value: Value) {
        match &place.kind {
            // Only a copy of a constant object is passed as `inout` without storage.
            PlaceKind::Value(_) => {}
            PlaceKind::Memory(address) | PlaceKind::Texel(address) => drop(self.b.store(*address, value)),
            PlaceKind::Subresource([handle, coordinates, sample]) => {
                self.b.intrinsic(Intrinsic::StoreSample, ir::Type::VOID, &[*handle, *coordinates, *sample, value]);
            }
            PlaceKind::Part(whole, index) => {
                let old = self.read(whole);
                let new = self.b.emit(ir::Op::Insert, self.b.type_of(old), &[old, value, *index]);
                self.write(whole, new);
            }
            PlaceKind::Lanes(whole, lanes) => self.write_lanes(whole, lanes, value),
            PlaceKind::Prefix(whole) => {
                let old = self.read(whole);
                let new = self.overwrite((old, whole.ty), (value, place.ty));
                self.write(whole, new);
            }
            PlaceKind::Bits(word, bits) => {
                let old = self.read(word);
                let new = self.insert_bits(old, *bits, value);
                self.write(word, new);
            }
        }
    }

    /// Memory is written lane by lane, since another thread may own the others.
    fn write_lanes(&mut self, whole: &Place, lanes: &[u16], value: Value) {
        let (new, count) = (self.scalars(value), whole.ty.shape().map_or(1, Shape::count) as usize);
        if matches!(whole.kind, PlaceKind::Memory(_)) && lanes.len() < count {
            for (&lane, scalar) in lanes.iter().zip(new) {
                let lane = self.lane(whole.clone(), lane);
                self.write(&lane, scalar);
            }
            return;
        }
        let old = if lanes.len() < count { self.read(whole) } else { self.undefined(whole.ty) };
        let mut scalars = self.scalars(old);
        for (&lane, scalar) in lanes.iter().zip(new) {
            scalars[usize::from(lane)] = scalar;
        }
        let merged = self.compose(self.b.type_of(old), &scalars);
        self.write(whole, merged);
    }

    fn read_bits(&mut self, storage: &Place, bits: BitRange, result: Type) -> Value {
        let word = self.read(storage);
        let ty = self.b.type_of(word);
        let (width, start, total) = (u64::from(bits.width), u64::from(bits.start), u64::from(self.b.cx.types.bits(ty)));
        let steps = match bits.is_signed {
            true => [(BinaryOp::Shl, total - width - start), (BinaryOp::AShr, total - width)],
            false => [(BinaryOp::LShr, start), (BinaryOp::And, low_bits(bits.width))],
        };
        let field = steps.into_iter().fold(word, |value, (op, operand)| self.b.with_int(op, value, operand));
        self.convert(field, storage.ty, result)
    }

    pub(super) fn insert_bits(&mut self, word: Value, bits: BitRange, value: Value) -> Value {
        let mask = low_bits(bits.width);
        let field = self.b.cast(CastOp::ZExt, value, self.b.type_of(word));
        let field = self.b.with_int(BinaryOp::And, field, mask);
        let field = self.b.with_int(BinaryOp::Shl, field, bits.start.into());
        let others = self.b.with_int(BinaryOp::And, word, !mask.rotate_left(bits.start.into()));
        self.b.binary(BinaryOp::Or, others, field)
    }

    /// The place's own address, or else that of a copy.
    pub fn address_of(&mut self, place: &Place) -> Value {
        match place.kind {
            PlaceKind::Memory(address) => address,
            _ => {
                let value = self.read(place);
                self.temporary(value)
            }
        }
    }

    pub fn temporary(&mut self, value: Value) -> Value {
        let address = self.b.alloca(self.b.type_of(value));
        self.b.store(address, value);
        address
    }
}

//! Turns loads, stores and atomics through a pointer into a resource into resource operations, applying the layout.

use hlslc_ir::layout::{Rules, scalar_size};
use hlslc_ir::{
    Args, AtomicOp, Builder, CastOp, Component, Context, Function, Intrinsic, Op, ResourceKind, Step, Type, TypeData,
    Value,
};
use hlslc_source::{Diagnostic, Diagnostics};

use super::unused::remove_leftovers;
use crate::build::Build;
use crate::ops::{Declarations, ResourceOp, row_lanes};

const ROW: u32 = 16;

pub fn lower_resource_access(
    cx: &mut Context,
    func: &mut Function,
    declarations: &mut Declarations,
    diagnostics: &mut Diagnostics,
) {
    let mut pass = Accesses { declarations, diagnostics, status: None };
    Builder::rewrite(cx, func, |b, value| pass.visit(b, value));
    remove_leftovers(cx, func, |func, value| {
        matches!(func[value].op, Op::Element(_) | Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer))
    });
}

/// A part of a resource.
#[derive(Clone, Copy)]
struct Place {
    handle: Value,
    kind: ResourceKind,
    /// An element, a texel's coordinates, a raw buffer's byte, or a constant buffer's row.
    index: Value,
    /// Bytes from there, in a variable and a constant part.
    variable_offset: Value,
    offset: u32,
    ty: Type,
    component: Component,
    row_major: bool,
    /// The bytes between a vector's lanes, if it is a row of a matrix that is stored by columns.
    lane_stride: Option<u32>,
}

impl Place {
    fn is_constant_buffer(&self) -> bool {
        self.kind.holds_constants()
    }

    fn is_texel(&self) -> bool {
        self.kind.dimensions() > 0
    }

    fn rules(&self) -> Rules {
        if self.is_constant_buffer() { Rules::CBuffer } else { Rules::Scalar }
    }

    /// The bytes between the parts of `container`, which is no struct, and then between those parts' lanes.
    fn strides(&self, cx: &Context, container: Type) -> (u32, Option<u32>) {
        let stride = self.rules().layout(cx, container, self.row_major).stride;
        match cx.types[container] {
            TypeData::Vector(..) => (self.lane_stride.unwrap_or(stride), None),
            TypeData::Matrix { .. } if !self.row_major => (scalar_size(cx, container), Some(stride)),
            _ => (stride, None),
        }
    }

    /// `None` where a constant buffer would need a variable offset inside a row.
    fn step(mut self, b: &mut Builder, Step { container, index }: Step) -> Option<Place> {
        let known = b.cx.as_u32(index);
        if let Some(record) = b.cx.types.as_struct(container) {
            let position = known? as usize;
            let field = &record.fields[position];
            self.offset = self.offset.wrapping_add(self.rules().field_offset(b.cx, container, position)?);
            return Some(Place { ty: field.ty, component: field.component, row_major: field.row_major, ..self });
        }
        let (stride, lane_stride) = self.strides(b.cx, container);
        match known {
            Some(index) => self.offset = self.offset.wrapping_add(index.wrapping_mul(stride)),
            None if !self.is_constant_buffer() => {
                self.variable_offset = b.scale_and_add(index, stride, self.variable_offset);
            }
            None if stride % ROW == 0 => self.index = b.scale_and_add(index, stride / ROW, self.index),
            None => return None,
        }
        Some(Place { ty: b.cx.types.part(container, 0), lane_stride, ..self })
    }

    fn part(self, b: &mut Builder, container: Type, index: u32) -> Place {
        let index = b.u32(index);
        self.step(b, Step { container, index }).unwrap_or(self)
    }

    /// The index and the offset operands of a resource operation.
    fn operands(&self, b: &mut Builder) -> [Value; 2] {
        let constant = b.u32(self.offset);
        let offset = b.scale_and_add(constant, 1, self.variable_offset);
        match self.kind {
            ResourceKind::StructuredBuffer => [self.index, offset],
            ResourceKind::RawBuffer => [b.scale_and_add(offset, 1, self.index), b.cx.undef(Type::I32)],
            _ => [self.index, b.cx.undef(Type::I32)],
        }
    }

    /// Whether one operation moves the whole of a value of type `ty`.
    fn is_contiguous(&self, cx: &Context, ty: Type) -> bool {
        match cx.types[ty] {
            TypeData::Vector(..) => {
                !self.is_constant_buffer() && self.lane_stride.is_none_or(|stride| stride == scalar_size(cx, ty))
            }
            TypeData::Matrix { .. } => !self.is_constant_buffer(),
            _ => !cx.types.is_aggregate(ty),
        }
    }
}

struct Accesses<'a> {
    declarations: &'a mut Declarations,
    diagnostics: &'a mut Diagnostics,
    /// Of the last load from a raw or structured buffer.
    status: Option<Value>,
}

impl Accesses<'_> {
    fn visit(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let (op, ty) = (b.func[value].op, b.func[value].ty);
        let operand = match op {
            Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange => b.func[value].args[0],
            Op::Intrinsic(Intrinsic::LoadWithStatus | Intrinsic::BufferStride) => b.func[value].args[0],
            _ => return None,
        };
        if op == Op::Intrinsic(Intrinsic::BufferStride) {
            let element = &b.cx.types.as_handle(b.type_of(operand))?.element;
            return Some(b.u32(Rules::Scalar.field_layout(b.cx, element).size));
        }
        let (place, rest) = locate(b, operand)?;
        if let Some((index, count)) = lane_out_of_bounds(b, operand) {
            self.diagnostics
                .error(b.loc, format!("index {} is out of bounds: there are {count} components", index as i32));
        }
        let args = b.func[value].args.clone();
        let is_writable = b.cx.types.as_handle(b.type_of(place.handle))?.is_writable();
        Some(match op {
            Op::Load if rest.is_empty() => self.load(b, place, ty),
            Op::Load => {
                let whole = self.load(b, place, rest[0].container);
                rest.iter().fold(whole, |whole, step| b.extract_dynamic(whole, step.index))
            }
            Op::Intrinsic(_) => {
                self.status = Some(b.u32(0));
                let data = self.load(b, place, b.cx.types.part(ty, 0));
                let status = self.status.take()?;
                b.construct(ty, &[data, status])
            }
            Op::Store if is_writable => {
                self.store_part(b, place, &rest, args[1]);
                args[1]
            }
            Op::Store => {
                self.diagnostics.error(b.loc, "cannot write to a read-only resource");
                args[1]
            }
            _ => self.atomic(b, op, place, &args[1..], is_writable).unwrap_or(args[1]),
        })
    }

    fn load(&mut self, b: &mut Builder, place: Place, ty: Type) -> Value {
        if place.is_texel() {
            return self.load_texel(b, place, ty);
        }
        if !place.is_contiguous(b.cx, ty) {
            let mut parts = Args::new();
            for index in 0..b.cx.types.part_count(ty).unwrap_or(0) {
                let part = place.part(b, ty, index);
                parts.push(self.load(b, part, part.ty));
            }
            return b.construct(ty, &parts);
        }
        if place.is_constant_buffer() {
            return self.load_constant(b, place, ty);
        }
        let (scalar, order) = (b.cx.types.scalar(ty), storage_order(b.cx, ty, place.row_major));
        let stored = b.cx.types.vector(stored_scalar(b.cx, scalar), order.len() as u32);
        let result = b.cx.types.tuple(&[stored, if self.status.is_some() { Type::I32 } else { Type::BOOL }]);
        let [index, offset] = place.operands(b);
        let loaded = self.declarations.call_resource(b, ResourceOp::LoadRaw, result, &[place.handle, index, offset]);
        let data = b.part(loaded, 0);
        self.status = self.status.map(|_| b.part(loaded, 1));
        let data = b.resize(data, scalar);
        if !matches!(b.cx.types[ty], TypeData::Matrix { .. }) {
            return data;
        }
        let lanes = b.scalars(data);
        b.assemble(ty, &mut order.iter().map(|&position| lanes[position]))
    }

    fn load_constant(&mut self, b: &mut Builder, place: Place, ty: Type) -> Value {
        let scalar = if ty == Type::BOOL { Type::I32 } else { ty };
        let lanes = row_lanes(b.cx, scalar);
        let op = match lanes {
            2 => ResourceOp::LoadRow2,
            8 => ResourceOp::LoadRow8,
            _ => ResourceOp::LoadRow4,
        };
        let (result, rows) = (b.cx.types.tuple(&[scalar; 8][..lanes as usize]), b.u32(place.offset / ROW));
        let index = b.scale_and_add(rows, 1, place.index);
        let row = self.declarations.call_resource(b, op, result, &[place.handle, index]);
        let lane = b.part(row, place.offset % ROW / (ROW / lanes));
        b.resize(lane, ty)
    }

    fn load_texel(&mut self, b: &mut Builder, place: Place, ty: Type) -> Value {
        let texel = if place.kind == ResourceKind::TypedBuffer {
            let result = b.cx.types.tuple(&[place.ty, Type::BOOL]);
            let loaded =
                self.declarations.call_resource(b, ResourceOp::LoadTyped, result, &[place.handle, place.index]);
            b.part(loaded, 0)
        } else {
            let none = b.cx.undef(Type::I32);
            b.intrinsic(Intrinsic::LoadTexel, place.ty, &[place.handle, place.index, none, none])
        };
        // LLVM addresses a vector's first lane by the vector's own address.
        if b.cx.types.lanes(ty) < b.cx.types.lanes(place.ty) { b.part(texel, 0) } else { texel }
    }

    /// A texel is written whole, so writing a part of it reads the others.
    fn store_part(&mut self, b: &mut Builder, place: Place, rest: &[Step], mut value: Value) {
        if !place.is_texel() {
            return self.store(b, place, value);
        }
        if b.cx.types.lanes(b.type_of(value)) < b.cx.types.lanes(place.ty) {
            let (old, lane) = (self.load_texel(b, place, place.ty), rest.first().map_or(b.u32(0), |step| step.index));
            value = b.emit(Op::Insert, place.ty, &[old, value, lane]);
        }
        let op =
            if place.kind == ResourceKind::TypedBuffer { ResourceOp::StoreTyped } else { ResourceOp::StoreTexture };
        self.declarations.call_resource(b, op, Type::VOID, &[place.handle, place.index, value]);
    }

    fn store(&mut self, b: &mut Builder, place: Place, mut value: Value) {
        let ty = b.type_of(value);
        if !place.is_contiguous(b.cx, ty) {
            for index in 0..b.cx.types.part_count(ty).unwrap_or(0) {
                let (place, part) = (place.part(b, ty, index), b.part(value, index));
                self.store(b, place, part);
            }
            return;
        }
        if let TypeData::Matrix { .. } = b.cx.types[ty] {
            let scalars = b.scalars(value);
            let mut lanes = scalars.clone();
            storage_order(b.cx, ty, place.row_major).into_iter().zip(scalars).for_each(|(at, lane)| lanes[at] = lane);
            value = b.vector(&lanes);
        }
        let stored = match stored_scalar(b.cx, b.cx.types.scalar(ty)) {
            scalar if place.component == Component::Signed => b.cast(CastOp::SExt, value, scalar),
            scalar => b.resize(value, scalar),
        };
        let [index, offset] = place.operands(b);
        self.declarations.call_resource(b, ResourceOp::StoreRaw, Type::VOID, &[place.handle, index, offset, stored]);
    }

    fn atomic(&mut self, b: &mut Builder, op: Op, place: Place, values: &[Value], is_writable: bool) -> Option<Value> {
        let name = if op == Op::CompareExchange { "cmpxchg" } else { "atomicrmw" };
        let (given, needed) = (b.cx.types.lanes(b.type_of(place.index)), place.kind.coordinates());
        let problem = if !is_writable {
            let message = format!("DXIL {name} not implemented for this resource type, which is read-only");
            Some(Diagnostic::error(b.loc, message).help("an atomic operation needs a UAV or `groupshared` memory"))
        } else if given < needed {
            let message = format!("DXIL {name} not implemented for texture resources through a flat index");
            Some(Diagnostic::error(b.loc, message).help(format!("give a vector of {needed} coordinates")))
        } else if place.is_texel() && b.cx.types.lanes(place.ty) > 1 {
            Some(Diagnostic::error(b.loc, "an atomic operation on a typed resource needs a scalar element type"))
        } else {
            None
        };
        if let Some(problem) = problem {
            self.diagnostics.report(problem);
            return None;
        }
        let ([index, offset], ty) = (place.operands(b), b.type_of(values[0]));
        let (op, args) = match op {
            Op::Atomic(op) => (ResourceOp::Atomic, [place.handle, b.u32(atomic_code(op)), index, offset, values[0]]),
            _ => (ResourceOp::CompareExchange, [place.handle, index, offset, values[0], values[1]]),
        };
        Some(self.declarations.call_resource(b, op, ty, &args))
    }
}

/// The place that `pointer` leads to, as far as offsets can say, and the steps that remain.
fn locate(b: &mut Builder, pointer: Value) -> Option<(Place, Vec<Step>)> {
    let (handle, handle_type) = b.func.pointee_resource(b.cx, pointer)?;
    let (kind, element) = (handle_type.kind, &handle_type.element);
    let (ty, component, row_major) = (element.ty, element.component, element.row_major);
    let (address, zero) = (b.func.address(pointer), b.u32(0));
    let index = b.func[address.root].args.get(1).map_or(zero, |&index| b.func.resolve(index));
    let mut place =
        Place { handle, kind, index, variable_offset: zero, offset: 0, ty, component, row_major, lane_stride: None };
    if place.is_constant_buffer() {
        // LLVM's index into a constant buffer counts bytes.
        (place.index, place.offset) = (zero, b.cx.as_u32(index)?);
    }
    for (taken, &step) in address.path.iter().enumerate() {
        match (!place.is_texel()).then(|| place.step(b, step)).flatten() {
            Some(next) => place = next,
            None => return Some((place, address.path[taken..].to_vec())),
        }
    }
    Some((place, Vec::new()))
}

/// The index and the lane count, if `pointer` ends in a lane that its vector lacks.
fn lane_out_of_bounds(b: &Builder, pointer: Value) -> Option<(u32, u32)> {
    let Op::Element(container) = b.func[pointer].op else { return None };
    let (index, lanes) = (b.cx.as_u32(b.func[pointer].args[1])?, b.cx.types.lanes(container));
    (lanes > 1 && index >= lanes).then_some((index, lanes))
}

/// Where each scalar of `ty` lies in memory, counted in scalars.
fn storage_order(cx: &Context, ty: Type, row_major: bool) -> Vec<usize> {
    let (rows, columns) = match cx.types[ty] {
        TypeData::Matrix { row, rows } => (rows as usize, cx.types.lanes(row) as usize),
        _ => (1, cx.types.lanes(ty) as usize),
    };
    (0..rows * columns).map(|i| if row_major { i } else { i % columns * rows + i / columns }).collect()
}

/// What stands for a scalar in a raw or structured buffer.
fn stored_scalar(cx: &Context, scalar: Type) -> Type {
    match scalar {
        Type::BOOL => Type::I32,
        Type::I16 if !cx.target.native_16bit => Type::I32,
        Type::F16 if !cx.target.native_16bit => Type::F32,
        _ => scalar,
    }
}

fn atomic_code(op: AtomicOp) -> u32 {
    match op {
        AtomicOp::Add => 0,
        AtomicOp::And => 1,
        AtomicOp::Or => 2,
        AtomicOp::Xor => 3,
        AtomicOp::SMin => 4,
        AtomicOp::SMax => 5,
        AtomicOp::UMin => 6,
        AtomicOp::UMax => 7,
        AtomicOp::Exchange => 8,
    }
}

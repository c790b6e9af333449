//! Loads, stores and sizes of resources.

use hlslc_ir::layout::Rules;
use hlslc_ir::{self as ir, BinaryOp, CastOp, Intrinsic, Predicate, ResourceKind, TypeData, Value};
use hlslc_sema::tree::ExprKind;
use hlslc_sema::types::Type;

use super::Call;
use crate::body::Body;

/// A scalar or vector within a value in a raw buffer.
struct Piece {
    ty: ir::Type,
    offset: u32,
}

impl Body<'_, '_, '_> {
    fn resource_kind(&self, call: &Call) -> ResourceKind {
        self.b.cx.types.as_handle(self.b.type_of(call.object)).map_or(ResourceKind::RawBuffer, |handle| handle.kind)
    }

    /// The mip level is the last coordinate.
    pub(super) fn load_from_mip(&mut self, call: &Call) -> Value {
        let lanes = self.b.parts(call.inputs[0]);
        let coordinates = self.b.vector(&lanes[..lanes.len() - 1]);
        self.with_status(
            Intrinsic::LoadTexel,
            call.result,
            &[call.object, coordinates, lanes[lanes.len() - 1], call.inputs[1]],
            call,
        )
    }

    pub(super) fn append_or_consume(&mut self, call: &Call) -> Value {
        let step = self.b.cx.u32(if call.inputs.is_empty() { u32::MAX } else { 1 });
        let index = self.b.intrinsic(Intrinsic::UpdateCounter, ir::Type::I32, &[call.object, step]);
        let (address, result) = (self.resource_pointer(call.object, index), self.ir_type(call.result));
        match call.inputs.first() {
            Some(&value) => self.b.store(address, value),
            None => self.b.load(result, address),
        }
    }

    pub(super) fn dimensions(&mut self, call: &Call) -> Value {
        let (kind, handle, has_level) =
            (self.resource_kind(call), call.object, !matches!(call.written.args[0].kind, ExprKind::Absent));
        let level = if has_level { call.inputs[0] } else { self.b.cx.u32(0) };
        let ty = self.b.cx.types.vector(ir::Type::I32, (kind.coordinates() - u32::from(kind.is_cube())).max(1));
        let size = self.b.intrinsic(Intrinsic::ResourceSize, ty, &[handle, level]);
        let mut values = self.b.parts(size);
        if has_level {
            values.push(self.b.intrinsic(Intrinsic::MipCount, ir::Type::I32, &[handle, level]));
        } else if kind.is_multisampled() {
            values.push(self.b.intrinsic(Intrinsic::SampleCount, ir::Type::I32, &[handle]));
        } else if kind == ResourceKind::StructuredBuffer {
            values.push(self.b.intrinsic(Intrinsic::BufferStride, ir::Type::I32, &[handle]));
        }
        for (target, value) in call.written.args[1..].iter().zip(values) {
            self.output(target, value, Type::UINT);
        }
        size
    }

    pub(super) fn load_buffer(&mut self, call: &Call) -> Value {
        let (ty, mut status) = (self.ir_type(call.result), call.arg("status").map(|_| call.inputs[1]));
        // DXC's `Load` takes a bare matrix row by row, whatever its order, and applications lay out their data to suit.
        let goes_by_rows = call.result.is_matrix() && !self.b.cx.target.is_spirv();
        let value = if self.resource_kind(call) == ResourceKind::StructuredBuffer {
            let address = self.resource_pointer(call.object, call.inputs[0]);
            let value = self.load_reporting(ty, address, &mut status);
            match self.stored_transposed(ty, self.unit.options.row_major).filter(|_| goes_by_rows) {
                Some(stored) => {
                    let columns = self.transpose_scalars(value, stored);
                    let scalars = self.scalars(columns);
                    self.compose(ty, &scalars)
                }
                None => value,
            }
        } else {
            let (row_major, mut pieces) = (goes_by_rows || self.raw_order(self.unit.options.row_major), Vec::new());
            self.pieces(ty, row_major, 0, &mut pieces);
            let load = |piece: &Piece| {
                let (address, stored) = self.piece_address(call, piece);
                let value = self.load_reporting(stored, address, &mut status);
                let zero = self.b.cx.zero(stored);
                if stored == piece.ty { value } else { self.b.compare(Predicate::Ne, value, zero) }
            };
            let values: Vec<Value> = pieces.iter().map(load).collect();
            self.join_pieces(ty, row_major, &mut values.into_iter())
        };
        if let Some((target, status)) = call.arg("status").zip(status) {
            self.output(target, status, Type::UINT);
        }
        value
    }

    /// Loads a value. If a status is wanted, it is that of the last scalar or vector.
    fn load_reporting(&mut self, ty: ir::Type, address: Value, status: &mut Option<Value>) -> Value {
        match self.b.cx.types[ty] {
            _ if status.is_none() => self.b.load(ty, address),
            TypeData::Array(..) | TypeData::Struct(_) | TypeData::Matrix { .. } => {
                let count = self.b.cx.types.part_count(ty).unwrap_or(0);
                let part = |index| {
                    let address = self.element(ty, address, index);
                    self.load_reporting(self.b.cx.types.part(ty, index), address, status)
                };
                let parts: ir::Args = (0..count).map(part).collect();
                self.b.construct(ty, &parts)
            }
            _ => {
                let pair = self.b.cx.types.tuple(&[ty, ir::Type::I32]);
                let pair = self.b.intrinsic(Intrinsic::LoadWithStatus, pair, &[address]);
                *status = Some(self.b.extract(pair, 1));
                self.b.extract(pair, 0)
            }
        }
    }

    pub(super) fn store_buffer(&mut self, call: &Call) -> Value {
        let (value, mut pieces, mut values) = (call.inputs[1], Vec::new(), Vec::new());
        let row_major = self.raw_order(self.unit.options.row_major);
        self.pieces(self.b.type_of(value), row_major, 0, &mut pieces);
        self.split_into_pieces(value, row_major, &mut values);
        for (piece, value) in pieces.iter().zip(values) {
            let (address, stored) = self.piece_address(call, piece);
            let value = self.b.cast(CastOp::ZExt, value, self.b.cx.types.scalar(stored));
            self.b.store(address, value);
        }
        value
    }

    /// With the type that is stored there: a bool is an `i32`.
    fn piece_address(&mut self, call: &Call, piece: &Piece) -> (Value, ir::Type) {
        let offset = self.b.with_int(BinaryOp::Add, call.inputs[0], piece.offset.into());
        let is_bool = self.b.cx.types.bits(piece.ty) == 1;
        let stored = if is_bool { self.b.cx.types.with_scalar(piece.ty, ir::Type::I32) } else { piece.ty };
        (self.resource_pointer(call.object, offset), stored)
    }

    /// The type that a value is stored as, if that is another: a column-major matrix is stored transposed.
    fn stored_transposed(&mut self, ty: ir::Type, row_major: bool) -> Option<ir::Type> {
        let types = &mut self.b.cx.types;
        let TypeData::Matrix { row, rows } = types[ty] else { return None };
        (!row_major && !self.unit.options.row_major_raw_buffers)
            .then(|| types.matrix(types.scalar(row), types.lanes(row), rows))
    }

    fn part_order(&self, ty: ir::Type, index: u32, row_major: bool) -> bool {
        self.b
            .cx
            .types
            .as_struct(ty)
            .map_or(row_major, |record| self.raw_order(record.fields[index as usize].row_major))
    }

    /// For SPIR-V, DXC disregards a matrix's own order in a raw buffer.
    fn raw_order(&self, row_major: bool) -> bool {
        row_major && !self.b.cx.target.is_spirv()
    }

    /// How many parts a type has, unless it is a piece itself.
    fn piece_count(&mut self, ty: ir::Type) -> Option<u32> {
        self.b.cx.types.part_count(ty).filter(|_| self.b.cx.types.lanes(ty) == 1 && self.may_take_parts(ty))
    }

    fn pieces(&mut self, ty: ir::Type, row_major: bool, offset: u32, pieces: &mut Vec<Piece>) {
        if let Some(stored) = self.stored_transposed(ty, row_major) {
            return self.pieces(stored, true, offset, pieces);
        }
        let Some(count) = self.piece_count(ty) else { return pieces.push(Piece { ty, offset }) };
        let (cx, struct_rules) = (&self.b.cx, self.unit.options.raw_struct_rules);
        // Arrays of numbers are always tight, though the struct around them may leave them more room.
        let rules =
            if cx.types.as_struct(cx.types.without_arrays(ty)).is_some() { struct_rules } else { Rules::Scalar };
        let stride = rules.layout(cx, ty, row_major).size / count.max(1);
        for index in 0..count {
            let within = rules.field_offset(self.b.cx, ty, index as usize).unwrap_or(index * stride);
            self.pieces(
                self.b.cx.types.part(ty, index),
                self.part_order(ty, index, row_major),
                offset.saturating_add(within),
                pieces,
            );
        }
    }

    fn join_pieces(&mut self, ty: ir::Type, row_major: bool, values: &mut impl Iterator<Item = Value>) -> Value {
        if let Some(stored) = self.stored_transposed(ty, row_major) {
            let columns = self.join_pieces(stored, true, values);
            return self.transpose_scalars(columns, ty);
        }
        let Some(count) = self.piece_count(ty) else { return values.next().unwrap_or_else(|| self.b.cx.undef(ty)) };
        let part =
            |index| self.join_pieces(self.b.cx.types.part(ty, index), self.part_order(ty, index, row_major), values);
        let parts: ir::Args = (0..count).map(part).collect();
        self.b.construct(ty, &parts)
    }

    fn split_into_pieces(&mut self, value: Value, row_major: bool, values: &mut Vec<Value>) {
        let ty = self.b.type_of(value);
        if let Some(stored) = self.stored_transposed(ty, row_major) {
            let columns = self.transpose_scalars(value, stored);
            return self.split_into_pieces(columns, true, values);
        }
        let Some(count) = self.piece_count(ty) else { return values.push(value) };
        for index in 0..count {
            let part = self.b.extract(value, index);
            self.split_into_pieces(part, self.part_order(ty, index, row_major), values);
        }
    }

    /// `vk::RawBufferLoad` and `vk::RawBufferStore`.
    pub(super) fn physical_access(&mut self, call: &Call) -> Value {
        const DEFAULT_ALIGNMENT: u32 = 4;
        let (alignment, result) =
            (call.input("alignment").unwrap_or_else(|| self.b.cx.u32(DEFAULT_ALIGNMENT)), self.ir_type(call.result));
        match call.input("value") {
            Some(value) => self.b.intrinsic(Intrinsic::PhysicalStore, result, &[call.inputs[0], alignment, value]),
            None => self.b.intrinsic(Intrinsic::PhysicalLoad, result, &[call.inputs[0], alignment]),
        }
    }
}

//! `mul`, `dot`, `transpose` and `determinant`. The IR has them for real float matrices; the rest goes by scalars.

use hlslc_ir::{self as ir, Intrinsic, TypeData, Value};
use hlslc_sema::tree::BinaryOp;
use hlslc_sema::types::{Shape, Type};
use smallvec::SmallVec;

use super::Call;
use crate::body::Body;

pub(super) fn transposed(ty: Type) -> Type {
    match ty {
        Type::Numeric(scalar, Shape::Matrix(rows, columns)) => Type::Numeric(scalar, Shape::Matrix(columns, rows)),
        other => other,
    }
}

impl Body<'_, '_, '_> {
    fn is_real_matrix(&self, value: Value) -> bool {
        let types = &self.b.cx.types;
        matches!(types[self.b.type_of(value)], TypeData::Matrix { row, rows: 2.. } if types.lanes(row) > 1 && types.is_float(row))
    }

    pub(super) fn multiply(&mut self, call: &Call) -> Value {
        let ([a, b], [left, right]) = ([call.inputs[0], call.inputs[1]], [call.arg_type(0), call.arg_type(1)]);
        let result = self.ir_type(call.result);
        let inner = match (left.shape(), right.shape()) {
            (Some(Shape::Scalar), _) | (_, Some(Shape::Scalar)) => {
                let (a, b) = (self.convert(a, left, call.result), self.convert(b, right, call.result));
                return self.binary(BinaryOp::Mul, call.result, a, b);
            }
            (Some(Shape::Matrix(_, columns)), _) => usize::from(columns),
            (Some(Shape::Vector(_)), Some(Shape::Vector(_))) => return self.dot(left, a, b),
            (shape, _) => shape.map_or(1, Shape::count) as usize,
        };
        let is_direct = |value, ty: Type| !ty.is_matrix() || self.is_real_matrix(value);
        if is_direct(a, left) && is_direct(b, right) {
            return self.b.intrinsic(Intrinsic::MatrixMultiply, result, &[a, b]);
        }
        let (rows, all_columns) = (self.scalars(a), self.scalars(b));
        let (width, mut products) = (all_columns.len() / inner, SmallVec::<[Value; 16]>::new());
        for row in rows.chunks(inner) {
            for column in 0..width {
                let column: ir::Args = all_columns[column..].iter().step_by(width).copied().collect();
                let (row, column) = (self.b.vector(row), self.b.vector(&column));
                products.push(self.dot(left, row, column));
            }
        }
        self.compose(result, &products)
    }

    /// `ty` tells the kind of scalar.
    fn dot(&mut self, ty: Type, a: Value, b: Value) -> Value {
        let (lanes, scalar) = (self.b.cx.types.lanes(self.b.type_of(a)), self.b.cx.types.scalar(self.b.type_of(a)));
        match lanes {
            1 => self.b.binary(self.by_kind(ty, [ir::BinaryOp::FMul, ir::BinaryOp::Mul, ir::BinaryOp::Mul]), a, b),
            _ => {
                self.b.intrinsic(self.by_kind(ty, [Intrinsic::FDot, Intrinsic::SDot, Intrinsic::UDot]), scalar, &[a, b])
            }
        }
    }

    pub(super) fn transpose(&mut self, matrix: Value, result: Type) -> Value {
        let ty = self.ir_type(result);
        if self.is_real_matrix(matrix) {
            return self.b.intrinsic(Intrinsic::Transpose, ty, &[matrix]);
        }
        self.transpose_scalars(matrix, ty)
    }

    pub(super) fn transpose_scalars(&mut self, matrix: Value, ty: ir::Type) -> Value {
        let (scalars, columns) = (self.scalars(matrix), self.b.cx.types.part_count(ty).unwrap_or(1) as usize);
        let moved: SmallVec<[Value; 16]> =
            (0..columns).flat_map(|column| scalars[column..].iter().step_by(columns).copied()).collect();
        self.compose(ty, &moved)
    }

    pub(super) fn determinant(&mut self, matrix: Value) -> Value {
        let scalar = self.b.cx.types.scalar(self.b.type_of(matrix));
        if self.is_real_matrix(matrix) {
            self.b.intrinsic(Intrinsic::Determinant, scalar, &[matrix])
        } else {
            self.scalars(matrix)[0]
        }
    }
}

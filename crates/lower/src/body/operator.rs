//! Operators on numbers.

use hlslc_ir::{self as ir, BinaryOp as Ir, Op, Predicate, Value};
use hlslc_sema::scalar::Kind;
use hlslc_sema::tree::{BinaryOp, UnaryOp};
use hlslc_sema::types::Type;

use super::Body;

/// For floats, signed integers and the rest.
fn operations(op: BinaryOp) -> [Op; 3] {
    use Predicate::*;
    let (binary, compare) =
        (|ops: [Ir; 3]| ops.map(Op::Binary), |predicates: [Predicate; 3]| predicates.map(Op::Compare));
    match op {
        BinaryOp::Add => binary([Ir::FAdd, Ir::Add, Ir::Add]),
        BinaryOp::Sub => binary([Ir::FSub, Ir::Sub, Ir::Sub]),
        BinaryOp::Mul => binary([Ir::FMul, Ir::Mul, Ir::Mul]),
        BinaryOp::Div => binary([Ir::FDiv, Ir::SDiv, Ir::UDiv]),
        BinaryOp::Rem => binary([Ir::FRem, Ir::SRem, Ir::URem]),
        BinaryOp::Shl => binary([Ir::Shl; 3]),
        BinaryOp::Shr => binary([Ir::AShr, Ir::AShr, Ir::LShr]),
        BinaryOp::BitAnd | BinaryOp::And => binary([Ir::And; 3]),
        BinaryOp::BitOr | BinaryOp::Or => binary([Ir::Or; 3]),
        BinaryOp::BitXor => binary([Ir::Xor; 3]),
        BinaryOp::Less => compare([Olt, Slt, Ult]),
        BinaryOp::Greater => compare([Ogt, Sgt, Ugt]),
        BinaryOp::LessEq => compare([Ole, Sle, Ule]),
        BinaryOp::GreaterEq => compare([Oge, Sge, Uge]),
        BinaryOp::Eq => compare([Oeq, Eq, Eq]),
        BinaryOp::Ne => compare([FUne, Ne, Ne]),
    }
}

impl Body<'_, '_, '_> {
    /// The one of three that suits floats, signed integers or the rest.
    pub fn by_kind<T: Copy>(&self, ty: Type, choices: [T; 3]) -> T {
        match self.unit.program.underlying(ty).scalar().map(|scalar| scalar.kind()) {
            Some(Kind::Float) => choices[0],
            Some(Kind::Signed) => choices[1],
            _ => choices[2],
        }
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.by_rows(self.b.type_of(value), &[value], |b, ty, operands| match op {
            UnaryOp::Plus => operands[0],
            UnaryOp::Not | UnaryOp::Complement => b.not(operands[0]),
            UnaryOp::Minus if b.cx.types.is_float(ty) => b.emit(Op::FNeg, ty, operands),
            UnaryOp::Minus => {
                let zero = b.cx.zero(ty);
                b.binary(Ir::Sub, zero, operands[0])
            }
        })
    }

    /// `ty` is the operands'.
    pub fn binary(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Value {
        let operation = self.by_kind(ty, operations(op));
        let result = if op.is_comparison() {
            self.ir_type(ty.with_scalar(hlslc_sema::scalar::Scalar::Bool))
        } else {
            self.b.type_of(a)
        };
        self.by_rows(result, &[a, b], |builder, ty, operands| {
            let (mut a, mut b) = (operands[0], operands[1]);
            if op.is_shift() {
                // HLSL takes the count modulo the width.
                let mask = builder.cx.int(ty, u64::from(builder.cx.types.bits(ty)) - 1);
                b = builder.binary(Ir::And, b, mask);
            } else if op.is_comparison() && op < BinaryOp::Eq && builder.cx.types.bits(builder.type_of(a)) == 1 {
                [a, b] = [a, b].map(|truth| builder.cast(ir::CastOp::ZExt, truth, ir::Type::I32));
            }
            builder.emit(operation, ty, &[a, b])
        })
    }
}

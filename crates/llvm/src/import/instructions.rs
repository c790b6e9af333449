//! Instructions that compute values.

use hlslc_ir::{Args, BinaryOp, CastOp, InstFlags, Op, Predicate, Type, TypeData, Value};

use super::body::{Body, Local};
use crate::integers::{mask, sign_extend};
use crate::parse::ast::{Inst, Opcode, OperandKind, Ty, TyData};
use crate::{Result, error, error_with_help, has_fast_math_flags};

/// The width in LLVM of the lanes of an operation's first operand, and of its result.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub operand: u32,
    pub result: u32,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn local(&mut self, inst: &'a Inst<'a>) -> Result<Local> {
        match &inst.opcode {
            Opcode::Call { callee, convergence_token } => self.call(inst, callee, convergence_token.as_deref()),
            Opcode::CompareExchange => self.compare_exchange(inst),
            _ => self.instruction(inst).map(Local::Value),
        }
    }

    pub(super) fn instruction(&mut self, inst: &'a Inst<'a>) -> Result<Value> {
        if let (Opcode::ExtractValue(path), OperandKind::Local(name)) =
            (&inst.opcode, inst.operands.first().map_or(&OperandKind::Undef, |first| &first.kind))
            && let (&[0], Some(&Local::Exchange { old, .. })) = (&path[..], self.locals.get(&**name))
        {
            return Ok(old);
        }
        let args = self.values(&inst.operands)?;
        let stated = self.shape(inst.ty)?.ty;
        match inst.opcode {
            Opcode::Binary(op) => self.lanewise_op(inst, Op::Binary(op), stated, &args),
            Opcode::FNeg => self.lanewise_op(inst, Op::FNeg, stated, &args),
            Opcode::Compare(predicate) if self.importer.module.cx.types.is_pointer(stated) => {
                Ok(self.builder().append(Op::Compare(predicate), Type::BOOL, &args))
            }
            Opcode::Compare(predicate) => {
                let ty = self.with_lanes(stated, Type::BOOL);
                self.lanewise_op(inst, Op::Compare(predicate), ty, &args)
            }
            Opcode::Known(truth) => {
                let ty = self.with_lanes(stated, Type::BOOL);
                Ok(self.importer.module.cx.int(ty, truth.into()))
            }
            Opcode::Cast(CastOp::Bitcast) if !self.importer.is_own => self.bitcast(inst, args[0]),
            Opcode::Cast(op) => self.lanewise_op(inst, Op::Cast(op), stated, &args),
            Opcode::Copy => Ok(self.defined(args[0])),
            Opcode::Select if stated == Type::BOOL => self.checked(Op::Select, self.type_of(args[1]), &args),
            Opcode::Select => self.lanewise_op(inst, Op::Select, self.type_of(args[1]), &args),
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::Shuffle => self.vector_instruction(inst, &args),
            Opcode::ExtractValue(ref path) => path.iter().try_fold(args[0], |whole, &index| self.extract(whole, index)),
            Opcode::InsertValue(ref path) => self.insert_value(args[0], args[1], path),
            Opcode::Alloca | Opcode::GetElementPtr | Opcode::Load | Opcode::Store | Opcode::Atomic(_) => {
                self.memory(inst, &args)
            }
            Opcode::Phi => error(inst.loc, "a phi must be at the start of a block that has predecessors"),
            _ => error_with_help(
                inst.loc,
                "this use of a pointer is not supported",
                "a shader's pointers are not numbers",
            ),
        }
    }

    /// `freeze`. Shader targets have no poison, so only a value known to be undefined needs a definite one.
    fn defined(&mut self, value: Value) -> Value {
        let (ty, cx) = (self.type_of(value), &mut self.importer.module.cx);
        if cx.is_undef(value) { cx.zero(ty) } else { value }
    }

    /// Like `with_scalar`, for long vectors too.
    fn with_lanes(&mut self, shape: Type, scalar: Type) -> Type {
        let types = &mut self.importer.module.cx.types;
        if let TypeData::Array(_, count) = types[shape] {
            types.array(scalar, count)
        } else {
            types.with_scalar(shape, scalar)
        }
    }

    pub(super) fn widths(&mut self, inst: &Inst) -> Result<Widths> {
        let operand = inst.operands.first().map_or(Ok(0), |first| self.shape(first.ty).map(|shape| shape.bits))?;
        Ok(Widths { operand, result: self.shape(inst.ty)?.bits })
    }

    /// Runs `each` on the whole, or on each lane of a vector that has become an array.
    pub(super) fn by_lanes(
        &mut self,
        ty: Type,
        args: &[Value],
        mut each: impl FnMut(&mut Self, Type, &[Value]) -> Result<Value>,
    ) -> Result<Value> {
        let TypeData::Array(lane, count) = self.importer.module.cx.types[ty] else { return each(self, ty, args) };
        let mut lanes = Args::new();
        for index in 0..count {
            let mut b = self.builder();
            let is_long =
                |b: &hlslc_ir::Builder, arg| matches!(b.cx.types[b.type_of(arg)], TypeData::Array(_, n) if n == count);
            let operands: Args =
                args.iter().map(|&arg| if is_long(&b, arg) { b.extract(arg, index) } else { arg }).collect();
            lanes.push(each(self, lane, &operands)?);
        }
        self.checked(Op::Construct, ty, &lanes)
    }

    pub(super) fn note_precision(&mut self, inst: &Inst, op: Op, ty: Type) {
        if has_fast_math_flags(&self.importer.module.cx.types, op, ty) && !inst.is_fast {
            self.flags |= InstFlags::PRECISE;
        }
    }

    fn lanewise_op(&mut self, inst: &Inst, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        let widths = self.widths(inst)?;
        if widths.operand == 0 {
            return self.checked(op, ty, args);
        }
        self.by_lanes(ty, args, |body, ty, args| {
            body.note_precision(inst, op, ty);
            body.operation(op, ty, args, widths)
        })
    }

    /// Keeps integers of odd widths zero-extended.
    pub(super) fn operation(&mut self, op: Op, ty: Type, args: &[Value], widths: Widths) -> Result<Value> {
        use hlslc_ir::Intrinsic::{SAbs, SClamp, SMax, SMin};
        use {BinaryOp::*, CastOp::*, Predicate::*};
        let is_signed = matches!(
            op,
            Op::Binary(SDiv | SRem | AShr)
                | Op::Compare(Slt | Sle | Sgt | Sge)
                | Op::Cast(SExt | SiToFp)
                | Op::Intrinsic(SAbs | SMin | SMax | SClamp)
        );
        let mut b = self.builder();
        let args: Args =
            args.iter().map(|&arg| if is_signed { sign_extend(&mut b, arg, widths.operand) } else { arg }).collect();
        let is_resize = match op {
            Op::Cast(Trunc) => widths.result < widths.operand,
            Op::Cast(ZExt | SExt) => widths.result > widths.operand,
            _ => false,
        };
        let stays = is_resize && !b.cx.types.is_float(ty) && b.type_of(args[0]) == ty;
        let value = match op {
            Op::Cast(Trunc | ZExt | SExt) if stays => args[0],
            // A promoted `i8` is wider than an `i16`.
            Op::Cast(extension) if is_resize && matches!(self.importer.module.cx.types.bits(ty), 16 | 32) => {
                let (from, to) = (self.type_of(args[0]), self.importer.module.cx.types.bits(ty));
                let extension = if extension == Trunc { ZExt } else { extension };
                let op = if self.importer.module.cx.types.bits(from) > to { Trunc } else { extension };
                self.checked(Op::Cast(op), ty, &args)?
            }
            _ => self.checked(op, ty, &args)?,
        };
        let keeps_width = matches!(
            op,
            Op::Compare(_) | Op::Select | Op::Binary(And | Or | Xor | LShr | UDiv | URem) | Op::Cast(ZExt)
        );
        Ok(if keeps_width { value } else { mask(&mut self.builder(), value, widths.result) })
    }

    fn bitcast(&mut self, inst: &Inst, value: Value) -> Result<Value> {
        let (widths, from, to) = (self.widths(inst)?, self.type_of(value), self.shape(inst.ty)?.ty);
        let types = &self.importer.module.cx.types;
        if types.is_pointer(from) && types.is_pointer(to) {
            return Ok(value);
        }
        let count = |ty| types.part_count(ty).unwrap_or(1);
        if widths.operand == 0 || widths.operand * count(from) != widths.result * count(to) {
            return error(inst.loc, "a bitcast needs two numbers or vectors of the same size");
        }
        if count(from) == count(to) {
            return if from == to {
                Ok(value)
            } else {
                self.lanewise_op(inst, Op::Cast(CastOp::Bitcast), to, &[value])
            };
        }
        let (from, to) = (self.shape_id(inst.operands[0].ty)?, self.shape_id(inst.ty)?);
        Ok(self.reshaped(value, from, to))
    }

    /// Any integer scalar as an `i32`.
    pub(super) fn index(&mut self, value: Value, stated: Ty) -> Result<Value> {
        let &TyData::Int(bits) = self.importer.ast.ty(stated) else {
            return error(self.loc, "an index must be an integer");
        };
        let mut b = self.builder();
        let value = sign_extend(&mut b, value, bits);
        // SPIR-V's pointers are 64 bits wide, so Clang widens each index.
        let widened = [CastOp::ZExt, CastOp::SExt].into_iter().find_map(|op| b.func.operands_of(value, Op::Cast(op)));
        Ok(match widened {
            Some([narrow]) if b.type_of(narrow) == Type::I32 => narrow,
            _ => b.resize_int(value, Type::I32, CastOp::SExt),
        })
    }

    fn vector_instruction(&mut self, inst: &'a Inst<'a>, args: &[Value]) -> Result<Value> {
        let &TyData::Vector(lane, count) = self.importer.ast.definition(inst.ty) else {
            return error(inst.loc, "the first operand must be a vector");
        };
        let (lane, last) = (self.shape(lane)?.ty, args.len() - 1);
        if matches!(inst.opcode, Opcode::Shuffle) {
            return self.shuffle(inst, args, lane, count);
        }
        let index = self.index(args[last], inst.operands[last].ty)?;
        match *args {
            [vector, _] if count == 1 => Ok(vector),
            [vector, _] => self.checked(Op::Extract, lane, &[vector, index]),
            [_, part, _] if count == 1 && self.type_of(part) == lane => Ok(part),
            _ => self.checked(Op::Insert, self.type_of(args[0]), &[args[0], args[1], index]),
        }
    }

    fn shuffle(&mut self, inst: &Inst, args: &[Value], lane: Type, count: u32) -> Result<Value> {
        let is_vector = matches!(self.importer.ast.ty(inst.operands[2].ty), TyData::Vector(..));
        if !is_vector || !args[2].is_const() || self.type_of(args[0]) != self.type_of(args[1]) {
            return error(inst.loc, "`shufflevector` needs two vectors of one type, and a constant mask");
        }
        let (ty, mut b) = (self.with_lanes(self.type_of(args[2]), lane), self.builder());
        let choices = b.parts(args[2]);
        let pick = |choice| match b.cx.as_u32(choice).filter(|&index| index < 2 * count) {
            Some(index) if count == 1 => args[index as usize],
            Some(index) => b.extract(args[(index / count) as usize], index % count),
            None => b.cx.undef(lane),
        };
        let lanes: Args = choices.into_iter().map(pick).collect();
        Ok(if ty == lane { lanes[0] } else { b.construct(ty, &lanes) })
    }

    fn extract(&mut self, whole: Value, index: u32) -> Result<Value> {
        let (ty, cx) = (self.type_of(whole), &mut self.importer.module.cx);
        if cx.types.part_count(ty).is_none_or(|count| index >= count) {
            return error(self.loc, format!("the aggregate has no part {index}"));
        }
        let (part, index) = (cx.types.part(ty, index), cx.u32(index));
        self.checked(Op::Extract, part, &[whole, index])
    }

    fn insert_value(&mut self, whole: Value, mut part: Value, path: &[u32]) -> Result<Value> {
        let mut wholes = vec![whole];
        for (step, &index) in path[..path.len() - 1].iter().enumerate() {
            wholes.push(self.extract(wholes[step], index)?);
        }
        for (&whole, &index) in wholes.iter().zip(path).rev() {
            let index = self.importer.module.cx.u32(index);
            part = self.checked(Op::Insert, self.type_of(whole), &[whole, part, index])?;
        }
        Ok(part)
    }

    /// The `{ old, succeeded }` that `cmpxchg` gives.
    pub(super) fn exchange_result(&mut self, old: Value, expected: Value) -> Value {
        let mut b = self.builder();
        let succeeded = b.append(Op::Compare(Predicate::Eq), Type::BOOL, &[old, expected]);
        let pair = b.cx.types.tuple(&[b.type_of(old), Type::BOOL]);
        b.append(Op::Construct, pair, &[old, succeeded])
    }
}

//! The types of each operation's operands and result.

use smallvec::SmallVec;

use super::{Check, Verifier, require};
use crate::{BinaryOp, CastOp, Inst, Intrinsic, Op, Param, Passing, ResourceKind, Type, TypeData, Value};

impl Verifier<'_> {
    pub(super) fn operands(&self, inst: &Inst) -> Check {
        let types = &self.cx.types;
        let operands: SmallVec<[Type; 8]> = inst.args.iter().map(|&arg| self.type_of(arg)).collect();
        let result = inst.ty;
        match (inst.op, &operands[..]) {
            (Op::Param(_) | Op::Alias, _) => Err("it must lie in no block"),
            (Op::Phi, _) => require(operands.iter().all(|&ty| self.agree(ty, result)), "the values' types differ"),
            (Op::Binary(op), &[a, b]) => {
                use BinaryOp::*;
                require(a == result && b == result, "the operands' types differ")?;
                self.numbers(result, matches!(op, FAdd | FSub | FMul | FDiv | FRem))
            }
            (Op::FNeg, &[a]) => require(a == result, "the result must have its type").and(self.numbers(a, true)),
            (Op::Compare(predicate), &[a, b]) => {
                require(a == b, "the operands' types differ")?;
                require(self.is_shaped(result, a, Type::BOOL), "the result needs an `i1` for each lane")?;
                self.numbers(a, predicate.name().starts_with('f'))
            }
            (Op::Cast(op), &[from]) => self.cast(op, from, result),
            (Op::Select, &[condition, a, b]) => {
                let fits = condition == Type::BOOL || self.is_shaped(condition, result, Type::BOOL);
                require(fits, "the condition must be an `i1`, or have one for each lane")?;
                require(self.agree(a, result) && self.agree(b, result), "the choices' types differ")
            }
            (Op::Construct, parts) => {
                require(types.part_count(result) == Some(parts.len() as u32), "it needs one operand for each part")?;
                let fits = |(&part, index)| self.agree(part, types.part(result, index));
                require(parts.iter().zip(0..).all(fits), "an operand does not have its part's type")
            }
            (Op::Extract, &[whole, _]) => {
                require(self.agree(self.part(whole, inst.args[1])?, result), "the result must have the part's type")
            }
            (Op::Insert, &[whole, part, _]) => {
                require(whole == result, "the result must have the composite's type")?;
                require(self.agree(self.part(whole, inst.args[2])?, part), "the value must have the part's type")
            }
            (Op::Alloca(ty), []) => require(ty != Type::VOID && types.is_pointer(result), "it needs a type"),
            (Op::Element(container), &[_, _]) => {
                self.part(container, inst.args[1])?;
                require(types.is_pointer(result), "the result must be a pointer")?;
                self.access(inst.args[0], container)
            }
            (Op::Offset(_), &[pointer, count]) => {
                require(types.is_pointer(pointer) && count == Type::I32, "it needs a pointer and an `i32`")
            }
            (Op::Load, &[_]) => self.access(inst.args[0], result),
            (Op::Store, &[_, value]) => self.access(inst.args[0], value),
            (Op::Atomic(_), &[pointer, value]) => self.atomic(pointer, value, result),
            (Op::CompareExchange, &[pointer, expected, value]) => {
                self.atomic(pointer, expected, result).and(self.atomic(pointer, value, result))
            }
            (Op::Handle(_) | Op::HeapHandle(_), &[index]) => {
                require(index == Type::I32, "the index must be an `i32`")?;
                require(types.as_handle(types.without_arrays(result)).is_some(), "the result must be a handle")
            }
            (Op::Intrinsic(intrinsic), _) => self.intrinsic(intrinsic, inst, &operands),
            (Op::Call(callee), _) => {
                let callee = &self.module.functions[callee];
                self.call(&callee.params, callee.result, &operands, result)
            }
            (Op::External(callee), _) => {
                let callee = &self.cx.externals[callee];
                self.call(&callee.params, callee.result, &operands, result)
            }
            _ => Err("it has the wrong number of operands"),
        }
    }

    /// Pointers agree across address spaces, since a parameter has one space whatever its argument has.
    fn agree(&self, a: Type, b: Type) -> bool {
        a == b || (self.cx.types.is_pointer(a) && self.cx.types.is_pointer(b))
    }

    /// A scalar or vector of floats, or of integers.
    pub(super) fn numbers(&self, ty: Type, floats: bool) -> Check {
        let types = &self.cx.types;
        let lane = if let TypeData::Vector(lane, _) = types[ty] { lane } else { ty };
        match floats {
            true => require(matches!(types[lane], TypeData::Float(_)), "it needs a float or a vector of floats"),
            false => require(matches!(types[lane], TypeData::Int(_)), "it needs an integer or a vector of integers"),
        }
    }

    /// Whether `ty` has a `scalar` for each lane of `shape`.
    pub(super) fn is_shaped(&self, ty: Type, shape: Type, scalar: Type) -> bool {
        match self.cx.types.lanes(shape) {
            1 => ty == scalar,
            lanes => self.cx.types[ty] == TypeData::Vector(scalar, lanes),
        }
    }

    fn cast(&self, op: CastOp, from: Type, to: Type) -> Check {
        use CastOp::*;
        let types = &self.cx.types;
        if op == Bitcast && types.is_pointer(from) && types.is_pointer(to) {
            return Ok(());
        }
        let (narrow, wide) = (types.bits(from) > types.bits(to), types.bits(from) < types.bits(to));
        let (from_floats, to_floats, width_fits) = match op {
            Trunc => (false, false, narrow),
            ZExt | SExt => (false, false, wide),
            FpTrunc => (true, true, narrow),
            FpExt => (true, true, wide),
            FpToUi | FpToSi => (true, false, true),
            UiToFp | SiToFp => (false, true, true),
            Bitcast => (types.is_float(from), types.is_float(to), !narrow && !wide),
        };
        self.numbers(from, from_floats)?;
        self.numbers(to, to_floats)?;
        require(types.lanes(from) == types.lanes(to), "the number of lanes changes")?;
        require(width_fits, "the widths do not suit it")
    }

    fn part(&self, whole: Type, index: Value) -> Result<Type, &'static str> {
        let types = &self.cx.types;
        let count = types.part_count(whole).ok_or("the type has no parts")?;
        require(self.type_of(index) == Type::I32, "the index must be an `i32`")?;
        match (types.as_struct(whole), self.cx.as_u32(index)) {
            (None, _) => Ok(types.part(whole, 0)),
            (Some(_), Some(field)) if field < count => Ok(types.part(whole, field)),
            (Some(_), _) => Err("a struct needs a constant index of one of its fields"),
        }
    }

    fn access(&self, pointer: Value, ty: Type) -> Check {
        require(self.cx.types.is_pointer(self.type_of(pointer)), "the address must be a pointer")?;
        require(ty != Type::VOID, "it needs a type")?;
        require(self.pointee(pointer).is_none_or(|pointee| pointee == ty), "the pointer points to another type")
    }

    fn pointee(&self, pointer: Value) -> Option<Type> {
        if let Some(global) = self.cx.as_global(pointer) {
            return Some(self.cx.globals[global].field.ty);
        }
        let inst = self.func.inst(pointer)?;
        match inst.op {
            Op::Alloca(ty) => Some(ty),
            Op::Element(container) => self.part(container, *inst.args.get(1)?).ok(),
            Op::Param(index) => Some(self.func.params[index as usize].field.ty),
            Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer) => {
                let handle = self.cx.types.as_handle(self.type_of(*inst.args.first()?))?;
                (handle.kind != ResourceKind::RawBuffer).then_some(handle.element.ty)
            }
            _ => None,
        }
    }

    fn atomic(&self, pointer: Type, value: Type, result: Type) -> Check {
        require(self.cx.types.is_pointer(pointer), "the address must be a pointer")?;
        require(value == result && matches!(self.cx.types[value], TypeData::Int(_)), "it needs integers of one type")
    }

    fn call(&self, params: &[Param], declared: Type, operands: &[Type], result: Type) -> Check {
        let fits = |(param, &ty): (&Param, &Type)| match param.passing {
            Passing::Value => self.agree(param.field.ty, ty),
            Passing::Reference => self.cx.types.is_pointer(ty),
        };
        require(params.len() == operands.len(), "it has the wrong number of arguments")?;
        require(params.iter().zip(operands).all(fits), "an argument does not have its parameter's type")?;
        require(self.agree(declared, result), "the function gives another type")
    }
}

//! Shorthand for building IR.

use hlslc_ir::{Args, BinaryOp, Builder, CastOp, Op, Predicate, Type, TypeData, Value};

pub trait Build {
    fn u32(&mut self, number: u32) -> Value;
    fn i8(&mut self, number: u32) -> Value;
    /// `number` in the type of `model`.
    fn float_like(&mut self, model: Value, number: f64) -> Value;
    fn fadd(&mut self, a: Value, b: Value) -> Value;
    fn fsub(&mut self, a: Value, b: Value) -> Value;
    fn fmul(&mut self, a: Value, b: Value) -> Value;
    fn fdiv(&mut self, a: Value, b: Value) -> Value;
    fn fneg(&mut self, value: Value) -> Value;
    /// `index * scale + base` in `i32`, without the steps that change nothing.
    fn scale_and_add(&mut self, index: Value, scale: u32, base: Value) -> Value;
    fn is_nonzero(&mut self, value: Value) -> Value;
    /// Widens or narrows each lane to `scalar`. Integers count as unsigned, and any that is not 0 is true.
    fn resize(&mut self, value: Value, scalar: Type) -> Value;
    /// A lane, row, element or field, taken from where it was put in if that is known.
    fn part(&mut self, composite: Value, index: u32) -> Value;
    /// The scalars of a value of any type, depth first.
    fn scalars(&mut self, value: Value) -> Args;
    /// The inverse of [`Build::scalars`].
    fn assemble(&mut self, ty: Type, scalars: &mut dyn Iterator<Item = Value>) -> Value;
}

impl Build for Builder<'_> {
    fn u32(&mut self, number: u32) -> Value {
        self.cx.u32(number)
    }

    fn i8(&mut self, number: u32) -> Value {
        self.cx.int(Type::I8, number.into())
    }

    fn float_like(&mut self, model: Value, number: f64) -> Value {
        self.cx.float(self.type_of(model), number)
    }

    fn fadd(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::FAdd, a, b)
    }

    fn fsub(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::FSub, a, b)
    }

    fn fmul(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::FMul, a, b)
    }

    fn fdiv(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::FDiv, a, b)
    }

    fn fneg(&mut self, value: Value) -> Value {
        self.emit(Op::FNeg, self.type_of(value), &[value])
    }

    fn scale_and_add(&mut self, index: Value, scale: u32, base: Value) -> Value {
        let index = self.resize(index, Type::I32);
        let scaled = match self.cx.as_u32(index) {
            Some(index) => self.u32(index.wrapping_mul(scale)),
            None if scale == 1 => index,
            None if scale.is_power_of_two() => self.with_int(BinaryOp::Shl, index, scale.ilog2().into()),
            None => self.with_int(BinaryOp::Mul, index, scale.into()),
        };
        match (self.cx.as_u32(scaled), self.cx.as_u32(base)) {
            (Some(a), Some(b)) => self.u32(a.wrapping_add(b)),
            (Some(0), _) => base,
            (_, Some(0)) => scaled,
            (Some(_), None) => self.binary(BinaryOp::Add, base, scaled),
            (None, _) => self.binary(BinaryOp::Add, scaled, base),
        }
    }

    fn is_nonzero(&mut self, value: Value) -> Value {
        if let Some(inst) = self.func.inst(value)
            && inst.op == Op::Cast(CastOp::ZExt)
            && self.cx.types.scalar(self.type_of(inst.args[0])) == Type::BOOL
        {
            return inst.args[0];
        }
        self.compare_with(Predicate::Ne, value, 0)
    }

    fn resize(&mut self, value: Value, scalar: Type) -> Value {
        let from = self.cx.types.scalar(self.type_of(value));
        if from == scalar {
            return value;
        }
        let op = match (self.cx.types.is_float(scalar), self.cx.types.bits(from) < self.cx.types.bits(scalar)) {
            _ if scalar == Type::BOOL => return self.is_nonzero(value),
            (true, true) => CastOp::FpExt,
            (true, false) => CastOp::FpTrunc,
            (false, true) => CastOp::ZExt,
            (false, false) => CastOp::Trunc,
        };
        self.cast(op, value, scalar)
    }

    fn part(&mut self, composite: Value, index: u32) -> Value {
        let composite = self.func.resolve(composite);
        let known = match self.func.inst(composite) {
            Some(inst) if inst.op == Op::Construct => inst.args.get(index as usize).map(|&it| self.func.resolve(it)),
            Some(_) => None,
            None => self.cx.constant_part(composite, index),
        };
        known.unwrap_or_else(|| {
            let (ty, index) = (self.cx.types.part(self.type_of(composite), index), self.u32(index));
            self.append(Op::Extract, ty, &[composite, index])
        })
    }

    fn scalars(&mut self, value: Value) -> Args {
        let Some(count) = self.cx.types.part_count(self.type_of(value)) else { return Args::from_slice(&[value]) };
        let is_vector = matches!(self.cx.types[self.type_of(value)], TypeData::Vector(..));
        let mut scalars = Args::new();
        for index in 0..count {
            match self.part(value, index) {
                lane if is_vector => scalars.push(lane),
                part => scalars.extend(self.scalars(part)),
            }
        }
        scalars
    }

    fn assemble(&mut self, ty: Type, scalars: &mut dyn Iterator<Item = Value>) -> Value {
        let Some(count) = self.cx.types.part_count(ty) else {
            return scalars.next().unwrap_or_else(|| self.cx.undef(ty));
        };
        let parts: Args = (0..count).map(|index| self.assemble(self.cx.types.part(ty, index), scalars)).collect();
        self.append(Op::Construct, ty, &parts)
    }
}

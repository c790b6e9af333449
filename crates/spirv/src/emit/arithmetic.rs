//! Operators, conversions and mathematical functions.

use hlslc_ir::{BinaryOp, CastOp, Inst, Intrinsic, Predicate, Type, TypeData, Value};
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Opcode};

use super::Emitter;
use super::writer::{Id, Words};

fn glsl_function(intrinsic: Intrinsic) -> Option<Glsl> {
    use Intrinsic::*;
    macro_rules! table {
        ($($same:ident)*; $($from:ident $to:ident,)*) => {
            match intrinsic { $($same => Some(Glsl::$same),)* $($from => Some(Glsl::$to),)* _ => None }
        };
    }
    table! {
        FAbs Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Exp Exp2 Log Log2 Pow Sqrt Floor Ceil Trunc Degrees Radians
        Fma Step SmoothStep SAbs SMin SMax UMin UMax SClamp UClamp Cross Length Distance Normalize Reflect Refract
        FaceForward Determinant;
        Rsqrt InverseSqrt, Frac Fract, Round RoundEven, FMin NMin, FMax NMax, FClamp NClamp, FMad Fma, Lerp FMix,
        FirstBitLow FindILsb, FirstBitHigh FindUMsb, FirstBitHighSigned FindSMsb,
    }
}

impl Emitter<'_> {
    /// An operation that a driver could otherwise fuse with another.
    pub fn arithmetic(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Id {
        let id = self.plain(opcode, ty, operands);
        self.keep_exact(id)
    }

    fn keep_exact(&mut self, id: Id) -> Id {
        if self.body.is_precise {
            self.w.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    /// An instruction that ignores the signedness of its operands' types.
    fn signless(&mut self, opcode: Opcode, inst: &Inst) -> Id {
        let (ty, operands) = (self.ty(inst.ty), inst.args.iter().map(|&arg| self.bits_of(arg)).collect::<Words>());
        self.op(opcode, ty, &operands)
    }

    pub fn binary(&mut self, op: BinaryOp, inst: &Inst) -> Id {
        let (is_bool, [a, b]) = (self.cx.types.scalar(inst.ty) == Type::BOOL, [inst.args[0], inst.args[1]]);
        let opcode = match op {
            BinaryOp::FMul => {
                let scaled = self.as_splat(b).map(|scalar| [a, scalar]).or_else(|| Some([b, self.as_splat(a)?]));
                let opcode = if scaled.is_some() { Opcode::VectorTimesScalar } else { Opcode::FMul };
                return self.arithmetic(opcode, inst.ty, &scaled.unwrap_or([a, b]));
            }
            BinaryOp::FAdd => return self.arithmetic(Opcode::FAdd, inst.ty, &inst.args),
            BinaryOp::FSub => return self.arithmetic(Opcode::FSub, inst.ty, &inst.args),
            BinaryOp::FDiv => return self.arithmetic(Opcode::FDiv, inst.ty, &inst.args),
            BinaryOp::FRem => return self.arithmetic(Opcode::FRem, inst.ty, &inst.args),
            BinaryOp::UDiv => return self.plain(Opcode::UDiv, inst.ty, &inst.args),
            BinaryOp::URem => return self.plain(Opcode::UMod, inst.ty, &inst.args),
            BinaryOp::Xor if is_bool && self.cx.as_bits(b) == Some(1) => {
                return self.plain(Opcode::LogicalNot, inst.ty, &[a]);
            }
            BinaryOp::Xor if is_bool => Opcode::LogicalNotEqual,
            BinaryOp::And if is_bool => Opcode::LogicalAnd,
            BinaryOp::Or if is_bool => Opcode::LogicalOr,
            _ if is_bool => return self.error(format!("SPIR-V has no `{}` for booleans", op.name())),
            BinaryOp::Add => Opcode::IAdd,
            BinaryOp::Sub => Opcode::ISub,
            BinaryOp::Mul => Opcode::IMul,
            BinaryOp::SDiv => Opcode::SDiv,
            BinaryOp::SRem => Opcode::SRem,
            BinaryOp::Shl => Opcode::ShiftLeftLogical,
            BinaryOp::LShr => Opcode::ShiftRightLogical,
            BinaryOp::AShr => Opcode::ShiftRightArithmetic,
            BinaryOp::And => Opcode::BitwiseAnd,
            BinaryOp::Or => Opcode::BitwiseOr,
            BinaryOp::Xor => Opcode::BitwiseXor,
        };
        self.signless(opcode, inst)
    }

    pub fn compare(&mut self, predicate: Predicate, inst: &Inst) -> Id {
        let is_bool = self.cx.types.scalar(self.type_of(inst.args[0])) == Type::BOOL;
        let opcode = match predicate {
            Predicate::Eq if is_bool => Opcode::LogicalEqual,
            Predicate::Ne if is_bool => Opcode::LogicalNotEqual,
            Predicate::Eq => Opcode::IEqual,
            Predicate::Ne => Opcode::INotEqual,
            Predicate::Ult => Opcode::ULessThan,
            Predicate::Ule => Opcode::ULessThanEqual,
            Predicate::Ugt => Opcode::UGreaterThan,
            Predicate::Uge => Opcode::UGreaterThanEqual,
            Predicate::Slt => Opcode::SLessThan,
            Predicate::Sle => Opcode::SLessThanEqual,
            Predicate::Sgt => Opcode::SGreaterThan,
            Predicate::Sge => Opcode::SGreaterThanEqual,
            Predicate::Oeq => Opcode::FOrdEqual,
            Predicate::One => Opcode::FOrdNotEqual,
            Predicate::Olt => Opcode::FOrdLessThan,
            Predicate::Ole => Opcode::FOrdLessThanEqual,
            Predicate::Ogt => Opcode::FOrdGreaterThan,
            Predicate::Oge => Opcode::FOrdGreaterThanEqual,
            Predicate::FUeq => Opcode::FUnordEqual,
            Predicate::FUne => Opcode::FUnordNotEqual,
            Predicate::FUlt => Opcode::FUnordLessThan,
            Predicate::FUle => Opcode::FUnordLessThanEqual,
            Predicate::FUgt => Opcode::FUnordGreaterThan,
            Predicate::FUge => Opcode::FUnordGreaterThanEqual,
            Predicate::Ord | Predicate::Uno => unreachable!("`legalize` expands these"),
        };
        self.signless(opcode, inst)
    }

    pub fn cast(&mut self, op: CastOp, inst: &Inst) -> Id {
        let from = self.type_of(inst.args[0]);
        if self.cx.types.scalar(from) == Type::BOOL {
            let (truth, width) = (self.value(inst.args[0]), self.cx.types.bits(inst.ty));
            let (one, sign): (u64, u64) = match width {
                16 => (0x3c00, 1 << 15),
                32 => (1f32.to_bits().into(), 1 << 31),
                _ => (1f64.to_bits(), 1 << 63),
            };
            let bits = match op {
                CastOp::SExt => u64::MAX >> (64 - width),
                CastOp::UiToFp => one,
                CastOp::SiToFp => one | sign,
                _ => 1,
            };
            return self.number_for_bool(truth, self.cx.types.scalar(inst.ty), self.cx.types.lanes(inst.ty), bits);
        }
        let opcode = match op {
            _ if from == inst.ty => return self.value(inst.args[0]),
            CastOp::Trunc | CastOp::ZExt => Opcode::UConvert,
            CastOp::SExt => Opcode::SConvert,
            CastOp::FpTrunc | CastOp::FpExt => Opcode::FConvert,
            CastOp::FpToUi => Opcode::ConvertFToU,
            CastOp::FpToSi => Opcode::ConvertFToS,
            CastOp::UiToFp => Opcode::ConvertUToF,
            CastOp::SiToFp => Opcode::ConvertSToF,
            CastOp::Bitcast => Opcode::Bitcast,
        };
        self.signless(opcode, inst)
    }

    /// `bits` in the lanes where `truth` holds, and zero in the others.
    pub fn number_for_bool(&mut self, truth: Id, scalar: Type, lanes: u32, bits: u64) -> Id {
        let [yes, no] = [bits, 0].map(|bits| self.splat_constant(scalar, lanes, bits));
        let ty = self.vector_type(scalar, lanes);
        self.op(Opcode::Select, ty, &[truth, yes, no])
    }

    pub fn select(&mut self, inst: &Inst) -> Id {
        let (ty, mut operands, lanes) = (self.ty(inst.ty), self.values(&inst.args), self.cx.types.lanes(inst.ty));
        if self.options.version() < 4 && lanes != self.cx.types.lanes(self.type_of(inst.args[0])) {
            let conditions = self.vector_type(Type::BOOL, lanes);
            operands[0] =
                self.op(Opcode::CompositeConstruct, conditions, &Words::from_elem(operands[0], lanes as usize));
        }
        self.op(Opcode::Select, ty, &operands)
    }

    pub fn math(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        if let Some(function) = glsl_function(intrinsic) {
            if (Sin..=Pow).contains(&intrinsic) && self.cx.types.bits(inst.ty) == 64 {
                return Some(self.error(format!("Vulkan has no `{function:?}` for `double`")));
            }
            let (ty, operands) = (self.ty(inst.ty), self.values(&inst.args));
            let id = self.glsl(function, ty, &operands);
            return Some(if matches!(intrinsic, Fma | Lerp) { self.keep_exact(id) } else { id });
        }
        let opcode = match intrinsic {
            Fmod => return Some(self.arithmetic(Opcode::FRem, inst.ty, &inst.args)),
            FDot => return Some(self.arithmetic(Opcode::Dot, inst.ty, &inst.args)),
            MatrixMultiply => return Some(self.multiply(inst)),
            FSign | SSign | F16ToF32 | F32ToF16 | MakeDouble | SplitDouble => {
                return Some(self.reinterpret(intrinsic, inst));
            }
            IsNan => Opcode::IsNan,
            IsInf => Opcode::IsInf,
            ReverseBits => Opcode::BitReverse,
            CountBits => Opcode::BitCount,
            Any => Opcode::Any,
            All => Opcode::All,
            Transpose => Opcode::Transpose,
            _ => return None,
        };
        Some(self.plain(opcode, inst.ty, &inst.args))
    }

    /// Each matrix is held transposed, so the operands change places.
    fn multiply(&mut self, inst: &Inst) -> Id {
        let is_matrix =
            |operand: usize| matches!(self.cx.types[self.type_of(inst.args[operand])], TypeData::Matrix { .. });
        let opcode = match (is_matrix(0), is_matrix(1)) {
            (true, true) => Opcode::MatrixTimesMatrix,
            (true, false) => Opcode::VectorTimesMatrix,
            (false, _) => Opcode::MatrixTimesVector,
        };
        self.arithmetic(opcode, inst.ty, &[inst.args[1], inst.args[0]])
    }

    /// The functions that take a second instruction to reach their result's type.
    fn reinterpret(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Id {
        let (ty, from, operands) = (self.ty(inst.ty), self.type_of(inst.args[0]), self.values(&inst.args));
        let is_half = matches!(intrinsic, Intrinsic::F16ToF32 | Intrinsic::F32ToF16);
        if let Intrinsic::FSign | Intrinsic::SSign = intrinsic {
            let (function, conversion) = if intrinsic == Intrinsic::FSign {
                (Glsl::FSign, Opcode::ConvertFToS)
            } else {
                (Glsl::SSign, Opcode::SConvert)
            };
            let own_type = self.ty(from);
            let sign = self.glsl(function, own_type, &operands);
            return if from == inst.ty { sign } else { self.op(conversion, ty, &[sign]) };
        }
        let pair_type = self.vector_type(if is_half { Type::F32 } else { Type::I32 }, 2);
        match intrinsic {
            Intrinsic::F16ToF32 => {
                let pair = self.glsl(Glsl::UnpackHalf2x16, pair_type, &operands);
                self.op(Opcode::CompositeExtract, ty, &[pair, 0])
            }
            Intrinsic::F32ToF16 => {
                let zero = self.splat_constant(Type::F32, 1, 0);
                let pair = self.op(Opcode::CompositeConstruct, pair_type, &[operands[0], zero]);
                self.glsl(Glsl::PackHalf2x16, ty, &[pair])
            }
            Intrinsic::MakeDouble => {
                let pair = self.op(Opcode::CompositeConstruct, pair_type, &operands);
                self.op(Opcode::Bitcast, ty, &[pair])
            }
            _ => {
                let (pair, word) = (self.op(Opcode::Bitcast, pair_type, &operands), self.ty(Type::I32));
                let halves = [0, 1].map(|half| self.op(Opcode::CompositeExtract, word, &[pair, half]));
                self.op(Opcode::CompositeConstruct, ty, &halves)
            }
        }
    }
}

//! The types of intrinsics' operands. Most follow from the operand's name in the table, or from the row's group.

use super::{Check, Verifier, require};
use crate::Intrinsic::{self, *};
use crate::{Inst, ResourceKind, Type, TypeData};

impl Verifier<'_> {
    pub(super) fn intrinsic(&self, intrinsic: Intrinsic, inst: &Inst, operands: &[Type]) -> Check {
        let names = intrinsic.operands();
        let count_fits = match names {
            [fixed @ .., "rest"] => operands.len() >= fixed.len(),
            _ => operands.len() == names.len(),
        };
        require(count_fits, "it has the wrong number of operands")?;
        for ((&name, &ty), &operand) in names.iter().zip(operands).zip(&inst.args) {
            if !self.cx.is_undef(operand) && intrinsic != BarrierByHandle {
                self.named_operand(name, ty)?;
            }
        }
        self.signature(intrinsic, operands, inst.ty)
    }

    fn named_operand(&self, name: &str, ty: Type) -> Check {
        let types = &self.cx.types;
        match name {
            "handle" | "texture" | "sampler" | "feedback" | "scene" => {
                require(types.as_handle(ty).is_some(), "it needs a resource handle")
            }
            "pointer" | "query" | "payload" | "attributes" => require(types.is_pointer(ty), "it needs a pointer"),
            "condition" | "committed" => require(ty == Type::BOOL, "it needs an `i1`"),
            "axis" | "lane" | "channel" | "status" => require(ty == Type::I32, "it needs an `i32`"),
            "ddx" | "ddy" | "bias" | "clamp" => self.numbers(ty, true),
            _ => Ok(()),
        }
    }

    fn signature(&self, intrinsic: Intrinsic, operands: &[Type], result: Type) -> Check {
        let types = &self.cx.types;
        let first = operands.first().copied().unwrap_or(Type::VOID);
        let is_in = |from: Intrinsic, to: Intrinsic| (from..=to).contains(&intrinsic);
        let alike = |floats| {
            require(operands.iter().all(|&ty| ty == first), "the operands' types differ")
                .and(self.numbers(first, floats))
        };
        let gives = |holds| require(holds, "it does not give this type");
        let gives_lanes = |scalar| gives(self.is_shaped(result, first, scalar));
        match intrinsic {
            _ if is_in(FAbs, SmoothStep) || is_in(Ddx, Fwidth) => alike(true).and(gives(result == first)),
            Cross | Normalize | Reflect | FaceForward => alike(true).and(gives(result == first)),
            FSign | F32ToF16 => alike(true).and(gives_lanes(Type::I32)),
            IsNan | IsInf | IsFinite | IsNormal => alike(true).and(gives_lanes(Type::BOOL)),
            F16ToF32 => alike(false).and(gives_lanes(Type::F32)),
            MakeDouble => alike(false).and(gives_lanes(Type::F64)),
            SplitDouble | AddCarry => {
                alike(intrinsic == SplitDouble).and(gives(types.as_struct(result).is_some_and(|r| r.fields.len() == 2)))
            }
            _ if is_in(SAbs, ReverseBits) => alike(false).and(gives(result == first)),
            Msad | Dot4AddI8 | Dot4AddU8 => alike(false).and(gives(result == first)),
            _ if is_in(CountBits, FirstBitHighSigned) => alike(false).and(gives_lanes(Type::I32)),
            Any | All => {
                require(types.scalar(first) == Type::BOOL, "it needs `i1` lanes").and(gives(result == Type::BOOL))
            }
            FDot | Length | Distance => alike(true).and(gives(result == types.scalar(first))),
            SDot | UDot => alike(false).and(gives(result == types.scalar(first))),
            Refract => self.numbers(first, true).and(gives(result == first && operands[1] == first)),
            Precise | NonUniform => gives(result == first),
            _ if is_in(WaveReadLane, WavePrefixUProduct) || is_in(QuadReadLane, QuadReadAcrossDiagonal) => {
                require(types.bits(first) > 0, "it needs numbers").and(gives(result == first))
            }
            WaveAllEqual => gives_lanes(Type::BOOL),
            WaveIsFirstLane | WaveAny | WaveAll | IsFullyMapped | LeaveLoop => gives(result == Type::BOOL),
            WaveLaneCount | WaveLaneIndex | WaveCountBits | WavePrefixCountBits => gives(result == Type::I32),
            _ if is_in(ThreadId, FlattenedThreadIdInGroup) => gives(result == Type::I32),
            _ if is_in(AllMemoryBarrier, BarrierByHandle) => gives(result == Type::VOID),
            ResourcePointer | BasePointer => {
                require(
                    operands.get(1).is_none_or(|&ty| types.scalar(ty) == Type::I32),
                    "the index needs `i32` lanes",
                )?;
                gives(matches!(types[result], TypeData::Pointer(_)))
            }
            _ if is_in(Sample, CalculateLod) => {
                let kind = types.as_handle(first).map_or(ResourceKind::Texture2D, |handle| handle.kind);
                require(kind.is_texture(), "it needs a texture").and(self.numbers(operands[2], true))
            }
            _ => Ok(()),
        }
    }
}

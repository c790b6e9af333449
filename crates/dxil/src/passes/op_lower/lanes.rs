//! Arithmetic, waves, and the operations on a stage's own state.

use hlslc_ir::Intrinsic::*;
use hlslc_ir::{AddressSpace, Args, BinaryOp, Builder, Field, Global, Intrinsic, Op, Predicate, Type, Value};

use super::Lowering;
use crate::build::Build;
use crate::ops::{DxOp, as_dx_op};

/// The operation that takes an intrinsic's operands, one lane at a time, and the `i8` constants that follow them.
fn lane_operation(intrinsic: Intrinsic) -> Option<(DxOp, &'static [u8])> {
    macro_rules! table {
        ($($($intrinsic:ident)|+ => $op:ident $([$($immediate:literal),*])?,)*) => {
            match intrinsic {
                $($($intrinsic)|+ => Some((DxOp::$op, &[$($($immediate),*)?])),)*
                _ => None,
            }
        };
    }
    table! {
        FAbs => FAbs, Saturate => Saturate, Sqrt => Sqrt, Rsqrt => Rsqrt, Exp2 => Exp, Log2 => Log, Frac => Frc,
        Sin => Sin, Cos => Cos, Tan => Tan, Asin => Asin, Acos => Acos, Atan => Atan,
        Sinh => Hsin, Cosh => Hcos, Tanh => Htan,
        Round => RoundNearest, Floor => RoundDown, Ceil => RoundUp, Trunc => RoundToZero,
        IsNan => IsNaN, IsInf => IsInf, IsFinite => IsFinite, IsNormal => IsNormal,
        FMin => FMin, FMax => FMax, SMin => IMin, SMax => IMax, UMin => UMin, UMax => UMax,
        FMad => FMad, Fma => Fma, SMad => IMad, UMad => UMad, Msad => Msad,
        F16ToF32 => LegacyF16ToF32, F32ToF16 => LegacyF32ToF16, MakeDouble => MakeDouble,
        ReverseBits => Bfrev, CountBits => Countbits,
        FirstBitLow => FirstbitLo, FirstBitHigh => FirstbitHi, FirstBitHighSigned => FirstbitSHi,
        Dot4AddI8 => Dot4AddI8Packed, Dot4AddU8 => Dot4AddU8Packed,

        ThreadId => ThreadId, GroupId => GroupId, ThreadIdInGroup => ThreadIdInGroup,
        FlattenedThreadIdInGroup => FlattenedThreadIdInGroup,
        BarrierByMemoryType => BarrierByMemoryType, BarrierByHandle => BarrierByMemoryHandle,

        WaveLaneCount => WaveGetLaneCount, WaveLaneIndex => WaveGetLaneIndex, WaveIsFirstLane => WaveIsFirstLane,
        WaveAny => WaveAnyTrue, WaveAll => WaveAllTrue, WaveAllEqual => WaveActiveAllEqual,
        WaveCountBits => WaveAllBitCount, WavePrefixCountBits => WavePrefixBitCount,
        WaveReadLane => WaveReadLaneAt, WaveReadFirstLane => WaveReadLaneFirst,
        WaveSum => WaveActiveOp[0, 0], WaveUSum => WaveActiveOp[0, 1],
        WaveProduct => WaveActiveOp[1, 0], WaveUProduct => WaveActiveOp[1, 1],
        WaveMin => WaveActiveOp[2, 0], WaveUMin => WaveActiveOp[2, 1],
        WaveMax => WaveActiveOp[3, 0], WaveUMax => WaveActiveOp[3, 1],
        WaveAnd => WaveActiveBit[0], WaveOr => WaveActiveBit[1], WaveXor => WaveActiveBit[2],
        WavePrefixSum => WavePrefixOp[0, 0], WavePrefixUSum => WavePrefixOp[0, 1],
        WavePrefixProduct => WavePrefixOp[1, 0], WavePrefixUProduct => WavePrefixOp[1, 1],
        WaveMultiPrefixSum => WaveMultiPrefixOp[0, 0], WaveMultiPrefixUSum => WaveMultiPrefixOp[0, 1],
        WaveMultiPrefixAnd => WaveMultiPrefixOp[1, 0], WaveMultiPrefixOr => WaveMultiPrefixOp[2, 0],
        WaveMultiPrefixXor => WaveMultiPrefixOp[3, 0],
        WaveMultiPrefixProduct => WaveMultiPrefixOp[4, 0], WaveMultiPrefixUProduct => WaveMultiPrefixOp[4, 1],
        WaveMultiPrefixCountBits => WaveMultiPrefixBitCount,
        QuadReadLane => QuadReadLaneAt, QuadAny => QuadVote[0], QuadAll => QuadVote[1],
        QuadReadAcrossX => QuadOp[0], QuadReadAcrossY => QuadOp[1], QuadReadAcrossDiagonal => QuadOp[2],

        DdxCoarse => DerivCoarseX, DdyCoarse => DerivCoarseY, DdxFine => DerivFineX, DdyFine => DerivFineY,
        RenderTargetSampleCount => RenderTargetGetSampleCount,
        OutputControlPointId => OutputControlPointID, SetMeshOutputCounts => SetMeshOutputCounts,
    }
}

/// Whether the operand after the first is a mask of lanes, which each call takes whole.
fn takes_mask(op: DxOp) -> bool {
    matches!(op, DxOp::WaveMultiPrefixOp | DxOp::WaveMultiPrefixBitCount)
}

/// Whether each lane of the result comes from that lane of each vector operand.
pub fn works_by_lane(intrinsic: Intrinsic) -> bool {
    lane_operation(intrinsic).is_some_and(|(op, _)| !takes_mask(op))
}

impl Lowering<'_, '_> {
    pub(super) fn by_lane(&mut self, b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
        let (op, immediates) = lane_operation(intrinsic)?;
        let scalar = b.cx.types.scalar(ty);
        let (args, mask) = if takes_mask(op) { (&args[..1], b.scalars(args[1])) } else { (args, Args::new()) };
        let mut one_lane = |b: &mut Builder, mut operands: Args| {
            operands.extend(mask.iter().copied().chain(immediates.iter().map(|&number| b.i8(number.into()))));
            self.one_lane(b, op, scalar, operands)
        };
        if scalar == ty {
            return Some(one_lane(b, args.into()));
        }
        let sources: Vec<Args> = args.iter().map(|&arg| b.scalars(arg)).collect();
        let operands = |lane: usize| sources.iter().map(|lanes| lanes[lane.min(lanes.len() - 1)]).collect();
        let results: Args = (0..sources.first()?.len()).map(|lane| one_lane(b, operands(lane))).collect();
        Some(b.assemble(ty, &mut results.into_iter()))
    }

    fn one_lane(&mut self, b: &mut Builder, op: DxOp, result: Type, mut operands: Args) -> Value {
        let mut overload = operands.first().map_or(result, |&first| b.type_of(first));
        if op.has_overload(Type::VOID) {
            overload = Type::VOID;
        } else if op == DxOp::MakeDouble {
            overload = result;
        } else if overload == Type::BOOL && !op.has_overload(overload) {
            (overload, operands[0]) = (Type::I32, b.resize(operands[0], Type::I32));
        }
        let value = self.call(b, op, overload, &operands);
        if matches!(op, DxOp::FirstbitHi | DxOp::FirstbitSHi) {
            // These count from the most significant bit.
            let (highest, none) = (b.u32(b.cx.types.bits(overload) - 1), b.u32(u32::MAX));
            let (position, is_missing) =
                (b.binary(BinaryOp::Sub, highest, value), b.compare(Predicate::Eq, value, none));
            return b.select(is_missing, none, position);
        }
        b.resize(value, result)
    }

    /// The operations that take or give several lanes at once.
    pub(super) fn across_lanes(
        &mut self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        ty: Type,
        args: &[Value],
    ) -> Option<Value> {
        let operand_scalar = args.first().map(|&first| b.cx.types.scalar(b.type_of(first)))?;
        let scalar = b.cx.types.scalar(ty);
        let (op, overload, mode) = match intrinsic {
            FDot => {
                let lanes = b.cx.types.lanes(b.type_of(args[0])) as usize;
                (*[DxOp::Dot2, DxOp::Dot3, DxOp::Dot4].get(lanes.checked_sub(2)?)?, scalar, None)
            }
            Dot2Add => (DxOp::Dot2AddHalf, scalar, None),
            AddCarry => (DxOp::UAddc, operand_scalar, None),
            SplitDouble if b.type_of(args[0]) == Type::F64 => (DxOp::SplitDouble, Type::F64, None),
            UnpackU8 => (DxOp::Unpack4x8, scalar, Some(0)),
            UnpackS8 => (DxOp::Unpack4x8, scalar, Some(1)),
            Pack8 => (DxOp::Pack4x8, operand_scalar, Some(0)),
            PackClampU8 => (DxOp::Pack4x8, operand_scalar, Some(1)),
            PackClampS8 => (DxOp::Pack4x8, operand_scalar, Some(2)),
            WaveBallot => (DxOp::WaveActiveBallot, Type::VOID, None),
            RenderTargetSamplePosition => (DxOp::RenderTargetGetSamplePosition, Type::VOID, None),
            SamplePosition => (DxOp::Texture2DMSGetSamplePosition, Type::VOID, None),
            WaveMatch => return self.wave_match(b, ty, args[0]),
            _ => return None,
        };
        let mut operands: Args = mode.map(|mode| b.i8(mode)).into_iter().collect();
        for &arg in args {
            if b.cx.types.lanes(b.type_of(arg)) > 1 { operands.extend(b.scalars(arg)) } else { operands.push(arg) }
        }
        let result = self.call(b, op, overload, &operands);
        let scalars = b.scalars(result);
        Some(b.assemble(ty, &mut scalars.into_iter()))
    }

    fn wave_match(&mut self, b: &mut Builder, ty: Type, value: Value) -> Option<Value> {
        let mut common: Option<Args> = None;
        for lane in b.scalars(value) {
            let lane = if b.type_of(lane) == Type::BOOL { b.resize(lane, Type::I32) } else { lane };
            let mask = self.call(b, DxOp::WaveMatch, b.type_of(lane), &[lane]);
            let mut words = b.scalars(mask);
            for (word, earlier) in words.iter_mut().zip(common.iter().flatten()) {
                *word = b.binary(BinaryOp::And, *earlier, *word);
            }
            common = Some(words);
        }
        Some(b.assemble(ty, &mut common?.into_iter()))
    }

    pub(super) fn pipeline_state(
        &mut self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        ty: Type,
        args: &[Value],
    ) -> Option<Value> {
        const BARRIERS: [(Intrinsic, u32); 6] = [
            (DeviceMemoryBarrier, 2),
            (DeviceMemoryBarrierSync, 3),
            (GroupMemoryBarrier, 8),
            (GroupMemoryBarrierSync, 9),
            (AllMemoryBarrier, 10),
            (AllMemoryBarrierSync, 11),
        ];
        if let Some(&(_, mode)) = BARRIERS.iter().find(|row| row.0 == intrinsic) {
            let mode = b.u32(mode);
            return Some(self.call(b, DxOp::Barrier, Type::VOID, &[mode]));
        }
        Some(match intrinsic {
            Discard => self.call(b, DxOp::Discard, Type::VOID, args),
            IsHelperLane if b.cx.target.model.0 >= 6 => self.call(b, DxOp::IsHelperLane, Type::BOOL, &[]),
            IsHelperLane => b.cx.bool(false),
            EmitVertex | EndPrimitive => {
                let stream = b.i8(b.cx.as_u32(args[0])?);
                self.call(
                    b,
                    if intrinsic == EmitVertex { DxOp::EmitStream } else { DxOp::CutStream },
                    Type::VOID,
                    &[stream],
                )
            }
            EvaluateCentroid => self.evaluate(b, DxOp::EvalCentroid, ty, args),
            EvaluateAtSample => self.evaluate(b, DxOp::EvalSampleIndex, ty, args),
            EvaluateSnapped => self.evaluate(b, DxOp::EvalSnapped, ty, args),
            AttributeAtVertex => self.evaluate(b, DxOp::AttributeAtVertex, ty, args),
            LeaveLoop => {
                let condition = self.leave_loop.unwrap_or_else(|| self.in_entry_block(b, |_, b| opaque_true(b)));
                *self.leave_loop.insert(condition)
            }
            _ => return None,
        })
    }

    /// Reads each lane of an input again, with `op`.
    fn evaluate(&mut self, b: &mut Builder, op: DxOp, ty: Type, args: &[Value]) -> Value {
        let mut extra = args.get(1).map(|&extra| b.scalars(extra)).unwrap_or_default();
        if op == DxOp::AttributeAtVertex {
            extra[0] = b.resize(extra[0], Type::I8);
        }
        let lanes: Args = b.scalars(args[0]).into_iter().map(|lane| self.evaluate_lane(b, op, lane, &extra)).collect();
        b.assemble(ty, &mut lanes.into_iter())
    }

    fn evaluate_lane(&mut self, b: &mut Builder, op: DxOp, lane: Value, extra: &[Value]) -> Value {
        let (ty, inst) = (b.type_of(lane), b.func.inst(lane).cloned());
        match inst.as_ref().map(|inst| (inst.op, &inst.args[..], as_dx_op(b.cx, inst))) {
            Some((_, _, Some((DxOp::LoadInput, operands)))) => self.call(b, op, ty, &[&operands[..3], extra].concat()),
            // What reading a `bool`, or a component by a variable index, leaves behind.
            Some((Op::Compare(Predicate::Ne), &[word, zero], _)) if b.cx.is_zero(zero) => {
                let word = self.evaluate_lane(b, op, word, extra);
                b.is_nonzero(word)
            }
            Some((Op::Select, &[condition, first, second], _)) => {
                let [first, second] = [first, second].map(|choice| self.evaluate_lane(b, op, choice, extra));
                b.select(condition, first, second)
            }
            _ if b.cx.is_undef(lane) => lane,
            _ => {
                self.error(b, "attribute evaluation can only be done on values taken directly from inputs");
                lane
            }
        }
    }
}

/// `true`, read from a constant that drivers know not to fold.
fn opaque_true(b: &mut Builder) -> Value {
    const NAME: &str = "dx.break.cond";
    let (ty, zero) = (b.cx.types.array(Type::I32, 1), b.u32(0));
    let known = b.cx.globals.iter().find(|(_, global)| &*global.field.name == NAME).map(|(id, _)| id);
    let global = known.unwrap_or_else(|| {
        let global = Global::new(Field { name: NAME.into(), ..Field::unnamed(ty) }, b.loc, AddressSpace::Private);
        let initializer = Some(b.cx.zero(ty));
        b.cx.globals.push(Global { initializer, is_constant: true, ..global })
    });
    let address = b.cx.global_address(global);
    let pointer = b.append(Op::Element(ty), Type::PTR, &[address, zero]);
    let loaded = b.append(Op::Load, Type::I32, &[pointer]);
    b.append(Op::Compare(Predicate::Eq), Type::BOOL, &[loaded, zero])
}

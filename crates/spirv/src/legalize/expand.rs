//! Operations written in terms of others.

use hlslc_ir::BinaryOp::{self, Add, And, FAdd, FMul, Mul, Or, Xor};
use hlslc_ir::{Args, Builder, CastOp, InstFlags, Intrinsic, Op, Predicate, Type, TypeData, Value};
use spirv::BuiltIn;

use super::Legalizer;
use super::bits::{self};

/// The standard positions for 1, 2, 4, 8 and 16 samples in turn, in sixteenths of a pixel from its centre.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 31] = [
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Legalizer<'_> {
    /// Builds an operation, expanded if need be.
    fn build(&mut self, b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Value {
        self.expand(b, op, ty, args).unwrap_or_else(|| b.emit(op, ty, args))
    }

    pub(super) fn expand(&mut self, b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let first = b.type_of(*args.first()?);
        let is_long = b.cx.types.lanes(ty).max(b.cx.types.lanes(first)) > 4;
        let is_table =
            |b: &Builder, ty| is_long || matches!(b.cx.types[ty], TypeData::Matrix { .. } | TypeData::Array(..));
        let is_bool = b.cx.types.scalar(first) == Type::BOOL;
        match op {
            Op::Extract | Op::Insert if b.cx.as_u32(args[args.len() - 1]).is_none() && is_table(b, first) => {
                Some(self.index(b, args))
            }
            // What an earlier rewrite has built from parts need not be built at all.
            Op::Extract if b.func.inst(args[0]).is_some_and(|inst| inst.op == Op::Construct) => {
                b.cx.as_u32(args[1]).and_then(|index| b.func[args[0]].args.get(index as usize).copied())
            }
            Op::Extract | Op::Insert | Op::Call(_) | Op::External(_) => None,
            Op::Select
                if (is_table(b, ty) || b.cx.types.is_aggregate(ty)) && (is_long || self.options.version() < 4) =>
            {
                Some(self.by_parts(b, op, ty, args))
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(b, intrinsic, ty, args, is_long),
            _ if is_long => Some(self.by_parts(b, op, ty, args)),
            Op::Binary(Add | BinaryOp::Sub) if is_bool => Some(b.binary(Xor, args[0], args[1])),
            Op::Binary(Mul) if is_bool => Some(b.binary(And, args[0], args[1])),
            Op::Compare(predicate) if is_bool && !matches!(predicate, Predicate::Eq | Predicate::Ne) => {
                let extension = if (Predicate::Slt as u8..=Predicate::Sge as u8).contains(&(predicate as u8)) {
                    CastOp::SExt
                } else {
                    CastOp::ZExt
                };
                let [x, y] = [args[0], args[1]].map(|operand| b.cast(extension, operand, Type::I32));
                Some(b.append(op, ty, &[x, y]))
            }
            Op::Compare(predicate @ (Predicate::Ord | Predicate::Uno)) => {
                let [x, y] = [args[0], args[1]].map(|operand| b.intrinsic(Intrinsic::IsNan, ty, &[operand]));
                let either = b.binary(Or, x, y);
                Some(if predicate == Predicate::Uno { either } else { b.not(either) })
            }
            Op::Cast(CastOp::Trunc) if b.cx.types.scalar(ty) == Type::BOOL => {
                let lowest = b.with_int(And, args[0], 1);
                Some(b.compare_with(Predicate::Ne, lowest, 0))
            }
            _ => None,
        }
    }

    /// Applies `op` to each lane, row or field. An operand that has none, or a mask of lanes, serves them all.
    fn by_parts(&mut self, b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Value {
        let build_part = |b: &mut Builder, this: &mut Self, index| {
            let part = |&arg: &Value| {
                if b.cx.types.part_count(b.type_of(arg)) == b.cx.types.part_count(ty) {
                    b.extract(arg, index)
                } else {
                    arg
                }
            };
            let operands: Args = args.iter().map(part).collect();
            this.build(b, op, b.cx.types.part(ty, index), &operands)
        };
        let parts: Args = (0..b.cx.types.part_count(ty).unwrap_or(0)).map(|index| build_part(b, self, index)).collect();
        b.construct(ty, &parts)
    }

    /// `Extract` or `Insert` with a variable index, which SPIR-V has only for vectors.
    fn index(&mut self, b: &mut Builder, args: &[Value]) -> Value {
        let (index, mut parts) = (args[args.len() - 1], b.parts(args[0]));
        let mut chosen = parts[0];
        for (number, part) in (0..).zip(&mut parts).skip(usize::from(args.len() == 2)) {
            let (is_it, ty) = (b.compare_with(Predicate::Eq, index, number), b.type_of(*part));
            match *args {
                [_, new, _] => *part = self.build(b, Op::Select, ty, &[is_it, new, *part]),
                _ => chosen = self.build(b, Op::Select, ty, &[is_it, *part, chosen]),
            }
        }
        if args.len() == 2 { chosen } else { b.construct(b.type_of(args[0]), &parts) }
    }

    fn intrinsic(
        &mut self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        ty: Type,
        args: &[Value],
        is_long: bool,
    ) -> Option<Value> {
        use Intrinsic::*;
        let (x, op) = (args[0], Op::Intrinsic(intrinsic));
        let (lanes, width) = (b.cx.types.lanes(b.type_of(x)), b.cx.types.bits(b.type_of(x)));
        let is_precise = b.flags.contains(InstFlags::PRECISE) || b.cx.target.ieee_strict;
        Some(match intrinsic {
            Precise | NonUniform => x,
            Any | All if lanes == 1 || is_long => bits::reduce(b, if intrinsic == Any { Or } else { And }, x),
            SDot | UDot | FDot if intrinsic != FDot || lanes == 1 || is_long => {
                let (multiply, add) = if intrinsic == FDot { (FMul, FAdd) } else { (Mul, Add) };
                let products = self.build(b, Op::Binary(multiply), b.type_of(x), args);
                bits::reduce(b, add, products)
            }
            _ if is_long && b.cx.types.lanes(ty) == lanes && !(Cross..=FaceForward).contains(&intrinsic) => {
                self.by_parts(b, op, ty, args)
            }
            WaveAllEqual | F16ToF32 | F32ToF16 | MakeDouble if lanes > 1 => self.by_parts(b, op, ty, args),
            SplitDouble if lanes > 1 => {
                let pair = b.cx.types.tuple(&[Type::I32; 2]);
                let pairs: Args = b.parts(x).into_iter().map(|lane| b.intrinsic(SplitDouble, pair, &[lane])).collect();
                let halves = [0, 1].map(|half| {
                    let lanes: Args = pairs.iter().map(|&pair| b.extract(pair, half)).collect();
                    b.vector(&lanes)
                });
                b.construct(ty, &halves)
            }
            Saturate => {
                let (zero, one) = (b.cx.zero(ty), b.cx.float(ty, 1.0));
                b.append(Op::Intrinsic(FClamp), ty, &[x, zero, one])
            }
            SMad | UMad | FMad if intrinsic != FMad || is_precise => {
                let (multiply, add) = if intrinsic == FMad { (FMul, FAdd) } else { (Mul, Add) };
                let product = b.binary(multiply, x, args[1]);
                b.binary(add, product, args[2])
            }
            Dot2Add => {
                let [u, v] = [args[1], args[2]].map(|pair| b.cast(CastOp::FpExt, pair, Type::F32));
                let dot = b.intrinsic(FDot, ty, &[u, v]);
                b.binary(FAdd, x, dot)
            }
            IsFinite => {
                let [nan, infinite] = [IsNan, IsInf].map(|test| b.intrinsic(test, ty, args));
                let either = b.binary(Or, nan, infinite);
                b.not(either)
            }
            IsNormal => bits::is_normal(b, x),
            CountBits | ReverseBits | FirstBitLow | FirstBitHigh | FirstBitHighSigned if width != 32 => {
                bits::of_other_width(b, intrinsic, x)
            }
            AddCarry => bits::add_with_carry(b, ty, args),
            Msad => bits::masked_difference(b, args),
            Dot4AddI8 | Dot4AddU8 => bits::dot_of_bytes(b, args, intrinsic == Dot4AddI8),
            UnpackS8 | UnpackU8 => {
                let bytes = bits::unpack(b, x, intrinsic == UnpackS8);
                b.cast(CastOp::Trunc, bytes, b.cx.types.scalar(ty))
            }
            Pack8 => bits::pack(b, x, None),
            PackClampS8 => bits::pack(b, x, Some([-128, 127])),
            PackClampU8 => bits::pack(b, x, Some([0, 255])),
            Ddx | Ddy | DdxCoarse | DdyCoarse | DdxFine | DdyFine | Fwidth if width != 32 => {
                let [there, back] =
                    if width < 32 { [CastOp::FpExt, CastOp::FpTrunc] } else { [CastOp::FpTrunc, CastOp::FpExt] };
                let single = b.cast(there, x, Type::F32);
                let derivative = b.math(intrinsic, &[single]);
                b.cast(back, derivative, b.cx.types.scalar(ty))
            }
            QuadAny | QuadAll => [QuadReadAcrossX, QuadReadAcrossY].into_iter().fold(x, |own, read| {
                let other = b.math(read, &[own]);
                b.binary(if intrinsic == QuadAny { Or } else { And }, own, other)
            }),
            WaveMultiPrefixCountBits => {
                let count = b.cast(CastOp::ZExt, x, Type::I32);
                b.intrinsic(WaveMultiPrefixUSum, ty, &[count, args[1]])
            }
            EvaluateSnapped => {
                // Four bits of each offset count sixteenths of a pixel.
                let raised = b.with_int(BinaryOp::Shl, args[1], 28);
                let steps = b.with_int(BinaryOp::AShr, raised, 28);
                let offset = b.cast(CastOp::SiToFp, steps, Type::F32);
                let sixteenth = b.cx.float(b.type_of(offset), 1.0 / 16.0);
                let offset = b.binary(FMul, offset, sixteenth);
                b.append(op, ty, &[x, offset])
            }
            BufferStride => {
                let element = &b.cx.types.as_handle(b.type_of(x))?.element;
                let stride = crate::emit::element_stride(b.cx, element, self.options.layout.storage_rules());
                b.cx.u32(stride)
            }
            SamplePosition => sample_position(b, ty, x, args[1]),
            DispatchMesh if self.options.uses_nv_mesh_shaders() => {
                let area = b.binary(Mul, x, args[1]);
                let count = b.binary(Mul, area, args[2]);
                self.store_builtin(b, BuiltIn::TaskCountNV, count);
                return None;
            }
            _ => return None,
        })
    }
}

/// Vulkan cannot ask where a sample is, so this assumes the standard pattern, as DXC does.
fn sample_position(b: &mut Builder, ty: Type, texture: Value, sample: Value) -> Value {
    let rows = SAMPLE_POSITIONS.map(|position| {
        let lanes = position.map(|sixteenths| b.cx.float(Type::F32, f64::from(sixteenths) / 16.0));
        b.cx.composite(ty, &lanes)
    });
    let table_type = b.cx.types.array(ty, rows.len() as u32);
    let (table, contents) = (b.alloca(table_type), b.cx.composite(table_type, &rows));
    b.store(table, contents);
    let count = b.intrinsic(Intrinsic::SampleCount, Type::I32, &[texture]);
    let (start, is_standard) = (b.with_int(BinaryOp::Sub, count, 1), b.compare_with(Predicate::Ule, count, 16));
    let (index, exists) = (b.binary(Add, start, sample), b.compare(Predicate::Ult, sample, count));
    let (is_known, centre) = (b.binary(And, is_standard, exists), b.cx.u32(0));
    let index = b.select(is_known, index, centre);
    let pointer = b.element(table_type, table, index);
    b.load(ty, pointer)
}

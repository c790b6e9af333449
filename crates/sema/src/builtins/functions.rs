//! The intrinsic functions.

use hlslc_ir::Intrinsic::*;

use super::Lowering::{ByKind, Geometric, Named, Op, Special, Transposed};
use super::atomics::*;
use super::patterns::*;
use super::{
    Builtin, Class, Lowering, Object, Param, Reduction as R, Special as S, Table, Tessellation as Patch, builtins,
};

const fn factors(patch: Patch, reduction: R) -> Lowering {
    Lowering::Tessellation(patch, reduction)
}

pub(crate) static FUNCTIONS: &Table = &Table::new(ROWS);

static ROWS: &[Builtin] = builtins! {
    // Arithmetic.
    abs<Numeric>(x: T) T = Special(S::Abs);
    sign<Numeric>(x: T) INTS = Special(S::Sign);
    min<Numeric>(a: T, b: T) T = ByKind(FMin, SMin, UMin);
    max<Numeric>(a: T, b: T) T = ByKind(FMax, SMax, UMax);
    clamp<Numeric>(x: T, low: T, high: T) T = ByKind(FClamp, SClamp, UClamp);
    mad<Numeric>(a: T, b: T, c: T) T = ByKind(FMad, SMad, UMad);
    fma<Double>(a: T, b: T, c: T) T = Op(Fma);
    saturate<Floating>(x: T) T = Op(Saturate);
    rcp<Floating>(x: T) T = Special(S::Rcp);
    sin<FloatLike>(x: T) T = Op(Sin);
    cos<FloatLike>(x: T) T = Op(Cos);
    tan<FloatLike>(x: T) T = Op(Tan);
    asin<FloatLike>(x: T) T = Op(Asin);
    acos<FloatLike>(x: T) T = Op(Acos);
    atan<FloatLike>(x: T) T = Op(Atan);
    sinh<FloatLike>(x: T) T = Op(Sinh);
    cosh<FloatLike>(x: T) T = Op(Cosh);
    tanh<FloatLike>(x: T) T = Op(Tanh);
    exp<FloatLike>(x: T) T = Op(Exp);
    exp2<FloatLike>(x: T) T = Op(Exp2);
    log<FloatLike>(x: T) T = Op(Log);
    log2<FloatLike>(x: T) T = Op(Log2);
    sqrt<FloatLike>(x: T) T = Op(Sqrt);
    rsqrt<FloatLike>(x: T) T = Op(Rsqrt);
    frac<FloatLike>(x: T) T = Op(Frac);
    floor<FloatLike>(x: T) T = Op(Floor);
    ceil<FloatLike>(x: T) T = Op(Ceil);
    trunc<FloatLike>(x: T) T = Op(Trunc);
    round<FloatLike>(x: T) T = Op(Round);
    degrees<FloatLike>(x: T) T = Op(Degrees);
    radians<FloatLike>(x: T) T = Op(Radians);
    log10<FloatLike>(x: T) T = Special(S::Log10);
    atan2<FloatLike>(y: T, x: T) T = Op(Atan2);
    pow<FloatLike>(x: T, y: T) T = Op(Pow);
    fmod<FloatLike>(a: T, b: T) T = Op(Fmod);
    lerp<FloatLike>(a: T, b: T, t: T) T = Op(Lerp);
    step<FloatLike>(edge: T, x: T) T = Op(Step);
    smoothstep<FloatLike>(low: T, high: T, x: T) T = Op(SmoothStep);
    ldexp<FloatLike>(x: T, exponent: T) T = Special(S::Ldexp);
    frexp<Single>(x: T, exponent: Out(&T)) T = Special(S::Frexp);
    modf<FloatLike>(x: T, whole: Out(&T)) T = Special(S::Modf);
    sincos<FloatLike>(x: T, sine: Out(&T), cosine: Out(&T)) VOID = Special(S::SinCos);
    isnan<FloatLike>(x: T) BOOLS = Op(IsNan);
    isinf<FloatLike>(x: T) BOOLS = Op(IsInf);
    isfinite<FloatLike>(x: T) BOOLS = Op(IsFinite);
    isnormal<FloatLike>(x: T) BOOLS = Op(IsNormal);

    // Logic.
    all(x: T) BOOL = Special(S::All);
    any(x: T) BOOL = Special(S::Any);
    and(a: BOOLS, b: BOOLS) BOOLS = Special(S::And);
    or(a: BOOLS, b: BOOLS) BOOLS = Special(S::Or);
    select(condition: BOOLS, a: T, b: T) T = Special(S::Select);
    select(condition: BOOL, a: Sampler(None), b: Sampler(None)) OWN = Special(S::Select);

    // Bits.
    asfloat<Bits32>(x: T) FLOATS = Special(S::Bitcast);
    asint<Bits32>(x: T) INTS = Special(S::Bitcast);
    asuint<Bits32>(x: T) UINTS = Special(S::Bitcast);
    asuint(x: DOUBLES, low: Out(&UINTS), high: Out(&UINTS)) VOID = Special(S::SplitDouble);
    asdouble(low: UINTS, high: UINTS) DOUBLES = Op(MakeDouble);
    asfloat16<Bits16>(x: T) HALVES = Special(S::Bitcast);
    asint16<Bits16>(x: T) SHORTS = Special(S::Bitcast);
    asuint16<Bits16>(x: T) USHORTS = Special(S::Bitcast);
    f16tof32(bits: UINTS) FLOATS = Op(F16ToF32);
    f32tof16(x: FLOATS) UINTS = Op(F32ToF16);
    countbits<Integer>(x: T) UINTS = Op(CountBits);
    firstbitlow<Integer>(x: T) UINTS = Op(FirstBitLow);
    firstbithigh<Integer>(x: T) UINTS = ByKind(FirstBitHigh, FirstBitHighSigned, FirstBitHigh);
    reversebits<Integer>(x: T) T = Op(ReverseBits);
    AddUint64(a: UINTS, b: UINTS) UINTS = Special(S::AddUint64);
    D3DCOLORtoUBYTE4(color: FLOAT4) INT4 = Special(S::ColorToBytes);
    msad4(reference: UINT, source: UINT2, sum: UINT4) UINT4 = Special(S::Msad4);
    dot4add_u8packed(a: UINT, b: UINT, sum: UINT) UINT = Named(Dot4AddU8);
    dot4add_i8packed(a: UINT, b: UINT, sum: INT) INT = Named(Dot4AddI8);
    dot2add(a: HALF2, b: HALF2, sum: FLOAT) FLOAT = Named(Dot2Add);
    unpack_s8s16(bits: PACKED_S8) SHORT4 = Op(UnpackS8);
    unpack_u8u16(bits: PACKED_U8) USHORT4 = Op(UnpackU8);
    unpack_s8s32(bits: PACKED_S8) INT4 = Op(UnpackS8);
    unpack_u8u32(bits: PACKED_U8) UINT4 = Op(UnpackU8);
    pack_s8<Packable>(lanes: T4) PACKED_S8 = Op(Pack8);
    pack_u8<Packable>(lanes: T4) PACKED_U8 = Op(Pack8);
    pack_clamp_s8<Signed>(lanes: T4) PACKED_S8 = Op(PackClampS8);
    pack_clamp_u8<Signed>(lanes: T4) PACKED_U8 = Op(PackClampU8);

    // Vectors and matrices.
    dot<Numeric>(a: T, b: T) T1 = Special(S::Dot);
    mul<Numeric>(a: OWN, b: OWN) OWN = Special(S::Mul);
    transpose(matrix: OWN) OWN = Special(S::Transpose);
    determinant<FloatLike>(matrix: OWN) OWN = Special(S::Determinant);
    cross<FloatLike>(a: T3, b: T3) T3 = Geometric(Cross);
    length<FloatLike>(x: T) T1 = Geometric(Length);
    distance<FloatLike>(a: T, b: T) T1 = Geometric(Distance);
    normalize<FloatLike>(x: T) T = Geometric(Normalize);
    reflect<FloatLike>(incident: T, normal: T) T = Geometric(Reflect);
    refract<FloatLike>(incident: T, normal: T, eta: T1) T = Geometric(Refract);
    faceforward<FloatLike>(normal: T, incident: T, reference: T) T = Geometric(FaceForward);
    dst<Numeric>(a: T4, b: T4) T4 = Special(S::Dst);
    lit<FloatLike>(n_dot_l: T1, n_dot_h: T1, power: T1) T4 = Special(S::Lit);

    // Memory. `T` is the type of an atomic's destination.
    InterlockedAdd<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = ADD;
    InterlockedAnd<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = AND;
    InterlockedOr<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = OR;
    InterlockedXor<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = XOR;
    InterlockedMin<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = MIN;
    InterlockedMax<Integer>(destination: InOut(&T1), value: T1; original: Out(&T1)) VOID = MAX;
    InterlockedExchange<Numeric>(destination: InOut(&T1), value: T1, original: Out(&T1)) VOID = EXCHANGE;
    InterlockedCompareStore<Integer>(destination: InOut(&T1), expected: T1, value: T1) VOID = COMPARE;
    InterlockedCompareExchange<Integer>(destination: InOut(&T1), expected: T1, value: T1, original: Out(&T1))
        VOID = COMPARE;
    InterlockedCompareStoreFloatBitwise<Single>(destination: InOut(&T1), expected: T1, value: T1) VOID = COMPARE;
    InterlockedCompareExchangeFloatBitwise<Single>(destination: InOut(&T1), expected: T1, value: T1, original: Out(&T1))
        VOID = COMPARE;
    AllMemoryBarrier() VOID = Op(AllMemoryBarrier);
    AllMemoryBarrierWithGroupSync() VOID = Op(AllMemoryBarrierSync);
    DeviceMemoryBarrier() VOID = Op(DeviceMemoryBarrier);
    DeviceMemoryBarrierWithGroupSync() VOID = Op(DeviceMemoryBarrierSync);
    GroupMemoryBarrier() VOID = Op(GroupMemoryBarrier);
    GroupMemoryBarrierWithGroupSync() VOID = Op(GroupMemoryBarrierSync);
    __builtin_hlsl_all_memory_barrier() VOID = Op(AllMemoryBarrier);
    __builtin_hlsl_all_memory_barrier_with_group_sync() VOID = Op(AllMemoryBarrierSync);
    __builtin_hlsl_device_memory_barrier() VOID = Op(DeviceMemoryBarrier);
    __builtin_hlsl_device_memory_barrier_with_group_sync() VOID = Op(DeviceMemoryBarrierSync);
    __builtin_hlsl_group_memory_barrier() VOID = Op(GroupMemoryBarrier);
    __builtin_hlsl_group_memory_barrier_with_group_sync() VOID = Op(GroupMemoryBarrierSync);
    Barrier(memory: UINT, semantics: UINT) VOID = Special(S::Barrier);
    Barrier(resource: OWN, semantics: UINT) VOID = Special(S::Barrier);
    Barrier(records: OWN, semantics: UINT) VOID = Named(NodeBarrier);
    GetRemainingRecursionLevels() UINT = Op(RemainingRecursionLevels);
    CheckAccessFullyMapped(status: UINT) BOOL = Op(IsFullyMapped);
    NonUniformResourceIndex(index: T) T = Op(NonUniform);

    // Waves.
    WaveIsFirstLane() BOOL = Op(WaveIsFirstLane);
    WaveGetLaneIndex() UINT = Op(WaveLaneIndex);
    WaveGetLaneCount() UINT = Op(WaveLaneCount);
    WaveActiveAnyTrue(condition: BOOL) BOOL = Op(WaveAny);
    WaveActiveAllTrue(condition: BOOL) BOOL = Op(WaveAll);
    WaveActiveAllEqual(x: T) BOOLS = Op(WaveAllEqual);
    WaveActiveBallot(condition: BOOL) UINT4 = Op(WaveBallot);
    WaveActiveCountBits(condition: BOOL) UINT = Op(WaveCountBits);
    WavePrefixCountBits(condition: BOOL) UINT = Op(WavePrefixCountBits);
    WaveReadLaneAt(x: T, lane: UINT) T = Op(WaveReadLane);
    WaveReadLaneFirst(x: T) T = Op(WaveReadFirstLane);
    WaveActiveSum<Numeric>(x: T) T = ByKind(WaveSum, WaveSum, WaveUSum);
    WaveActiveProduct<Numeric>(x: T) T = ByKind(WaveProduct, WaveProduct, WaveUProduct);
    WaveActiveMin<Numeric>(x: T) T = ByKind(WaveMin, WaveMin, WaveUMin);
    WaveActiveMax<Numeric>(x: T) T = ByKind(WaveMax, WaveMax, WaveUMax);
    WaveActiveBitAnd<Unsigned>(x: T) T = Op(WaveAnd);
    WaveActiveBitOr<Unsigned>(x: T) T = Op(WaveOr);
    WaveActiveBitXor<Unsigned>(x: T) T = Op(WaveXor);
    WavePrefixSum<Numeric>(x: T) T = ByKind(WavePrefixSum, WavePrefixSum, WavePrefixUSum);
    WavePrefixProduct<Numeric>(x: T) T = ByKind(WavePrefixProduct, WavePrefixProduct, WavePrefixUProduct);
    WaveMatch<Numeric>(x: T) UINT4 = Op(WaveMatch);
    WaveMultiPrefixSum<Numeric>(x: T, mask: UINT4)
        T = ByKind(WaveMultiPrefixSum, WaveMultiPrefixSum, WaveMultiPrefixUSum);
    WaveMultiPrefixProduct<Numeric>(x: T, mask: UINT4)
        T = ByKind(WaveMultiPrefixProduct, WaveMultiPrefixProduct, WaveMultiPrefixUProduct);
    WaveMultiPrefixBitAnd<Integer>(x: T, mask: UINT4) T = Op(WaveMultiPrefixAnd);
    WaveMultiPrefixBitOr<Integer>(x: T, mask: UINT4) T = Op(WaveMultiPrefixOr);
    WaveMultiPrefixBitXor<Integer>(x: T, mask: UINT4) T = Op(WaveMultiPrefixXor);
    WaveMultiPrefixCountBits(condition: BOOL, mask: UINT4) UINT = Op(WaveMultiPrefixCountBits);
    QuadReadLaneAt<Numeric>(x: T, lane: UINT) T = Op(QuadReadLane);
    QuadReadAcrossX<Numeric>(x: T) T = Op(QuadReadAcrossX);
    QuadReadAcrossY<Numeric>(x: T) T = Op(QuadReadAcrossY);
    QuadReadAcrossDiagonal<Numeric>(x: T) T = Op(QuadReadAcrossDiagonal);
    QuadAny(condition: BOOL) BOOL = Op(QuadAny);
    QuadAll(condition: BOOL) BOOL = Op(QuadAll);

    // Pixels.
    ddx<FloatLike>(x: T) T = Op(Ddx);
    ddy<FloatLike>(x: T) T = Op(Ddy);
    ddx_coarse<FloatLike>(x: T) T = Op(DdxCoarse);
    ddy_coarse<FloatLike>(x: T) T = Op(DdyCoarse);
    ddx_fine<FloatLike>(x: T) T = Op(DdxFine);
    ddy_fine<FloatLike>(x: T) T = Op(DdyFine);
    fwidth<FloatLike>(x: T) T = Op(Fwidth);
    clip(x: FLOATS) VOID = Special(S::Clip);
    IsHelperLane() BOOL = Op(IsHelperLane);
    EvaluateAttributeCentroid<Numeric>(input: T) T = Op(EvaluateCentroid);
    EvaluateAttributeAtSample<Numeric>(input: T, sample: UINT) T = Op(EvaluateAtSample);
    EvaluateAttributeSnapped<Numeric>(input: T, offset: INT2) T = Op(EvaluateSnapped);
    GetAttributeAtVertex(input: T, vertex: UINT) T = Op(AttributeAtVertex);
    GetRenderTargetSampleCount() UINT = Op(RenderTargetSampleCount);
    GetRenderTargetSamplePosition(sample: INT) FLOAT2 = Op(RenderTargetSamplePosition);

    // Geometry.
    SetMeshOutputCounts(vertices: UINT, primitives: UINT) VOID = Op(SetMeshOutputCounts);
    DispatchMesh(x: UINT, y: UINT, z: UINT, payload: Record) VOID = Named(DispatchMesh);
    ProcessIsolineTessFactors(detail: FLOAT, density: FLOAT, rounded_detail: Out(&FLOAT), rounded_density: Out(&FLOAT))
        VOID = factors(Patch::Isoline, R::Average);
    ProcessTriTessFactorsAvg(raw: FLOAT3, scale: FLOAT, edges: Out(&FLOAT3), inside: Out(&FLOAT),
        unrounded: Out(&FLOAT)) VOID = factors(Patch::Triangle, R::Average);
    ProcessTriTessFactorsMax(raw: FLOAT3, scale: FLOAT, edges: Out(&FLOAT3), inside: Out(&FLOAT),
        unrounded: Out(&FLOAT)) VOID = factors(Patch::Triangle, R::Max);
    ProcessTriTessFactorsMin(raw: FLOAT3, scale: FLOAT, edges: Out(&FLOAT3), inside: Out(&FLOAT),
        unrounded: Out(&FLOAT)) VOID = factors(Patch::Triangle, R::Min);
    ProcessQuadTessFactorsAvg(raw: FLOAT4, scale: FLOAT, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad, R::Average);
    ProcessQuadTessFactorsMax(raw: FLOAT4, scale: FLOAT, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad, R::Max);
    ProcessQuadTessFactorsMin(raw: FLOAT4, scale: FLOAT, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad, R::Min);
    Process2DQuadTessFactorsAvg(raw: FLOAT4, scale: FLOAT2, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad2D, R::Average);
    Process2DQuadTessFactorsMax(raw: FLOAT4, scale: FLOAT2, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad2D, R::Max);
    Process2DQuadTessFactorsMin(raw: FLOAT4, scale: FLOAT2, edges: Out(&FLOAT4), inside: Out(&FLOAT2),
        unrounded: Out(&FLOAT2)) VOID = factors(Patch::Quad2D, R::Min);

    // Ray tracing.
    TraceRay(scene: Scene, flags: UINT, mask: UINT, hit_offset: UINT, hit_stride: UINT, miss: UINT, ray: Ray,
        payload: InOut(&Record)) VOID = Named(TraceRay);
    ReportHit(t: FLOAT, kind: UINT, attributes: Record) BOOL = Named(ReportHit);
    CallShader(index: UINT, payload: InOut(&Record)) VOID = Named(CallShader);
    dx::HitObject::MakeNop() HIT = Named(ObjectMakeNop);
    dx::HitObject::MakeMiss(flags: UINT, miss: UINT, ray: Ray) HIT = Named(ObjectMakeMiss);
    dx::HitObject::FromRayQuery(source: Query) HIT = Named(ObjectFromQuery);
    dx::HitObject::FromRayQuery(source: Query, kind: UINT, attributes: Record)
        HIT = Named(ObjectFromQueryWithAttributes);
    dx::HitObject::TraceRay(scene: Scene, flags: UINT, mask: UINT, hit_offset: UINT, hit_stride: UINT, miss: UINT,
        ray: Ray, payload: InOut(&Record)) HIT = Named(ObjectTrace);
    dx::HitObject::Invoke(hit: HIT, payload: InOut(&Record)) VOID = Named(ObjectInvoke);
    dx::MaybeReorderThread(hit: HIT) VOID = Named(ReorderThread);
    dx::MaybeReorderThread(hint: UINT, hint_bits: UINT) VOID = Named(ReorderThread);
    dx::MaybeReorderThread(hit: HIT, hint: UINT, hint_bits: UINT) VOID = Named(ReorderThread);
    IgnoreHit() VOID = Op(IgnoreHit);
    AcceptHitAndEndSearch() VOID = Op(AcceptHitAndEndSearch);
    DispatchRaysIndex() UINT3 = Op(DispatchRaysIndex);
    DispatchRaysDimensions() UINT3 = Op(DispatchRaysDimensions);
    WorldRayOrigin() FLOAT3 = Op(WorldRayOrigin);
    WorldRayDirection() FLOAT3 = Op(WorldRayDirection);
    ObjectRayOrigin() FLOAT3 = Op(ObjectRayOrigin);
    ObjectRayDirection() FLOAT3 = Op(ObjectRayDirection);
    RayTMin() FLOAT = Op(RayTMin);
    RayTCurrent() FLOAT = Op(RayTCurrent);
    RayFlags() UINT = Op(RayFlags);
    InstanceIndex() UINT = Op(InstanceIndex);
    InstanceID() UINT = Op(InstanceId);
    GeometryIndex() UINT = Op(GeometryIndex);
    PrimitiveIndex() UINT = Op(PrimitiveIndex);
    HitKind() UINT = Op(HitKind);
    ObjectToWorld() FLOAT3X4 = Named(ObjectToWorld);
    ObjectToWorld3x4() FLOAT3X4 = Named(ObjectToWorld);
    ObjectToWorld4x3() FLOAT4X3 = Transposed(ObjectToWorld, 0);
    WorldToObject() FLOAT3X4 = Named(WorldToObject);
    WorldToObject3x4() FLOAT3X4 = Named(WorldToObject);
    WorldToObject4x3() FLOAT4X3 = Transposed(WorldToObject, 0);

    // Debugging.
    printf(format: OWN) VOID = Special(S::Printf);
    source_mark() VOID = Special(S::Nothing);

    // Vulkan.
    vk::ReadClock(scope: UINT) UINT64 = Op(ReadClock);
    vk::ext_execution_mode(mode: UINT; a: UINT, b: UINT, c: UINT, d: UINT) VOID = Special(S::ExecutionMode);
    vk::ext_execution_mode_id(mode: UINT; a: UINT, b: UINT, c: UINT, d: UINT) VOID = Special(S::ExecutionModeId);
    vk::RawBufferLoad(address: UINT64; alignment: UINT) OWN = Special(S::PhysicalLoad);
    vk::RawBufferStore(address: UINT64, value: OWN; alignment: UINT) VOID = Special(S::PhysicalStore);
};

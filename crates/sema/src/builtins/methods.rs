//! The methods of the built-in classes.

use hlslc_ir::Intrinsic::*;
use hlslc_ir::{HandleFlags, ResourceKind};

use super::Lowering::{Named, NamedWith, Special, Transposed};
use super::atomics::*;
use super::nodes::*;
use super::patterns::*;
use super::{Builtin, Class, Param, Pattern, Special as S, Table, builtins};
use crate::scalar::Scalar;
use crate::types::{Object, ObjectKind};

const ELEMENT: Pattern = Element;
const GATHERED: Pattern = Gathered;
const PLAIN: Pattern = Sampler(Some(false));
const COMPARING: Pattern = Sampler(Some(true));
const UV: Pattern = Coordinates(Scalar::Float, 0);
const TEXEL: Pattern = Coordinates(Scalar::Int, 0);
const SLOPE: Pattern = Spatial(Scalar::Float);
const STATUS: Pattern = Out(&UINT);

macro_rules! receivers {
    ($($name:ident($kind:pat, $flags:pat) = $condition:expr;)*) => {
        $(fn $name(object: &Object) -> bool {
            object.resource().is_some_and(|($kind, $flags)| $condition)
        })*
    };
}

receivers! {
    sampled(kind, flags) = kind.is_texture() && !kind.is_multisampled() && !flags.contains(HandleFlags::WRITABLE);
    texels(kind, flags) = (kind.is_texture() || kind == ResourceKind::TypedBuffer) && !kind.is_multisampled()
        && (flags.contains(HandleFlags::WRITABLE) || !kind.is_texture());
    multisampled(kind, _) = kind.is_texture() && kind.is_multisampled();
    raw(kind, _) = kind == ResourceKind::RawBuffer;
    writable_raw(kind, flags) = kind == ResourceKind::RawBuffer && flags.contains(HandleFlags::WRITABLE);
    structured(kind, flags) =
        kind == ResourceKind::StructuredBuffer && !flags.intersects(HandleFlags::APPEND | HandleFlags::CONSUME);
    appending(_, flags) = flags.contains(HandleFlags::APPEND);
    consuming(_, flags) = flags.contains(HandleFlags::CONSUME);
    feedback(kind, _) = matches!(kind, ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray);
    subpass(kind, _) = kind == ResourceKind::SubpassInput;
    multisampled_subpass(kind, _) = kind == ResourceKind::SubpassInputMS;
    sized(kind, _) = kind as u8 <= ResourceKind::StructuredBuffer as u8
        || matches!(kind, ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray);
    flat(kind, _) = !kind.is_cube();
    not_3d(kind, _) = kind != ResourceKind::Texture3D;
    planar(kind, _) = kind.dimensions() == 2;
    writable(_, flags) = flags.contains(HandleFlags::WRITABLE);
}

fn mipmapped(object: &Object) -> bool {
    sampled(object) && flat(object)
}

fn comparable(object: &Object) -> bool {
    sampled(object) && not_3d(object)
}

fn gatherable(object: &Object) -> bool {
    sampled(object) && (planar(object) || !flat(object))
}

fn sampled_2d(object: &Object) -> bool {
    sampled(object) && planar(object)
}

fn writable_multisampled(object: &Object) -> bool {
    multisampled(object) && writable(object)
}

fn counted(object: &Object) -> bool {
    structured(object) && writable(object)
}

fn stream(object: &Object) -> bool {
    object.kind.stream_primitive().is_some()
}

fn hit(object: &Object) -> bool {
    object.kind == ObjectKind::HitObject
}

fn query(object: &Object) -> bool {
    object.kind == ObjectKind::RayQuery
}

pub(crate) static METHODS: &Table = &Table::new(ROWS);

static ROWS: &[Builtin] = builtins! {
    Load(coordinates: Coordinates(Scalar::Int, 1); offset: Offset, status: STATUS)
        ELEMENT = Special(S::LoadTexel), mipmapped;
    Load(coordinates: TEXEL; status: STATUS) ELEMENT = Named(LoadTexel), texels;
    Load(coordinates: TEXEL, level: INT; status: STATUS) ELEMENT = Named(LoadTexel), writable_multisampled;
    Load(coordinates: TEXEL, level: INT; offset: Offset, status: STATUS) ELEMENT = Named(LoadTexel), multisampled;
    Load(index: INT; status: STATUS) ELEMENT = Special(S::LoadBuffer), structured;
    Load(address: UINT; status: STATUS) OWN = Special(S::LoadBuffer), raw;
    Load2(address: UINT; status: STATUS) UINT2 = Special(S::LoadBuffer), raw;
    Load3(address: UINT; status: STATUS) UINT3 = Special(S::LoadBuffer), raw;
    Load4(address: UINT; status: STATUS) UINT4 = Special(S::LoadBuffer), raw;
    Store(address: UINT, value: OWN) VOID = Special(S::StoreBuffer), writable_raw;
    Store2(address: UINT, value: UINT2) VOID = Special(S::StoreBuffer), writable_raw;
    Store3(address: UINT, value: UINT3) VOID = Special(S::StoreBuffer), writable_raw;
    Store4(address: UINT, value: UINT4) VOID = Special(S::StoreBuffer), writable_raw;
    GetDimensions() VOID = Special(S::Dimensions), sized;
    GetSamplePosition(sample: INT) FLOAT2 = Named(SamplePosition), multisampled;
    IncrementCounter() UINT = NamedWith(UpdateCounter, 1), counted;
    DecrementCounter() UINT = NamedWith(UpdateCounter, -1), counted;
    Append(value: ELEMENT) VOID = Special(S::Append), appending;
    Append(vertex: ELEMENT) VOID = Special(S::Append), stream;
    Consume() ELEMENT = Special(S::Consume), consuming;
    RestartStrip() VOID = Special(S::RestartStrip), stream;
    SubpassLoad() ELEMENT = Named(LoadTexel), subpass;
    SubpassLoad(level: INT) ELEMENT = Named(LoadTexel), multisampled_subpass;

    Sample(sampler: PLAIN, coordinates: UV; offset: Offset, clamp: FLOAT, status: STATUS)
        ELEMENT = Named(Sample), sampled;
    SampleBias(sampler: PLAIN, coordinates: UV, bias: FLOAT; offset: Offset, clamp: FLOAT, status: STATUS)
        ELEMENT = Named(SampleBias), sampled;
    SampleLevel(sampler: PLAIN, coordinates: UV, level: FLOAT; offset: Offset, status: STATUS)
        ELEMENT = Named(SampleLevel), sampled;
    SampleGrad(sampler: PLAIN, coordinates: UV, ddx: SLOPE, ddy: SLOPE; offset: Offset, clamp: FLOAT, status: STATUS)
        ELEMENT = Named(SampleGrad), sampled;
    SampleCmp(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, clamp: FLOAT, status: STATUS)
        FLOAT = Named(SampleCmp), comparable;
    SampleCmpBias(sampler: COMPARING, coordinates: UV, reference: FLOAT, bias: FLOAT;
        offset: Offset, clamp: FLOAT, status: STATUS)
        FLOAT = Named(SampleCmpBias), comparable;
    SampleCmpLevel(sampler: COMPARING, coordinates: UV, reference: FLOAT, level: FLOAT; offset: Offset, status: STATUS)
        FLOAT = Named(SampleCmpLevel), comparable;
    SampleCmpGrad(sampler: COMPARING, coordinates: UV, reference: FLOAT, ddx: SLOPE, ddy: SLOPE;
        offset: Offset, clamp: FLOAT, status: STATUS)
        FLOAT = Named(SampleCmpGrad), comparable;
    SampleCmpLevelZero(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        FLOAT = Named(SampleCmpLevelZero), comparable;
    CalculateLevelOfDetail(sampler: Sampler(None), coordinates: SLOPE) FLOAT = NamedWith(CalculateLod, 1), sampled;
    CalculateLevelOfDetailUnclamped(sampler: Sampler(None), coordinates: SLOPE)
        FLOAT = NamedWith(CalculateLod, 0), sampled;

    Gather(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS)
        GATHERED = NamedWith(Gather, 0), gatherable;
    GatherRed(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS)
        GATHERED = NamedWith(Gather, 0), gatherable;
    GatherRed(sampler: PLAIN, coordinates: UV, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(Gather, 0), sampled_2d;
    GatherGreen(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS)
        GATHERED = NamedWith(Gather, 1), gatherable;
    GatherGreen(sampler: PLAIN, coordinates: UV, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(Gather, 1), sampled_2d;
    GatherBlue(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS)
        GATHERED = NamedWith(Gather, 2), gatherable;
    GatherBlue(sampler: PLAIN, coordinates: UV, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(Gather, 2), sampled_2d;
    GatherAlpha(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS)
        GATHERED = NamedWith(Gather, 3), gatherable;
    GatherAlpha(sampler: PLAIN, coordinates: UV, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(Gather, 3), sampled_2d;
    GatherCmp(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        GATHERED = NamedWith(GatherCmp, 0), gatherable;
    GatherCmpRed(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        GATHERED = NamedWith(GatherCmp, 0), gatherable;
    GatherCmpRed(sampler: COMPARING, coordinates: UV, reference: FLOAT, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(GatherCmp, 0), sampled_2d;
    GatherCmpGreen(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        GATHERED = NamedWith(GatherCmp, 1), gatherable;
    GatherCmpGreen(sampler: COMPARING, coordinates: UV, reference: FLOAT, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(GatherCmp, 1), sampled_2d;
    GatherCmpBlue(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        GATHERED = NamedWith(GatherCmp, 2), gatherable;
    GatherCmpBlue(sampler: COMPARING, coordinates: UV, reference: FLOAT, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(GatherCmp, 2), sampled_2d;
    GatherCmpAlpha(sampler: COMPARING, coordinates: UV, reference: FLOAT; offset: Offset, status: STATUS)
        GATHERED = NamedWith(GatherCmp, 3), gatherable;
    GatherCmpAlpha(sampler: COMPARING, coordinates: UV, reference: FLOAT, offset: INT2, o2: INT2, o3: INT2, o4: INT2;
        status: STATUS) GATHERED = NamedWith(GatherCmp, 3), sampled_2d;
    GatherRaw(sampler: PLAIN, coordinates: UV; offset: Offset, status: STATUS) GATHERED = Named(GatherRaw), sampled_2d;

    WriteSamplerFeedback(texture: OWN, sampler: PLAIN, coordinates: UV; clamp: FLOAT)
        VOID = Named(WriteFeedback), feedback;
    WriteSamplerFeedbackBias(texture: OWN, sampler: PLAIN, coordinates: UV, bias: FLOAT; clamp: FLOAT)
        VOID = Named(WriteFeedbackBias), feedback;
    WriteSamplerFeedbackLevel(texture: OWN, sampler: PLAIN, coordinates: UV, level: FLOAT)
        VOID = Named(WriteFeedbackLevel), feedback;
    WriteSamplerFeedbackGrad(texture: OWN, sampler: PLAIN, coordinates: UV, ddx: SLOPE, ddy: SLOPE; clamp: FLOAT)
        VOID = Named(WriteFeedbackGrad), feedback;

    InterlockedAdd(address: UINT, value: UINT; original: Out(&UINT)) VOID = ADD, writable_raw;
    InterlockedAnd(address: UINT, value: UINT; original: Out(&UINT)) VOID = AND, writable_raw;
    InterlockedOr(address: UINT, value: UINT; original: Out(&UINT)) VOID = OR, writable_raw;
    InterlockedXor(address: UINT, value: UINT; original: Out(&UINT)) VOID = XOR, writable_raw;
    InterlockedMin<Signs32>(address: UINT, value: T1; original: Out(&T1)) VOID = MIN, writable_raw;
    InterlockedMax<Signs32>(address: UINT, value: T1; original: Out(&T1)) VOID = MAX, writable_raw;
    InterlockedAdd64(address: UINT, value: UINT64; original: Out(&UINT64)) VOID = ADD, writable_raw;
    InterlockedAnd64(address: UINT, value: UINT64; original: Out(&UINT64)) VOID = AND, writable_raw;
    InterlockedOr64(address: UINT, value: UINT64; original: Out(&UINT64)) VOID = OR, writable_raw;
    InterlockedXor64(address: UINT, value: UINT64; original: Out(&UINT64)) VOID = XOR, writable_raw;
    InterlockedMin64<Signs64>(address: UINT, value: T1; original: Out(&T1)) VOID = MIN, writable_raw;
    InterlockedMax64<Signs64>(address: UINT, value: T1; original: Out(&T1)) VOID = MAX, writable_raw;
    InterlockedExchange(address: UINT, value: UINT, original: Out(&UINT)) VOID = EXCHANGE, writable_raw;
    InterlockedCompareStore(address: UINT, expected: UINT, value: UINT) VOID = COMPARE, writable_raw;
    InterlockedCompareExchange(address: UINT, expected: UINT, value: UINT, original: Out(&UINT))
        VOID = COMPARE, writable_raw;
    InterlockedExchange64(address: UINT, value: UINT64, original: Out(&UINT64)) VOID = EXCHANGE, writable_raw;
    InterlockedCompareStore64(address: UINT, expected: UINT64, value: UINT64) VOID = COMPARE, writable_raw;
    InterlockedCompareExchange64(address: UINT, expected: UINT64, value: UINT64, original: Out(&UINT64))
        VOID = COMPARE, writable_raw;
    InterlockedExchangeFloat(address: UINT, value: FLOAT, original: Out(&FLOAT)) VOID = EXCHANGE, writable_raw;
    InterlockedCompareStoreFloatBitwise(address: UINT, expected: FLOAT, value: FLOAT) VOID = COMPARE, writable_raw;
    InterlockedCompareExchangeFloatBitwise(address: UINT, expected: FLOAT, value: FLOAT, original: Out(&FLOAT))
        VOID = COMPARE, writable_raw;

    Get() ELEMENT = Named(NodeRecord), one_record;
    Get(; index: UINT) ELEMENT = Named(NodeRecord), record_batch;
    Count() UINT = Named(NodeInputCount), counted_input;
    FinishedCrossGroupSharing() BOOL = Named(NodeFinishSharing), shared_input;
    GetThreadNodeOutputRecords(count: UINT) ELEMENT = Named(NodeThreadRecords), record_output;
    GetGroupNodeOutputRecords(count: UINT) ELEMENT = Named(NodeGroupRecords), record_output;
    ThreadIncrementOutputCount(count: UINT) VOID = Named(NodeThreadIncrement), empty_output;
    GroupIncrementOutputCount(count: UINT) VOID = Named(NodeGroupIncrement), empty_output;
    IsValid() BOOL = Named(NodeOutputIsValid), node_output;
    OutputComplete() VOID = Named(NodeOutputComplete), output_records;

    IsMiss() BOOL = Named(ObjectGetIsMiss), hit;
    IsHit() BOOL = Named(ObjectGetIsHit), hit;
    IsNop() BOOL = Named(ObjectGetIsNop), hit;
    GetRayFlags() UINT = Named(ObjectGetRayFlags), hit;
    GetRayTMin() FLOAT = Named(ObjectGetRayTMin), hit;
    GetRayTCurrent() FLOAT = Named(ObjectGetRayTCurrent), hit;
    GetWorldRayOrigin() FLOAT3 = Named(ObjectGetWorldRayOrigin), hit;
    GetWorldRayDirection() FLOAT3 = Named(ObjectGetWorldRayDirection), hit;
    GetObjectRayOrigin() FLOAT3 = Named(ObjectGetObjectRayOrigin), hit;
    GetObjectRayDirection() FLOAT3 = Named(ObjectGetObjectRayDirection), hit;
    GetObjectToWorld3x4() FLOAT3X4 = Named(ObjectGetObjectToWorld), hit;
    GetObjectToWorld4x3() FLOAT4X3 = Transposed(ObjectGetObjectToWorld, 0), hit;
    GetWorldToObject3x4() FLOAT3X4 = Named(ObjectGetWorldToObject), hit;
    GetWorldToObject4x3() FLOAT4X3 = Transposed(ObjectGetWorldToObject, 0), hit;
    GetGeometryIndex() UINT = Named(ObjectGetGeometryIndex), hit;
    GetInstanceIndex() UINT = Named(ObjectGetInstanceIndex), hit;
    GetInstanceID() UINT = Named(ObjectGetInstanceId), hit;
    GetPrimitiveIndex() UINT = Named(ObjectGetPrimitiveIndex), hit;
    GetHitKind() UINT = Named(ObjectGetHitKind), hit;
    GetShaderTableIndex() UINT = Named(ObjectGetTableIndex), hit;
    GetAttributes(payload: Out(&Record)) VOID = Named(ObjectAttributes), hit;
    SetShaderTableIndex(index: UINT) VOID = Named(ObjectWithTableIndex), hit;
    LoadLocalRootTableConstant(offset: UINT) UINT = Named(ObjectRootConstant), hit;

    TraceRayInline(scene: Scene, flags: UINT, mask: UINT, ray: Ray) VOID = Named(QueryTrace), query;
    Proceed() BOOL = Named(QueryProceed), query;
    Abort() VOID = Named(QueryAbort), query;
    CommitNonOpaqueTriangleHit() VOID = Named(QueryCommitTriangle), query;
    CommitProceduralPrimitiveHit(t: FLOAT) VOID = Named(QueryCommitProcedural), query;
    RayFlags() UINT = Named(QueryRayFlags), query;
    RayTMin() FLOAT = Named(QueryRayTMin), query;
    WorldRayOrigin() FLOAT3 = Named(QueryWorldRayOrigin), query;
    WorldRayDirection() FLOAT3 = Named(QueryWorldRayDirection), query;
    CandidateProceduralPrimitiveNonOpaque() BOOL = Named(QueryProceduralNonOpaque), query;
    CandidateType() UINT = NamedWith(QueryHitType, 0), query;
    CandidateTriangleRayT() FLOAT = NamedWith(QueryRayT, 0), query;
    CandidateTriangleFrontFace() BOOL = NamedWith(QueryFrontFace, 0), query;
    CandidateTriangleBarycentrics() FLOAT2 = NamedWith(QueryBarycentrics, 0), query;
    CandidateInstanceIndex() UINT = NamedWith(QueryInstanceIndex, 0), query;
    CandidateInstanceID() UINT = NamedWith(QueryInstanceId, 0), query;
    CandidateGeometryIndex() UINT = NamedWith(QueryGeometryIndex, 0), query;
    CandidatePrimitiveIndex() UINT = NamedWith(QueryPrimitiveIndex, 0), query;
    CandidateInstanceContributionToHitGroupIndex() UINT = NamedWith(QueryHitGroupOffset, 0), query;
    CandidateObjectRayOrigin() FLOAT3 = NamedWith(QueryObjectRayOrigin, 0), query;
    CandidateObjectRayDirection() FLOAT3 = NamedWith(QueryObjectRayDirection, 0), query;
    CandidateObjectToWorld3x4() FLOAT3X4 = NamedWith(QueryObjectToWorld, 0), query;
    CandidateWorldToObject3x4() FLOAT3X4 = NamedWith(QueryWorldToObject, 0), query;
    CandidateObjectToWorld4x3() FLOAT4X3 = Transposed(QueryObjectToWorld, 0), query;
    CandidateWorldToObject4x3() FLOAT4X3 = Transposed(QueryWorldToObject, 0), query;
    CommittedStatus() UINT = NamedWith(QueryHitType, 1), query;
    CommittedRayT() FLOAT = NamedWith(QueryRayT, 1), query;
    CommittedTriangleFrontFace() BOOL = NamedWith(QueryFrontFace, 1), query;
    CommittedTriangleBarycentrics() FLOAT2 = NamedWith(QueryBarycentrics, 1), query;
    CommittedInstanceIndex() UINT = NamedWith(QueryInstanceIndex, 1), query;
    CommittedInstanceID() UINT = NamedWith(QueryInstanceId, 1), query;
    CommittedGeometryIndex() UINT = NamedWith(QueryGeometryIndex, 1), query;
    CommittedPrimitiveIndex() UINT = NamedWith(QueryPrimitiveIndex, 1), query;
    CommittedInstanceContributionToHitGroupIndex() UINT = NamedWith(QueryHitGroupOffset, 1), query;
    CommittedObjectRayOrigin() FLOAT3 = NamedWith(QueryObjectRayOrigin, 1), query;
    CommittedObjectRayDirection() FLOAT3 = NamedWith(QueryObjectRayDirection, 1), query;
    CommittedObjectToWorld3x4() FLOAT3X4 = NamedWith(QueryObjectToWorld, 1), query;
    CommittedWorldToObject3x4() FLOAT3X4 = NamedWith(QueryWorldToObject, 1), query;
    CommittedObjectToWorld4x3() FLOAT4X3 = Transposed(QueryObjectToWorld, 1), query;
    CommittedWorldToObject4x3() FLOAT4X3 = Transposed(QueryWorldToObject, 1), query;
};

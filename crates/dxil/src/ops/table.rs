//! The table of DXIL operations.

use hlslc_ir::{Effects, ShaderModel, Type};

use super::Stages;

/// What an operation returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Returns {
    Void,
    Overload,
    Bool,
    I32,
    F32,
    Handle,
    HitObject,
    /// A pointer to the overload.
    Pointer,
    /// Likewise, in a record.
    RecordPointer,
    NodeHandle,
    RecordHandle,
    /// Four of the overload, and a status.
    Texel,
    /// Sixteen bytes of the overload.
    Row,
    /// Four of the overload.
    Unpacked,
    Dimensions,
    SamplePosition,
    WaveMask,
    Carry,
    Halves,
}

/// The function attribute that an operation has besides `nounwind`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Attribute {
    None,
    ReadNone,
    ReadOnly,
    NoDuplicate,
    NoReturn,
    ArgumentMemory,
}

pub struct Row {
    /// Operations of one class share a function, `dx.op.<class>.<overload>`.
    pub class: &'static str,
    /// `h`alf, `f`loat, `d`ouble, `1` bit, 16-bit `w`ord, `i`nt, `l`ong, or a `u`ser's struct.
    overloads: &'static str,
    pub returns: Returns,
    pub attribute: Attribute,
    pub stages: Stages,
    pub since: ShaderModel,
}

macro_rules! operations {
    ($($op:ident = $code:literal, $class:literal, $overloads:literal, $returns:ident, $attribute:ident,
        $stages:ident, $since:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub enum DxOp { $($op = $code,)* }

        impl DxOp {
            pub fn from_code(code: u32) -> Option<DxOp> {
                match code {
                    $($code => Some(DxOp::$op),)*
                    _ => None,
                }
            }

            pub fn row(self) -> &'static Row {
                match self {
                    $(DxOp::$op => &Row {
                        class: $class,
                        overloads: $overloads,
                        returns: Returns::$returns,
                        attribute: Attribute::$attribute,
                        stages: Stages::$stages,
                        since: ShaderModel($since),
                    },)*
                }
            }
        }
    };
}

impl DxOp {
    pub fn has_overload(self, overload: Type) -> bool {
        let overloads = self.row().overloads.as_bytes();
        let letter = match overload {
            Type::VOID => return overloads.is_empty(),
            Type::F16 => b'h',
            Type::F32 => b'f',
            Type::F64 => b'd',
            Type::BOOL => b'1',
            Type::I16 => b'w',
            Type::I32 => b'i',
            Type::I64 => b'l',
            _ => b'u',
        };
        overloads.contains(&letter)
    }

    pub fn is_wave_operation(self) -> bool {
        use DxOp::*;
        (WaveIsFirstLane..=WavePrefixBitCount).contains(&self) && !matches!(self, LegacyF32ToF16 | LegacyF16ToF32)
            || matches!(self, WaveMatch | WaveMultiPrefixOp | WaveMultiPrefixBitCount | QuadVote)
    }

    /// Whether the result depends on the other lanes of a quad through a derivative.
    pub fn takes_derivatives(self) -> bool {
        self.row().stages == Stages::QUADS && !self.is_wave_operation()
    }

    /// The least shader model of a library function with this operation: a linker rewrites some for older ones.
    pub fn since_when_linked(self) -> ShaderModel {
        use DxOp::*;
        match self {
            RawBufferLoad | RawBufferStore | CreateHandleForLib | AnnotateHandle | CreateHandleFromBinding => {
                ShaderModel(0)
            }
            QuadVote | BarrierByMemoryType => ShaderModel(0),
            _ => self.row().since,
        }
    }

    pub fn effects(self) -> Effects {
        match self.row().attribute {
            _ if self.is_wave_operation() => Effects::Convergent,
            Attribute::ReadNone => Effects::Pure,
            Attribute::ReadOnly => Effects::Read,
            _ => Effects::Write,
        }
    }
}

operations! {
    LoadInput = 4, "loadInput", "hfwi", Overload, ReadNone, ANY, 0;
    StoreOutput = 5, "storeOutput", "hfwi", Void, None, ANY, 0;
    FAbs = 6, "unary", "hfd", Overload, ReadNone, ANY, 0;
    Saturate = 7, "unary", "hfd", Overload, ReadNone, ANY, 0;
    IsNaN = 8, "isSpecialFloat", "hf", Bool, ReadNone, ANY, 0;
    IsInf = 9, "isSpecialFloat", "hf", Bool, ReadNone, ANY, 0;
    IsFinite = 10, "isSpecialFloat", "hf", Bool, ReadNone, ANY, 0;
    IsNormal = 11, "isSpecialFloat", "hf", Bool, ReadNone, ANY, 0;
    Cos = 12, "unary", "hf", Overload, ReadNone, ANY, 0;
    Sin = 13, "unary", "hf", Overload, ReadNone, ANY, 0;
    Tan = 14, "unary", "hf", Overload, ReadNone, ANY, 0;
    Acos = 15, "unary", "hf", Overload, ReadNone, ANY, 0;
    Asin = 16, "unary", "hf", Overload, ReadNone, ANY, 0;
    Atan = 17, "unary", "hf", Overload, ReadNone, ANY, 0;
    Hcos = 18, "unary", "hf", Overload, ReadNone, ANY, 0;
    Hsin = 19, "unary", "hf", Overload, ReadNone, ANY, 0;
    Htan = 20, "unary", "hf", Overload, ReadNone, ANY, 0;
    Exp = 21, "unary", "hf", Overload, ReadNone, ANY, 0;
    Frc = 22, "unary", "hf", Overload, ReadNone, ANY, 0;
    Log = 23, "unary", "hf", Overload, ReadNone, ANY, 0;
    Sqrt = 24, "unary", "hf", Overload, ReadNone, ANY, 0;
    Rsqrt = 25, "unary", "hf", Overload, ReadNone, ANY, 0;
    RoundNearest = 26, "unary", "hf", Overload, ReadNone, ANY, 0;
    RoundDown = 27, "unary", "hf", Overload, ReadNone, ANY, 0;
    RoundUp = 28, "unary", "hf", Overload, ReadNone, ANY, 0;
    RoundToZero = 29, "unary", "hf", Overload, ReadNone, ANY, 0;
    Bfrev = 30, "unary", "wil", Overload, ReadNone, ANY, 0;
    Countbits = 31, "unaryBits", "wil", I32, ReadNone, ANY, 0;
    FirstbitLo = 32, "unaryBits", "wil", I32, ReadNone, ANY, 0;
    FirstbitHi = 33, "unaryBits", "wil", I32, ReadNone, ANY, 0;
    FirstbitSHi = 34, "unaryBits", "wil", I32, ReadNone, ANY, 0;
    FMax = 35, "binary", "hfd", Overload, ReadNone, ANY, 0;
    FMin = 36, "binary", "hfd", Overload, ReadNone, ANY, 0;
    IMax = 37, "binary", "wil", Overload, ReadNone, ANY, 0;
    IMin = 38, "binary", "wil", Overload, ReadNone, ANY, 0;
    UMax = 39, "binary", "wil", Overload, ReadNone, ANY, 0;
    UMin = 40, "binary", "wil", Overload, ReadNone, ANY, 0;
    UAddc = 44, "binaryWithCarryOrBorrow", "i", Carry, ReadNone, ANY, 0;
    FMad = 46, "tertiary", "hfd", Overload, ReadNone, ANY, 0;
    Fma = 47, "tertiary", "d", Overload, ReadNone, ANY, 0;
    IMad = 48, "tertiary", "wil", Overload, ReadNone, ANY, 0;
    UMad = 49, "tertiary", "wil", Overload, ReadNone, ANY, 0;
    Msad = 50, "tertiary", "i", Overload, ReadNone, ANY, 0;
    Dot2 = 54, "dot2", "hf", Overload, ReadNone, ANY, 0;
    Dot3 = 55, "dot3", "hf", Overload, ReadNone, ANY, 0;
    Dot4 = 56, "dot4", "hf", Overload, ReadNone, ANY, 0;
    CreateHandle = 57, "createHandle", "", Handle, ReadOnly, ANY, 0;
    CBufferLoadLegacy = 59, "cbufferLoadLegacy", "hfdwil", Row, ReadOnly, ANY, 0;
    Sample = 60, "sample", "hfwi", Texel, ReadOnly, QUADS, 0;
    SampleBias = 61, "sampleBias", "hfwi", Texel, ReadOnly, QUADS, 0;
    SampleLevel = 62, "sampleLevel", "hfwi", Texel, ReadOnly, ANY, 0;
    SampleGrad = 63, "sampleGrad", "hfwi", Texel, ReadOnly, ANY, 0;
    SampleCmp = 64, "sampleCmp", "hf", Texel, ReadOnly, QUADS, 0;
    SampleCmpLevelZero = 65, "sampleCmpLevelZero", "hf", Texel, ReadOnly, ANY, 0;
    TextureLoad = 66, "textureLoad", "hfwi", Texel, ReadOnly, ANY, 0;
    TextureStore = 67, "textureStore", "hfwi", Void, None, ANY, 0;
    BufferLoad = 68, "bufferLoad", "hfwi", Texel, ReadOnly, ANY, 0;
    BufferStore = 69, "bufferStore", "hfwi", Void, None, ANY, 0;
    BufferUpdateCounter = 70, "bufferUpdateCounter", "", I32, None, ANY, 0;
    CheckAccessFullyMapped = 71, "checkAccessFullyMapped", "i", Bool, ReadOnly, ANY, 0;
    GetDimensions = 72, "getDimensions", "", Dimensions, ReadOnly, ANY, 0;
    TextureGather = 73, "textureGather", "hfwi", Texel, ReadOnly, ANY, 0;
    TextureGatherCmp = 74, "textureGatherCmp", "hfwi", Texel, ReadOnly, ANY, 0;
    Texture2DMSGetSamplePosition = 75, "texture2DMSGetSamplePosition", "", SamplePosition, ReadOnly, ANY, 0;
    RenderTargetGetSamplePosition = 76, "renderTargetGetSamplePosition", "", SamplePosition, ReadOnly, PIXEL, 0;
    RenderTargetGetSampleCount = 77, "renderTargetGetSampleCount", "", I32, ReadOnly, PIXEL, 0;
    AtomicBinOp = 78, "atomicBinOp", "li", Overload, None, ANY, 0;
    AtomicCompareExchange = 79, "atomicCompareExchange", "li", Overload, None, ANY, 0;
    Barrier = 80, "barrier", "", Void, NoDuplicate, ANY, 0;
    CalculateLOD = 81, "calculateLOD", "f", F32, ReadOnly, QUADS, 0;
    Discard = 82, "discard", "", Void, None, PIXEL, 0;
    DerivCoarseX = 83, "unary", "hf", Overload, ReadNone, QUADS, 0;
    DerivCoarseY = 84, "unary", "hf", Overload, ReadNone, QUADS, 0;
    DerivFineX = 85, "unary", "hf", Overload, ReadNone, QUADS, 0;
    DerivFineY = 86, "unary", "hf", Overload, ReadNone, QUADS, 0;
    EvalSnapped = 87, "evalSnapped", "hf", Overload, ReadNone, PIXEL, 0;
    EvalSampleIndex = 88, "evalSampleIndex", "hf", Overload, ReadNone, PIXEL, 0;
    EvalCentroid = 89, "evalCentroid", "hf", Overload, ReadNone, PIXEL, 0;
    SampleIndex = 90, "sampleIndex", "i", Overload, ReadNone, PIXEL, 0;
    Coverage = 91, "coverage", "i", Overload, ReadNone, PIXEL, 0;
    InnerCoverage = 92, "innerCoverage", "i", Overload, ReadNone, PIXEL, 0;
    ThreadId = 93, "threadId", "i", Overload, ReadNone, GROUPS, 0;
    GroupId = 94, "groupId", "i", Overload, ReadNone, GROUPS, 0;
    ThreadIdInGroup = 95, "threadIdInGroup", "i", Overload, ReadNone, GROUPS, 0;
    FlattenedThreadIdInGroup = 96, "flattenedThreadIdInGroup", "i", Overload, ReadNone, GROUPS, 0;
    EmitStream = 97, "emitStream", "", Void, None, GEOMETRY, 0;
    CutStream = 98, "cutStream", "", Void, None, GEOMETRY, 0;
    GSInstanceID = 100, "gsInstanceID", "i", Overload, ReadNone, GEOMETRY, 0;
    MakeDouble = 101, "makeDouble", "d", Overload, ReadNone, ANY, 0;
    SplitDouble = 102, "splitDouble", "d", Halves, ReadNone, ANY, 0;
    LoadOutputControlPoint = 103, "loadOutputControlPoint", "hfwi", Overload, ReadNone, PATCH, 0;
    LoadPatchConstant = 104, "loadPatchConstant", "hfwi", Overload, ReadNone, PATCH, 0;
    DomainLocation = 105, "domainLocation", "f", Overload, ReadNone, DOMAIN, 0;
    StorePatchConstant = 106, "storePatchConstant", "hfwi", Void, None, HULL, 0;
    OutputControlPointID = 107, "outputControlPointID", "i", Overload, ReadNone, HULL, 0;
    PrimitiveID = 108, "primitiveID", "i", Overload, ReadNone, PRIMITIVES, 0;
    WaveIsFirstLane = 110, "waveIsFirstLane", "", Bool, None, ANY, 0;
    WaveGetLaneIndex = 111, "waveGetLaneIndex", "", I32, ReadOnly, ANY, 0;
    WaveGetLaneCount = 112, "waveGetLaneCount", "", I32, ReadNone, ANY, 0;
    WaveAnyTrue = 113, "waveAnyTrue", "", Bool, None, ANY, 0;
    WaveAllTrue = 114, "waveAllTrue", "", Bool, None, ANY, 0;
    WaveActiveAllEqual = 115, "waveActiveAllEqual", "hfd1wil", Bool, None, ANY, 0;
    WaveActiveBallot = 116, "waveActiveBallot", "", WaveMask, None, ANY, 0;
    WaveReadLaneAt = 117, "waveReadLaneAt", "hfd1wil", Overload, None, ANY, 0;
    WaveReadLaneFirst = 118, "waveReadLaneFirst", "hfd1wil", Overload, None, ANY, 0;
    WaveActiveOp = 119, "waveActiveOp", "hfd1wil", Overload, None, ANY, 0;
    WaveActiveBit = 120, "waveActiveBit", "wil", Overload, None, ANY, 0;
    WavePrefixOp = 121, "wavePrefixOp", "hfdwil", Overload, None, ANY, 0;
    QuadReadLaneAt = 122, "quadReadLaneAt", "hfd1wil", Overload, None, QUADS, 0;
    QuadOp = 123, "quadOp", "hfdwil", Overload, None, QUADS, 0;
    LegacyF32ToF16 = 130, "legacyF32ToF16", "", I32, ReadNone, ANY, 0;
    LegacyF16ToF32 = 131, "legacyF16ToF32", "", F32, ReadNone, ANY, 0;
    WaveAllBitCount = 135, "waveAllOp", "", I32, None, ANY, 0;
    WavePrefixBitCount = 136, "wavePrefixOp", "", I32, None, ANY, 0;
    AttributeAtVertex = 137, "attributeAtVertex", "hfiw", Overload, ReadNone, PIXEL, 1;
    ViewID = 138, "viewID", "i", Overload, ReadNone, VIEWS, 1;
    RawBufferLoad = 139, "rawBufferLoad", "hfwidl", Texel, ReadOnly, ANY, 2;
    RawBufferStore = 140, "rawBufferStore", "hfwidl", Void, None, ANY, 2;
    InstanceID = 141, "instanceID", "i", Overload, ReadNone, HITS, 3;
    InstanceIndex = 142, "instanceIndex", "i", Overload, ReadNone, HITS, 3;
    HitKind = 143, "hitKind", "i", Overload, ReadNone, HITS, 3;
    RayFlags = 144, "rayFlags", "i", Overload, ReadNone, RAYS, 3;
    DispatchRaysIndex = 145, "dispatchRaysIndex", "i", Overload, ReadNone, RAY_TRACING, 3;
    DispatchRaysDimensions = 146, "dispatchRaysDimensions", "i", Overload, ReadNone, RAY_TRACING, 3;
    WorldRayOrigin = 147, "worldRayOrigin", "f", Overload, ReadNone, RAYS, 3;
    WorldRayDirection = 148, "worldRayDirection", "f", Overload, ReadNone, RAYS, 3;
    ObjectRayOrigin = 149, "objectRayOrigin", "f", Overload, ReadNone, HITS, 3;
    ObjectRayDirection = 150, "objectRayDirection", "f", Overload, ReadNone, HITS, 3;
    ObjectToWorld = 151, "objectToWorld", "f", Overload, ReadNone, HITS, 3;
    WorldToObject = 152, "worldToObject", "f", Overload, ReadNone, HITS, 3;
    RayTMin = 153, "rayTMin", "f", Overload, ReadNone, RAYS, 3;
    RayTCurrent = 154, "rayTCurrent", "f", Overload, ReadOnly, RAYS, 3;
    IgnoreHit = 155, "ignoreHit", "", Void, NoReturn, ANY_HIT, 3;
    AcceptHitAndEndSearch = 156, "acceptHitAndEndSearch", "", Void, NoReturn, ANY_HIT, 3;
    TraceRay = 157, "traceRay", "u", Void, None, TRACERS, 3;
    ReportHit = 158, "reportHit", "u", Bool, None, INTERSECTORS, 3;
    CallShader = 159, "callShader", "u", Void, None, CALLERS, 3;
    CreateHandleForLib = 160, "createHandleForLib", "u", Handle, ReadOnly, ANY, 3;
    PrimitiveIndex = 161, "primitiveIndex", "i", Overload, ReadNone, HITS, 3;
    Dot2AddHalf = 162, "dot2AddHalf", "f", Overload, ReadNone, ANY, 4;
    Dot4AddI8Packed = 163, "dot4AddPacked", "i", Overload, ReadNone, ANY, 4;
    Dot4AddU8Packed = 164, "dot4AddPacked", "i", Overload, ReadNone, ANY, 4;
    WaveMatch = 165, "waveMatch", "hfdwil", WaveMask, None, ANY, 5;
    WaveMultiPrefixOp = 166, "waveMultiPrefixOp", "hfdwil", Overload, None, ANY, 5;
    WaveMultiPrefixBitCount = 167, "waveMultiPrefixBitCount", "", I32, None, ANY, 5;
    SetMeshOutputCounts = 168, "setMeshOutputCounts", "", Void, None, MESH, 5;
    EmitIndices = 169, "emitIndices", "", Void, None, MESH, 5;
    GetMeshPayload = 170, "getMeshPayload", "u", Pointer, ReadOnly, MESH, 5;
    StoreVertexOutput = 171, "storeVertexOutput", "hfwi", Void, None, MESH, 5;
    StorePrimitiveOutput = 172, "storePrimitiveOutput", "hfwi", Void, None, MESH, 5;
    DispatchMesh = 173, "dispatchMesh", "u", Void, None, AMPLIFICATION, 5;
    WriteSamplerFeedback = 174, "writeSamplerFeedback", "", Void, None, FEEDBACK, 5;
    WriteSamplerFeedbackBias = 175, "writeSamplerFeedbackBias", "", Void, None, FEEDBACK, 5;
    WriteSamplerFeedbackLevel = 176, "writeSamplerFeedbackLevel", "", Void, None, ANY, 5;
    WriteSamplerFeedbackGrad = 177, "writeSamplerFeedbackGrad", "", Void, None, ANY, 5;
    AllocateRayQuery = 178, "allocateRayQuery", "", I32, None, ANY, 5;
    QueryTraceRayInline = 179, "rayQuery_TraceRayInline", "", Void, None, ANY, 5;
    QueryProceed = 180, "rayQuery_Proceed", "1", Overload, None, ANY, 5;
    QueryAbort = 181, "rayQuery_Abort", "", Void, None, ANY, 5;
    QueryCommitNonOpaqueTriangleHit = 182, "rayQuery_CommitNonOpaqueTriangleHit", "", Void, None, ANY, 5;
    QueryCommitProceduralHit = 183, "rayQuery_CommitProceduralPrimitiveHit", "", Void, None, ANY, 5;
    QueryCommittedStatus = 184, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidateType = 185, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidateObjectToWorld = 186, "rayQuery_StateMatrix", "f", Overload, ReadOnly, ANY, 5;
    QueryCandidateWorldToObject = 187, "rayQuery_StateMatrix", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedObjectToWorld = 188, "rayQuery_StateMatrix", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedWorldToObject = 189, "rayQuery_StateMatrix", "f", Overload, ReadOnly, ANY, 5;
    QueryCandidateProceduralNonOpaque = 190, "rayQuery_StateScalar", "1", Overload, ReadOnly, ANY, 5;
    QueryCandidateTriangleFrontFace = 191, "rayQuery_StateScalar", "1", Overload, ReadOnly, ANY, 5;
    QueryCommittedTriangleFrontFace = 192, "rayQuery_StateScalar", "1", Overload, ReadOnly, ANY, 5;
    QueryCandidateTriangleBarycentrics = 193, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedTriangleBarycentrics = 194, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryRayFlags = 195, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryWorldRayOrigin = 196, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryWorldRayDirection = 197, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryRayTMin = 198, "rayQuery_StateScalar", "f", Overload, ReadOnly, ANY, 5;
    QueryCandidateTriangleRayT = 199, "rayQuery_StateScalar", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedRayT = 200, "rayQuery_StateScalar", "f", Overload, ReadOnly, ANY, 5;
    QueryCandidateInstanceIndex = 201, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidateInstanceID = 202, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidateGeometryIndex = 203, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidatePrimitiveIndex = 204, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCandidateObjectRayOrigin = 205, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryCandidateObjectRayDirection = 206, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedInstanceIndex = 207, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCommittedInstanceID = 208, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCommittedGeometryIndex = 209, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCommittedPrimitiveIndex = 210, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCommittedObjectRayOrigin = 211, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    QueryCommittedObjectRayDirection = 212, "rayQuery_StateVector", "f", Overload, ReadOnly, ANY, 5;
    GeometryIndex = 213, "geometryIndex", "i", Overload, ReadNone, HITS, 5;
    QueryCandidateHitGroupOffset = 214, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    QueryCommittedHitGroupOffset = 215, "rayQuery_StateScalar", "i", Overload, ReadOnly, ANY, 5;
    AnnotateHandle = 216, "annotateHandle", "", Handle, ReadNone, ANY, 6;
    CreateHandleFromBinding = 217, "createHandleFromBinding", "", Handle, ReadNone, ANY, 6;
    CreateHandleFromHeap = 218, "createHandleFromHeap", "", Handle, ReadNone, ANY, 6;
    Unpack4x8 = 219, "unpack4x8", "iw", Unpacked, ReadNone, ANY, 6;
    Pack4x8 = 220, "pack4x8", "iw", I32, ReadNone, ANY, 6;
    IsHelperLane = 221, "isHelperLane", "1", Overload, ReadOnly, ANY, 6;
    QuadVote = 222, "quadVote", "1", Bool, None, QUADS, 7;
    TextureGatherRaw = 223, "textureGatherRaw", "wil", Texel, ReadOnly, ANY, 7;
    SampleCmpLevel = 224, "sampleCmpLevel", "hf", Texel, ReadOnly, ANY, 7;
    TextureStoreSample = 225, "textureStoreSample", "hfwi", Void, None, ANY, 7;
    AllocateNodeOutputRecords = 238, "allocateNodeOutputRecords", "", RecordHandle, None, NODE, 8;
    GetNodeRecordPtr = 239, "getNodeRecordPtr", "u", RecordPointer, ReadNone, NODE, 8;
    IncrementOutputCount = 240, "incrementOutputCount", "", Void, None, NODE, 8;
    OutputComplete = 241, "outputComplete", "", Void, None, NODE, 8;
    GetInputRecordCount = 242, "getInputRecordCount", "", I32, ReadOnly, NODE, 8;
    FinishedCrossGroupSharing = 243, "finishedCrossGroupSharing", "", Bool, None, NODE, 8;
    BarrierByMemoryType = 244, "barrierByMemoryType", "", Void, NoDuplicate, ANY, 8;
    BarrierByMemoryHandle = 245, "barrierByMemoryHandle", "", Void, NoDuplicate, ANY, 8;
    BarrierByNodeRecordHandle = 246, "barrierByNodeRecordHandle", "", Void, NoDuplicate, NODE, 8;
    CreateNodeOutputHandle = 247, "createNodeOutputHandle", "", NodeHandle, ReadNone, NODE, 8;
    IndexNodeHandle = 248, "indexNodeHandle", "", NodeHandle, ReadNone, NODE, 8;
    AnnotateNodeHandle = 249, "annotateNodeHandle", "", NodeHandle, ReadNone, NODE, 8;
    CreateNodeInputRecordHandle = 250, "createNodeInputRecordHandle", "", RecordHandle, ReadNone, NODE, 8;
    AnnotateNodeRecordHandle = 251, "annotateNodeRecordHandle", "", RecordHandle, ReadNone, NODE, 8;
    NodeOutputIsValid = 252, "nodeOutputIsValid", "", Bool, ReadOnly, NODE, 8;
    GetRemainingRecursionLevels = 253, "getRemainingRecursionLevels", "", I32, ReadOnly, NODE, 8;
    SampleCmpGrad = 254, "sampleCmpGrad", "hf", Texel, ReadOnly, ANY, 8;
    SampleCmpBias = 255, "sampleCmpBias", "hf", Texel, ReadOnly, QUADS, 8;
    StartVertexLocation = 256, "startVertexLocation", "i", Overload, ReadNone, VERTEX, 8;
    StartInstanceLocation = 257, "startInstanceLocation", "i", Overload, ReadNone, VERTEX, 8;
    AllocateRayQuery2 = 258, "allocateRayQuery2", "", I32, None, ANY, 9;
    HitObjectTraceRay = 262, "hitObject_TraceRay", "u", HitObject, None, TRACERS, 9;
    HitObjectFromRayQuery = 263, "hitObject_FromRayQuery", "", HitObject, ReadOnly, TRACERS, 9;
    HitObjectFromRayQueryWithAttrs = 264, "hitObject_FromRayQueryWithAttrs", "u", HitObject, ReadOnly, TRACERS, 9;
    HitObjectMakeMiss = 265, "hitObject_MakeMiss", "", HitObject, ReadNone, TRACERS, 9;
    HitObjectMakeNop = 266, "hitObject_MakeNop", "", HitObject, ReadNone, TRACERS, 9;
    HitObjectInvoke = 267, "hitObject_Invoke", "u", Void, None, TRACERS, 9;
    MaybeReorderThread = 268, "maybeReorderThread", "", Void, None, GENERATORS, 9;
    HitObjectIsMiss = 269, "hitObject_StateScalar", "1", Overload, ReadNone, TRACERS, 9;
    HitObjectIsHit = 270, "hitObject_StateScalar", "1", Overload, ReadNone, TRACERS, 9;
    HitObjectIsNop = 271, "hitObject_StateScalar", "1", Overload, ReadNone, TRACERS, 9;
    HitObjectRayFlags = 272, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectRayTMin = 273, "hitObject_StateScalar", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectRayTCurrent = 274, "hitObject_StateScalar", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectWorldRayOrigin = 275, "hitObject_StateVector", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectWorldRayDirection = 276, "hitObject_StateVector", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectObjectRayOrigin = 277, "hitObject_StateVector", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectObjectRayDirection = 278, "hitObject_StateVector", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectObjectToWorld = 279, "hitObject_StateMatrix", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectWorldToObject = 280, "hitObject_StateMatrix", "f", Overload, ReadNone, TRACERS, 9;
    HitObjectGeometryIndex = 281, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectInstanceIndex = 282, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectInstanceId = 283, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectPrimitiveIndex = 284, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectHitKind = 285, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectTableIndex = 286, "hitObject_StateScalar", "i", Overload, ReadNone, TRACERS, 9;
    HitObjectSetTableIndex = 287, "hitObject_SetShaderTableIndex", "", HitObject, ReadNone, TRACERS, 9;
    HitObjectRootConstant = 288, "hitObject_LoadLocalRootTableConstant", "", I32, ReadOnly, TRACERS, 9;
    HitObjectAttributes = 289, "hitObject_Attributes", "u", Void, ArgumentMemory, TRACERS, 9;
}

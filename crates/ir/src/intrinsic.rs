//! The table of target-neutral operations. Kindred rows stay together, because passes test for ranges of them.

use serde::{Deserialize, Serialize};

use crate::Effects;

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident($($operand:ident),*) $effects:ident $name:literal;)*) => {
        /// A row gives the operands, the effects and the name in LLVM text, where `*` stands for `llvm.dx` or
        /// `llvm.spv`. Unless a row says otherwise, it works lane by lane on scalars and vectors of one type.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Serialize, Deserialize)]
        #[repr(u32)]
        pub enum Intrinsic { $($(#[$doc])* $variant,)* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$variant,)*];

            #[inline]
            pub fn effects(self) -> Effects {
                match self { $(Self::$variant => Effects::$effects,)* }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The operands' names. A last one called `rest` stands for any number.
            pub fn operands(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$(stringify!($operand)),*],)* }
            }
        }
    };
}

intrinsics! {
    // Floats.
    FAbs(x) Pure "llvm.fabs";
    Saturate(x) Pure "*.saturate";
    Sin(x) Pure "llvm.sin";
    Cos(x) Pure "llvm.cos";
    Tan(x) Pure "llvm.tan";
    Asin(x) Pure "llvm.asin";
    Acos(x) Pure "llvm.acos";
    Atan(x) Pure "llvm.atan";
    Atan2(y, x) Pure "llvm.atan2";
    Sinh(x) Pure "llvm.sinh";
    Cosh(x) Pure "llvm.cosh";
    Tanh(x) Pure "llvm.tanh";
    Exp(x) Pure "llvm.exp";
    Exp2(x) Pure "llvm.exp2";
    Log(x) Pure "llvm.log";
    Log2(x) Pure "llvm.log2";
    Pow(x, y) Pure "llvm.pow";
    Sqrt(x) Pure "llvm.sqrt";
    Rsqrt(x) Pure "*.rsqrt";
    Frac(x) Pure "*.frac";
    Floor(x) Pure "llvm.floor";
    Ceil(x) Pure "llvm.ceil";
    Trunc(x) Pure "llvm.trunc";
    Round(x) Pure "llvm.roundeven";
    Degrees(x) Pure "*.degrees";
    Radians(x) Pure "*.radians";
    FMin(a, b) Pure "llvm.minnum";
    FMax(a, b) Pure "llvm.maxnum";
    FClamp(x, low, high) Pure "*.nclamp";
    /// Fused or not, as the device likes.
    FMad(a, b, c) Pure "llvm.fmuladd";
    Fma(a, b, c) Pure "llvm.fma";
    /// HLSL's `fmod`.
    Fmod(a, b) Pure "hlslc.fmod";
    Lerp(a, b, t) Pure "*.lerp";
    Step(edge, x) Pure "*.step";
    SmoothStep(low, high, x) Pure "*.smoothstep";
    /// To `i32` lanes.
    FSign(x) Pure "hlslc.fsign";
    /// To `i1` lanes, like the next three.
    IsNan(x) Pure "*.isnan";
    IsInf(x) Pure "*.isinf";
    IsFinite(x) Pure "*.isfinite";
    IsNormal(x) Pure "*.isnormal";
    /// The low half of each `i32`, to `float`.
    F16ToF32(bits) Pure "*.legacyf16tof32";
    F32ToF16(x) Pure "*.legacyf32tof16";
    MakeDouble(low, high) Pure "*.asdouble";
    /// To a tuple of the low and the high `i32` lanes.
    SplitDouble(x) Pure "*.splitdouble";

    // Integers.
    SAbs(x) Pure "hlslc.abs";
    SMin(a, b) Pure "llvm.smin";
    SMax(a, b) Pure "llvm.smax";
    UMin(a, b) Pure "llvm.umin";
    UMax(a, b) Pure "llvm.umax";
    SClamp(x, low, high) Pure "*.sclamp";
    UClamp(x, low, high) Pure "*.uclamp";
    SMad(a, b, c) Pure "*.imad";
    UMad(a, b, c) Pure "*.umad";
    ReverseBits(x) Pure "llvm.bitreverse";
    /// To `i32` lanes, like the next four.
    CountBits(x) Pure "hlslc.countbits";
    SSign(x) Pure "hlslc.ssign";
    /// Positions count from the least significant bit, and are -1 where there is none.
    FirstBitLow(x) Pure "*.firstbitlow";
    FirstBitHigh(x) Pure "hlslc.firstbituhigh";
    FirstBitHighSigned(x) Pure "hlslc.firstbitshigh";
    /// Scalars, to a tuple of the sum and an `i1` carry.
    AddCarry(a, b) Pure "llvm.uadd.with.overflow";
    /// Scalars: the masked sum of absolute differences of four bytes.
    Msad(reference, source, sum) Pure "hlslc.msad";
    Dot4AddI8(sum, a, b) Pure "*.dot4add.i8packed";
    Dot4AddU8(sum, a, b) Pure "*.dot4add.u8packed";
    /// An `i32` to four `i16` or `i32` lanes.
    UnpackS8(bits) Pure "hlslc.unpack.s8";
    UnpackU8(bits) Pure "hlslc.unpack.u8";
    /// Four `i16` or `i32` lanes to an `i32`.
    Pack8(lanes) Pure "hlslc.pack";
    PackClampS8(lanes) Pure "hlslc.pack.clamp.s8";
    PackClampU8(lanes) Pure "hlslc.pack.clamp.u8";

    // Whole vectors and matrices. The geometric operations take scalars too.
    /// An `i1` vector to `i1`.
    Any(x) Pure "*.any";
    All(x) Pure "*.all";
    FDot(a, b) Pure "*.fdot";
    SDot(a, b) Pure "*.sdot";
    UDot(a, b) Pure "*.udot";
    /// A `float` and two `half` pairs.
    Dot2Add(sum, a, b) Pure "hlslc.dot2add";
    Cross(a, b) Pure "*.cross";
    Length(x) Pure "*.length";
    Distance(a, b) Pure "*.distance";
    Normalize(x) Pure "*.normalize";
    Reflect(incident, normal) Pure "*.reflect";
    /// `eta` is a scalar.
    Refract(incident, normal, eta) Pure "*.refract";
    FaceForward(normal, incident, reference) Pure "*.faceforward";
    /// Float matrices with at least two rows and columns, like the next two. Either operand may be a vector.
    MatrixMultiply(a, b) Pure "hlslc.mul";
    Transpose(matrix) Pure "hlslc.transpose";
    Determinant(matrix) Pure "hlslc.determinant";

    // Markers.
    /// Its operand, of any type, which must be computed without fast math. The optimiser turns it into flags.
    Precise(x) Pure "hlslc.precise";
    /// Its operand. Resolving handles turns it into a flag on those that it indexes.
    NonUniform(index) Pure "*.resource.nonuniformindex";
    /// `true`, unknown to any optimiser. A block that leaves a loop after wave operations branches on it, with the
    /// false edge into the loop, so that the lanes of one iteration stay together until they have left.
    LeaveLoop() Pure "hlslc.leave.loop";

    // Resources. An operand that the source leaves out is undefined. A read gives the handle's element type, or a
    // tuple of that and an `i32` status.
    /// A structured buffer's element, a raw buffer's byte, or a texel, which is only accessed whole.
    /// A raw buffer is accessed as scalars and vectors.
    ResourcePointer(handle, index) Pure "*.resource.getpointer";
    /// The struct of a constant or texture buffer.
    BasePointer(handle) Pure "*.resource.getbasepointer";
    /// A scalar or vector of a raw or structured buffer, and its status.
    LoadWithStatus(pointer) Read "hlslc.load.status";
    /// `level` is the sample of a multisampled texture. Typed buffers and subpass inputs are read this way too.
    LoadTexel(handle, coordinates, level, offset) Read "hlslc.load.texel";
    StoreSample(handle, coordinates, sample, texel) Write "hlslc.store.sample";
    IsFullyMapped(status) Pure "hlslc.is.fully.mapped";
    /// `step` is 1, giving the count before, or -1, giving the count after.
    UpdateCounter(handle, step) Write "hlslc.update.counter";
    /// `i32` lanes: the extent in each dimension (two for a cube), then the layers. Elements of a typed or structured
    /// buffer; bytes of a raw one.
    ResourceSize(handle, level) Pure "hlslc.resource.size";
    MipCount(handle, level) Pure "hlslc.mip.count";
    SampleCount(handle) Pure "hlslc.sample.count";
    /// A structured buffer's stride, which only a back end knows.
    BufferStride(handle) Pure "hlslc.buffer.stride";
    SamplePosition(handle, sample) Pure "hlslc.sample.position";
    Sample(texture, sampler, coordinates, offset, clamp) Convergent "hlslc.sample";
    SampleBias(texture, sampler, coordinates, offset, clamp, bias) Convergent "hlslc.sample.bias";
    SampleLevel(texture, sampler, coordinates, offset, clamp, level) Read "hlslc.sample.level";
    SampleGrad(texture, sampler, coordinates, offset, clamp, ddx, ddy) Read "hlslc.sample.grad";
    /// Comparisons give one `float`.
    SampleCmp(texture, sampler, coordinates, offset, clamp, reference) Convergent "hlslc.sample.cmp";
    SampleCmpBias(texture, sampler, coordinates, offset, clamp, reference, bias) Convergent "hlslc.sample.cmp.bias";
    SampleCmpLevel(texture, sampler, coordinates, offset, clamp, reference, level) Read "hlslc.sample.cmp.level";
    SampleCmpLevelZero(texture, sampler, coordinates, offset, clamp, reference) Read "hlslc.sample.cmp.zero";
    SampleCmpGrad(texture, sampler, coordinates, offset, clamp, reference, ddx, ddy) Read "hlslc.sample.cmp.grad";
    /// Gathers give four lanes. `offset` is a vector, or an array of four.
    Gather(texture, sampler, coordinates, offset, channel) Read "hlslc.gather";
    GatherCmp(texture, sampler, coordinates, offset, channel, reference) Read "hlslc.gather.cmp";
    GatherRaw(texture, sampler, coordinates, offset) Read "hlslc.gather.raw";
    CalculateLod(texture, sampler, coordinates, clamped) Convergent "hlslc.calculate.lod";
    WriteFeedback(feedback, texture, sampler, coordinates, clamp) Write "hlslc.feedback";
    WriteFeedbackBias(feedback, texture, sampler, coordinates, clamp, bias) Write "hlslc.feedback.bias";
    WriteFeedbackLevel(feedback, texture, sampler, coordinates, clamp, level) Write "hlslc.feedback.level";
    WriteFeedbackGrad(feedback, texture, sampler, coordinates, clamp, ddx, ddy) Write "hlslc.feedback.grad";

    // Thread groups.
    ThreadId(axis) Pure "*.thread.id";
    GroupId(axis) Pure "*.group.id";
    ThreadIdInGroup(axis) Pure "*.thread.id.in.group";
    FlattenedThreadIdInGroup() Pure "*.flattened.thread.id.in.group";
    AllMemoryBarrier() Write "*.all.memory.barrier";
    AllMemoryBarrierSync() Write "*.all.memory.barrier.with.group.sync";
    DeviceMemoryBarrier() Write "*.device.memory.barrier";
    DeviceMemoryBarrierSync() Write "*.device.memory.barrier.with.group.sync";
    GroupMemoryBarrier() Write "*.group.memory.barrier";
    GroupMemoryBarrierSync() Write "*.group.memory.barrier.with.group.sync";
    /// HLSL's `Barrier`, with its flags.
    BarrierByMemoryType(memory, semantics) Write "hlslc.barrier.type";
    BarrierByHandle(handle, semantics) Write "hlslc.barrier.handle";

    // Waves. A mask is four `i32` lanes.
    WaveLaneCount() Pure "*.wave.get.lane.count";
    WaveLaneIndex() Read "*.wave.getlaneindex";
    WaveIsFirstLane() Convergent "*.wave.is.first.lane";
    WaveAny(condition) Convergent "*.wave.any";
    WaveAll(condition) Convergent "*.wave.all";
    /// To `i1` lanes.
    WaveAllEqual(x) Convergent "*.wave.all.equal";
    WaveBallot(condition) Convergent "hlslc.wave.ballot";
    WaveCountBits(condition) Convergent "*.wave.active.countbits";
    WavePrefixCountBits(condition) Convergent "*.wave.prefix.bit.count";
    WaveReadLane(x, lane) Convergent "*.wave.readlane";
    WaveReadFirstLane(x) Convergent "*.wave.readlane.first";
    /// Floats or signed integers, here and wherever there is a `U` form.
    WaveSum(x) Convergent "*.wave.reduce.sum";
    WaveUSum(x) Convergent "*.wave.reduce.usum";
    WaveProduct(x) Convergent "*.wave.product";
    WaveUProduct(x) Convergent "*.wave.uproduct";
    WaveMin(x) Convergent "*.wave.reduce.min";
    WaveUMin(x) Convergent "*.wave.reduce.umin";
    WaveMax(x) Convergent "*.wave.reduce.max";
    WaveUMax(x) Convergent "*.wave.reduce.umax";
    WaveAnd(x) Convergent "*.wave.reduce.and";
    WaveOr(x) Convergent "*.wave.reduce.or";
    WaveXor(x) Convergent "*.wave.reduce.xor";
    WavePrefixSum(x) Convergent "*.wave.prefix.sum";
    WavePrefixUSum(x) Convergent "*.wave.prefix.usum";
    WavePrefixProduct(x) Convergent "*.wave.prefix.product";
    WavePrefixUProduct(x) Convergent "*.wave.prefix.uproduct";
    /// The mask of the lanes in which the whole of `x` is equal.
    WaveMatch(x) Convergent "hlslc.wave.match";
    WaveMultiPrefixSum(x, mask) Convergent "hlslc.wave.multi.sum";
    WaveMultiPrefixUSum(x, mask) Convergent "hlslc.wave.multi.usum";
    WaveMultiPrefixProduct(x, mask) Convergent "hlslc.wave.multi.product";
    WaveMultiPrefixUProduct(x, mask) Convergent "hlslc.wave.multi.uproduct";
    WaveMultiPrefixAnd(x, mask) Convergent "hlslc.wave.multi.and";
    WaveMultiPrefixOr(x, mask) Convergent "hlslc.wave.multi.or";
    WaveMultiPrefixXor(x, mask) Convergent "hlslc.wave.multi.xor";
    WaveMultiPrefixCountBits(condition, mask) Convergent "hlslc.wave.multi.countbits";
    QuadReadLane(x, lane) Convergent "*.quad.read.lane.at";
    QuadReadAcrossX(x) Convergent "*.quad.read.across.x";
    QuadReadAcrossY(x) Convergent "*.quad.read.across.y";
    QuadReadAcrossDiagonal(x) Convergent "*.quad.read.across.diagonal";
    QuadAny(condition) Convergent "hlslc.quad.any";
    QuadAll(condition) Convergent "hlslc.quad.all";

    // Pixels.
    Ddx(x) Convergent "*.ddx";
    Ddy(x) Convergent "*.ddy";
    DdxCoarse(x) Convergent "*.ddx.coarse";
    DdyCoarse(x) Convergent "*.ddy.coarse";
    DdxFine(x) Convergent "*.ddx.fine";
    DdyFine(x) Convergent "*.ddy.fine";
    Fwidth(x) Convergent "*.fwidth";
    Discard(condition) Write "hlslc.discard";
    IsHelperLane() Read "hlslc.is.helper.lane";
    /// `input` is a value that must trace back, lane by lane, to loads of stage inputs; so in the next three.
    EvaluateCentroid(input) Pure "hlslc.evaluate.centroid";
    EvaluateAtSample(input, sample) Pure "hlslc.evaluate.sample";
    EvaluateSnapped(input, offset) Pure "hlslc.evaluate.snapped";
    AttributeAtVertex(input, vertex) Pure "hlslc.attribute.at.vertex";
    RenderTargetSampleCount() Pure "hlslc.target.sample.count";
    RenderTargetSamplePosition(sample) Pure "hlslc.target.sample.position";

    // Geometry.
    OutputControlPointId() Pure "hlslc.output.control.point.id";
    EmitVertex(stream) Write "hlslc.emit.vertex";
    EndPrimitive(stream) Write "hlslc.end.primitive";
    SetMeshOutputCounts(vertices, primitives) Write "hlslc.set.mesh.output.counts";
    /// `payload` is the address of a whole local or group-shared struct.
    DispatchMesh(x, y, z, payload) Write "hlslc.dispatch.mesh";

    // Ray tracing. `payload` and `attributes` are addresses of whole local structs.
    TraceRay(scene, flags, mask, hit_offset, hit_stride, miss, origin, t_min, direction, t_max, payload)
        Write "hlslc.trace.ray";
    ReportHit(t, kind, attributes) Write "hlslc.report.hit";
    CallShader(index, payload) Write "hlslc.call.shader";
    /// Ends the shader, like the next. The block's terminator is `Unreachable`.
    IgnoreHit() Write "hlslc.ignore.hit";
    AcceptHitAndEndSearch() Write "hlslc.accept.hit";
    DispatchRaysIndex() Pure "hlslc.dispatch.rays.index";
    DispatchRaysDimensions() Pure "hlslc.dispatch.rays.dimensions";
    WorldRayOrigin() Pure "hlslc.world.ray.origin";
    WorldRayDirection() Pure "hlslc.world.ray.direction";
    ObjectRayOrigin() Pure "hlslc.object.ray.origin";
    ObjectRayDirection() Pure "hlslc.object.ray.direction";
    /// Three rows of four, like every transform below.
    ObjectToWorld() Pure "hlslc.object.to.world";
    WorldToObject() Pure "hlslc.world.to.object";
    RayTMin() Pure "hlslc.ray.t.min";
    RayTCurrent() Read "hlslc.ray.t.current";
    RayFlags() Pure "hlslc.ray.flags";
    InstanceIndex() Pure "hlslc.instance.index";
    InstanceId() Pure "hlslc.instance.id";
    GeometryIndex() Pure "hlslc.geometry.index";
    PrimitiveIndex() Pure "hlslc.primitive.index";
    HitKind() Pure "hlslc.hit.kind";

    // Hit objects, which are values. Those that make one give it.
    ObjectMakeNop() Pure "hlslc.hit.make.nop";
    ObjectMakeMiss(flags, miss, origin, t_min, direction, t_max) Pure "hlslc.hit.make.miss";
    ObjectTrace(scene, flags, mask, hit_offset, hit_stride, miss, origin, t_min, direction, t_max, payload)
        Write "hlslc.hit.trace";
    /// `source` is the value of a ray query, here and in the next.
    ObjectFromQuery(source) Write "hlslc.hit.from.query";
    ObjectFromQueryWithAttributes(source, kind, attributes) Write "hlslc.hit.from.query.with.attributes";
    ObjectWithTableIndex(hit, index) Pure "hlslc.hit.with.table.index";
    ObjectInvoke(hit, payload) Write "hlslc.hit.invoke";
    /// Writes the hit's attributes to `payload`.
    ObjectAttributes(hit, payload) Write "hlslc.hit.attributes";
    ObjectRootConstant(hit, offset) Pure "hlslc.hit.root.constant";
    /// The hit, or the other two, may be undefined.
    ReorderThread(hit, hint, hint_bits) Write "hlslc.reorder.thread";
    ObjectGetIsMiss(hit) Pure "hlslc.hit.get.is.miss";
    ObjectGetIsHit(hit) Pure "hlslc.hit.get.is.hit";
    ObjectGetIsNop(hit) Pure "hlslc.hit.get.is.nop";
    ObjectGetRayFlags(hit) Pure "hlslc.hit.get.ray.flags";
    ObjectGetRayTMin(hit) Pure "hlslc.hit.get.ray.t.min";
    ObjectGetRayTCurrent(hit) Pure "hlslc.hit.get.ray.t.current";
    ObjectGetWorldRayOrigin(hit) Pure "hlslc.hit.get.world.ray.origin";
    ObjectGetWorldRayDirection(hit) Pure "hlslc.hit.get.world.ray.direction";
    ObjectGetObjectRayOrigin(hit) Pure "hlslc.hit.get.object.ray.origin";
    ObjectGetObjectRayDirection(hit) Pure "hlslc.hit.get.object.ray.direction";
    ObjectGetObjectToWorld(hit) Pure "hlslc.hit.get.object.to.world";
    ObjectGetWorldToObject(hit) Pure "hlslc.hit.get.world.to.object";
    ObjectGetGeometryIndex(hit) Pure "hlslc.hit.get.geometry.index";
    ObjectGetInstanceIndex(hit) Pure "hlslc.hit.get.instance.index";
    ObjectGetInstanceId(hit) Pure "hlslc.hit.get.instance.id";
    ObjectGetPrimitiveIndex(hit) Pure "hlslc.hit.get.primitive.index";
    ObjectGetHitKind(hit) Pure "hlslc.hit.get.hit.kind";
    ObjectGetTableIndex(hit) Pure "hlslc.hit.get.table.index";

    // Ray queries. `query` is the address of one, and `committed` a constant `i1`.
    /// Runs where the query is declared, with the constants of its type.
    QueryAllocate(query, ray_flags, query_flags) Write "hlslc.query.allocate";
    /// `flags` includes those of the query's type.
    QueryTrace(query, scene, flags, mask, origin, t_min, direction, t_max) Write "hlslc.query.trace";
    QueryProceed(query) Write "hlslc.query.proceed";
    QueryAbort(query) Write "hlslc.query.abort";
    QueryCommitTriangle(query) Write "hlslc.query.commit.triangle";
    QueryCommitProcedural(query, t) Write "hlslc.query.commit.procedural";
    QueryRayFlags(query) Read "hlslc.query.ray.flags";
    QueryRayTMin(query) Read "hlslc.query.ray.t.min";
    QueryWorldRayOrigin(query) Read "hlslc.query.world.ray.origin";
    QueryWorldRayDirection(query) Read "hlslc.query.world.ray.direction";
    QueryProceduralNonOpaque(query) Read "hlslc.query.procedural.non.opaque";
    QueryHitType(query, committed) Read "hlslc.query.hit.type";
    QueryRayT(query, committed) Read "hlslc.query.ray.t";
    QueryObjectToWorld(query, committed) Read "hlslc.query.object.to.world";
    QueryWorldToObject(query, committed) Read "hlslc.query.world.to.object";
    QueryFrontFace(query, committed) Read "hlslc.query.front.face";
    QueryBarycentrics(query, committed) Read "hlslc.query.barycentrics";
    QueryInstanceIndex(query, committed) Read "hlslc.query.instance.index";
    QueryInstanceId(query, committed) Read "hlslc.query.instance.id";
    QueryGeometryIndex(query, committed) Read "hlslc.query.geometry.index";
    QueryPrimitiveIndex(query, committed) Read "hlslc.query.primitive.index";
    QueryHitGroupOffset(query, committed) Read "hlslc.query.hit.group.offset";
    QueryObjectRayOrigin(query, committed) Read "hlslc.query.object.ray.origin";
    QueryObjectRayDirection(query, committed) Read "hlslc.query.object.ray.direction";

    // Work graphs. `node` and `records` are [tokens](crate::Node), and the first five rows give one.
    NodeInput() Pure "hlslc.node.input";
    /// `position` is a constant, in [`crate::Node::outputs`].
    NodeOutput(position) Pure "hlslc.node.output";
    NodeOutputElement(node, index) Pure "hlslc.node.output.element";
    NodeThreadRecords(node, count) Write "hlslc.node.thread.records";
    NodeGroupRecords(node, count) Write "hlslc.node.group.records";
    NodeThreadIncrement(node, count) Write "hlslc.node.thread.increment";
    NodeGroupIncrement(node, count) Write "hlslc.node.group.increment";
    NodeOutputIsValid(node) Pure "hlslc.node.output.is.valid";
    /// The address of one record.
    NodeRecord(records, index) Pure "hlslc.node.record";
    NodeInputCount(records) Pure "hlslc.node.input.count";
    NodeOutputComplete(records) Write "hlslc.node.output.complete";
    NodeFinishSharing(records) Write "hlslc.node.finish.sharing";
    NodeBarrier(records, semantics) Write "hlslc.node.barrier";
    RemainingRecursionLevels() Pure "hlslc.remaining.recursion.levels";

    // Vulkan only.
    ReadClock(scope) Write "hlslc.read.clock";
    Printf(format, rest) Write "hlslc.printf";
    /// The result's type at an `i64` device address, laid out as in a storage buffer.
    PhysicalLoad(address, alignment) Write "hlslc.physical.load";
    PhysicalStore(address, alignment, value) Write "hlslc.physical.store";
    /// The same as a pointer, for `vk::BufferPointer`. An alignment of 0 means that of the scalars accessed.
    PhysicalPointer(address, alignment) Pure "hlslc.physical.pointer";
    /// `set` is a string, empty for the core. So is `forms`: see [`crate::spirv_form`].
    SpirvInstruction(opcode, set, forms, rest) Write "hlslc.spirv.instruction";
    /// A capability's number, or an extension's name.
    SpirvRequire(feature) Write "hlslc.spirv.require";
    SpirvExecutionMode(mode, by_id, rest) Write "hlslc.spirv.execution.mode";
}

impl Intrinsic {
    /// A wave or quad operation, whose result shows which lanes are active.
    pub fn is_wave_operation(self) -> bool {
        (Self::WaveIsFirstLane..=Self::QuadAll).contains(&self)
    }

    pub fn is_barrier(self) -> bool {
        (Self::AllMemoryBarrier..=Self::BarrierByHandle).contains(&self)
    }

    /// One of the `Sample` methods, with or without a comparison.
    pub fn is_sample(self) -> bool {
        (Self::Sample..=Self::SampleCmpGrad).contains(&self)
    }
}

// hlslc -T cs_6_5 -spirv -fspv-target-env=vulkan1.2 -Fo out.spv
// hlslc -T cs_6_5 | @dx.op.allocateRayQuery(i32 178 | @dx.op.rayQuery_Proceed.i1(i32 180
RaytracingAccelerationStructure Scene;
RWByteAddressBuffer Out;
struct Tracer { RayQuery<RAY_FLAG_NONE> query; };
static Tracer tracer;

bool advance(Tracer copy) { return copy.query.Proceed(); }

[numthreads(1, 1, 1)]
void main() {
    tracer.query.TraceRayInline(Scene, 0, 255, (RayDesc)0);
    Out.Store(0, uint(advance(tracer)));
}

// hlslc run --strict rays.yaml
RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<float3> Out : register(u0);

// Thread 0 takes the near triangle, which is not opaque; thread 1 passes through it; thread 2 misses both.
[numthreads(3, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    RayDesc ray = {float3(thread == 2 ? 9 : 0.25, 0.5, 0), 0, float3(0, 0, 1), 100};
    RayQuery<RAY_FLAG_NONE> query;
    query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray);
    while (query.Proceed())
        if (thread == 0)
            query.CommitNonOpaqueTriangleHit();
    if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT)
        Out[thread] = float3(query.CommittedInstanceID(), query.CommittedRayT(), query.CommittedTriangleBarycentrics().x);
}

// hlslc -T cs_6_5 | Query | phi | select
RaytracingAccelerationStructure scene;
RWStructuredBuffer<uint> data;

[numthreads(1, 1, 1)]
void main() {
    RayQuery<0> near, far;
    RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 10 };
    near.TraceRayInline(scene, 0, 1, ray);
    far.TraceRayInline(scene, 0, 2, ray);
    RayQuery<0> chosen = data[0] ? near : far;
    data[1] = chosen.Proceed();
}

// hlslc -spirv -T lib_6_5 -fspv-target-env=vulkan1.2 | OpCapability | OpEntryPoint | OpVariable | OpTrace | OpReport | OpIgnore

RaytracingAccelerationStructure scene;
struct Payload { float distance; };
struct Hit { float2 uv; };

[shader("closesthit")]
void bounce(inout Payload payload, Hit hit) {
    RayDesc ray = {WorldRayOrigin(), 0, float3(hit.uv, 1), 9};
    TraceRay(scene, RAY_FLAG_SKIP_TRIANGLES, 255, 0, 1, 0, ray, payload);
}

[shader("intersection")]
void meet() {
    Hit hit = {ObjectToWorld3x4()[0].xy};
    ReportHit(RayTCurrent(), 0, hit);
}

[shader("anyhit")]
void filter(inout Payload payload, Hit hit) {
    if (hit.uv.x < payload.distance)
        IgnoreHit();
}

// hlslc -T lib_6_9 | call

struct [raypayload] Payload { float value : read(caller, miss) : write(caller, miss); };
RaytracingAccelerationStructure scene;
RWBuffer<float> result;

[shader("raygeneration")]
void generate() {
    Payload payload = { 1 };
    dx::HitObject hit;
    if (DispatchRaysIndex().x)
        hit = dx::HitObject::TraceRay(scene, 0, 0xff, 0, 1, 0, (RayDesc)1, payload);
    hit.SetShaderTableIndex(2);
    dx::MaybeReorderThread(hit);
    dx::HitObject::Invoke(hit, payload);
    result[0] = hit.IsHit() ? hit.GetObjectToWorld4x3()[3].y : payload.value;
}

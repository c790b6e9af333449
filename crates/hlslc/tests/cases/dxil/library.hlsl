// hlslc -T lib_6_3 | define | declare | external
// hlslc -T lib_6_6 | external | createHandleForLib

struct Payload { float3 color; };
RaytracingAccelerationStructure scene;
RWBuffer<float> results[4] : register(u2);

float imported(float2 value);

export float3 brighten(float3 color, float2x2 by) { return color * imported(by[1]); }

[shader("raygeneration")]
void generate() {
    Payload payload = { 0, 0, 0 };
    TraceRay(scene, 0, 0xff, 0, 1, 0, (RayDesc)1, payload);
    results[DispatchRaysIndex().x][0] = payload.color.g;
}

[shader("miss")]
void miss(inout Payload payload) { payload.color.g = RayTCurrent(); }

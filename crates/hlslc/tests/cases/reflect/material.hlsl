// hlslc reflect -T ps_6_0
// hlslc reflect -T ps_6_0 -spirv
struct Light { float3 direction; float power[2]; };
cbuffer Frame : register(b1) { row_major float2x3 transform; Light sun; uint unread; };
StructuredBuffer<Light> lights : register(t0, space1);
Texture2D<float2> maps[] : register(t2);

float4 main(float4 position : SV_Position, nointerpolation uint material : MATERIAL1) : SV_Target {
    float2 texel = maps[material][position.xy];
    return float4(mul(texel, transform) * sun.direction, lights[0].power[1]);
}

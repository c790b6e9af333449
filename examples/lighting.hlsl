// hlslc -T ps_6_0 examples/lighting.hlsl -Fo lighting.dxil
//
// A textured surface under a few point lights.

struct Light {
    float3 position;
    float radius;
    float3 color;

    float3 shine(float3 target, float3 normal) {
        float3 path = position - target;
        return color * saturate(dot(normal, normalize(path))) * saturate(1 - length(path) / radius);
    }
};

cbuffer Scene : register(b0) {
    Light Lights[8];
    uint LightCount;
};

Texture2D Albedo : register(t1);
SamplerState Linear : register(s2);

struct Fragment {
    float4 clipPosition : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

float4 main(Fragment fragment) : SV_Target {
    float4 albedo = Albedo.Sample(Linear, fragment.uv);
    clip(albedo.a - 0.5);
    float3 light = 0;
    for (uint i = 0; i < LightCount; i++)
        light += Lights[i].shine(fragment.position, normalize(fragment.normal));
    return float4(albedo.rgb * light, 1);
}

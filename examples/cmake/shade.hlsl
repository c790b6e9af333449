#include "tonemap.hlsli"

Texture2D<float3> scene;
SamplerState bilinear;

float4 main(float2 uv : TEXCOORD) : SV_Target {
    return float4(reinhard(scene.Sample(bilinear, uv) * EXPOSURE), 1);
}

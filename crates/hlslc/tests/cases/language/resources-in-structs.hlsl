// hlslc -T ps_6_0 | tex.
struct Material { Texture2D color; SamplerState filter; float scale; Texture2D detail; };
Material tex : register(t4) : register(s2);

float4 main(float2 uv : UV) : SV_Target {
    return tex.color.Sample(tex.filter, uv) + tex.detail.Sample(tex.filter, uv * tex.scale);
}

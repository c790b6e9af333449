// hlslc -T ps_6_6 -emit-llvm -passes=optimize

cbuffer Frame : register(b1) { row_major float2x2 turn; int count; };
Texture2D<float4> Images[] : register(t0, space1);
SamplerState Linear;

float4 main(float2 uv : TEXCOORD, nointerpolation uint image : IMAGE) : SV_Target {
    precise float2 at = mul(turn, uv);
    [loop] for (int i = 0; i < count; i++) at *= 0.5;
    return Images[NonUniformResourceIndex(image)].Sample(Linear, at);
}

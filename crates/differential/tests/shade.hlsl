// With no macro, the reference. ROUNDED computes the same in another way. Each WRONG is a fold that looks right.
Texture2D<float4> Albedo;
SamplerState Linear;
RWByteAddressBuffer Tally;
cbuffer Settings { float3 light; int level; float weights[4]; };

float4 main(float2 uv : TEXCOORD, float3 normal : NORMAL) : SV_Target {
#if ROUNDED
    float lit = dot(normal, light) / length(normal);
#else
    float lit = dot(normalize(normal), light);
#endif
#if WRONG == 1
    int half_level = (level - 99) >> 1;
#else
    int half_level = (level - 99) / 2;
#endif
#if WRONG == 2
    float magnitude = lit;
#else
    float magnitude = sqrt(lit * lit);
#endif
    float sums[4] = {0, 0, 0, 0};
    for (int i = 0; i < (level & 7); i++)
        sums[i & 3] += weights[(i + level) & 3];
    Tally.InterlockedAdd(0, half_level);
    return Albedo.Sample(Linear, uv) * magnitude + sums[level & 3];
}

// hlslc run --strict textures.yaml
Texture2D<float> Image : register(t0);
SamplerState Repeat : register(s0);
SamplerComparisonState Less : register(s1);
RWStructuredBuffer<float> Out : register(u0);

[RootSignature("DescriptorTable(SRV(t0), UAV(u0)), StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR),"
               "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_MIP_LINEAR, comparisonFunc = COMPARISON_LESS)")]
[numthreads(1, 1, 1)]
void main() {
    Out[0] = Image.SampleLevel(Repeat, float2(0.5, 0.25), 0);
    Out[1] = Image.SampleLevel(Repeat, float2(1.25, 0), 0);
    Out[2] = Image.SampleLevel(Repeat, float2(0.25, 0.25), 0.5);
    Out[3] = Image.SampleGrad(Repeat, float2(0.25, 0.25), float2(1, 0), 0);
    Out[4] = Image.SampleCmpLevelZero(Less, 0.5, 0.75);
    Out[5] = dot(Image.Gather(Repeat, 0.5), float4(1, 10, 100, 1000));
    Out[6] = Image.Load(int3(1, 1, 0));
    Out[7] = Image.Load(int3(2, 0, 0));
}

// hlslc -T ps_6_0 | @dx.op.createHandle(i32 57
// hlslc -T ps_6_0 -spirv | NonUniform
Texture2D<float4> Layers[8];

float4 main(uint which : WHICH) : SV_Target {
    Texture2D<float4> pair[2] = { Layers[3], Layers[5] };
    return pair[NonUniformResourceIndex(which)].Load(0);
}

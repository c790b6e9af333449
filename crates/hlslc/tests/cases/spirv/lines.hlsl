// hlslc -spirv -T ps_6_0 -Zi | OpString | OpLine

float4 main(float4 color : COLOR) : SV_Target {
    float4 dim = color * 0.5;
    return sqrt(dim);
}

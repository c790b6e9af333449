// hlslc -T ps_6_0 -HV 2016 | createHandle(i32 57
// hlslc -T ps_6_0 -HV 2018 -fno-caret-diagnostics
BlendState opaque { BlendEnable[0] = FALSE; };
Texture2D<float> texture;
uint count;

[noinline] float twice(float x) { return 2 * x; }

[RootSignature("")]
[RootSignature("DescriptorTable(SRV(t0)), CBV(b0)")]
float main() : SV_Target {
    Texture2D<float> sometimes, always;
    if (count > 1) sometimes = texture;
    if (count > 2) always = texture; else always = texture;
    float sum = 0;
    [unroll] for (uint i = 0; i < count; i++) sum += sometimes[i.xx] + always[i.xx];
    return twice(sum);
}

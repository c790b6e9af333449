// hlslc -T cs_6_6 examples/histogram.hlsl -Fo histogram.dxil
//
// Counts an image's pixels by luminance. Each wave adds to a bin once, however many of its lanes fall there.

cbuffer Settings : register(b0) {
    uint2 Size;
    float Exposure;
};

Texture2D<float4> Image : register(t1);
RWByteAddressBuffer Bins : register(u2);

static const uint BinCount = 64;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= Size))
        return;
    float luminance = dot(Image[pixel].rgb, float3(0.2126, 0.7152, 0.0722));
    uint bin = saturate(luminance * Exposure) * (BinCount - 1);
    for (;;) {
        if (bin == WaveReadLaneFirst(bin)) {
            uint count = WaveActiveCountBits(true);
            if (WaveIsFirstLane())
                Bins.InterlockedAdd(4 * bin, count);
            break;
        }
    }
}

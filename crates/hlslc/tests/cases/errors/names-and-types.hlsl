// hlslc -T cs_6_0
struct Light { float3 color; };
float brightness(Light light, float scale) { return light.colour.r * scale; }
float brightness(float3 color) { return color.w; }
float Exposure;

[numthreads(1, 1, 1)]
void main() {
    Light light = { 1, 2 };
    float a = brightnes(light, 1);
    float b = brightness(light);
    float4 c = light.color;
    Exposure = 2;
    bool2 d = c.xy && c.zw;
    float16_t e;
    GroupMemoryBarrier(0);
}

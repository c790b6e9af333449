// hlslc reflect -T ps_6_6

struct Base { float3 tint; };
struct Light : Base { uint kind : 3; uint count : 13; float1 range; };

cbuffer Frame : register(b0) {
    row_major float3x4 view;
    float2x3 unused;
    bool enabled;
    Light lights[2];
    int last;
};
ConstantBuffer<Light> Sun : register(b1);
StructuredBuffer<Light> More : register(t0);

float4 main(uint index : INDEX) : SV_Target {
    return enabled ? view[1] * lights[index].range : Sun.range * More[index].count;
}

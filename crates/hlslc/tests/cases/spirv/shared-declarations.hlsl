// hlslc -T ps_6_0 -spirv | Binding | BuiltIn | OpVariable
// hlslc -T ps_6_0 -spirv -DREAD -fno-caret-diagnostics
cbuffer Empty : register(b0) {}
StructuredBuffer<float> data;

struct Constants { uint index; };
[[vk::push_constant]] static const Constants constants;

struct Vertex {
    float4 position : SV_Position;
    [[vk::builtin("PointSize")]] float size : PSIZE;
};

float main(Vertex vertex) : SV_Target {
#ifdef READ
    return vertex.size;
#endif
    return data[constants.index] + vertex.position.x;
}

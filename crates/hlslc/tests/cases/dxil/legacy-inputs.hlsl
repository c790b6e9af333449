// hlslc -T vs_6_0 -E clipped | dot4.f32(i32 | SV_
// hlslc -T gs_6_0 -E from_patch | loadInput.f32(i32 4 | i32 12, i32 1, i32 1
// hlslc -T ps_6_0 -E member | createHandle(i32 57
// hlslc -T ps_6_0 -E member_by_variable

struct Vertex { float fog : FOG; float4 position : SV_Position; };
struct Material { Texture1D<float> layers[4]; };
float4 near, far;
Material material;

[clipplanes(near, 0, far)]
Vertex clipped(float4 position : POSITION) {
    Vertex vertex = { 0, position };
    return vertex;
}

[maxvertexcount(1)]
void from_patch(InputPatch<Vertex, 5> patch, inout PointStream<Vertex> points) { points.Append(patch[4]); }

float member() : SV_Target { return material.layers[3][0]; }

float member_by_variable(uint layer : LAYER) : SV_Target { return material.layers[layer][0]; }

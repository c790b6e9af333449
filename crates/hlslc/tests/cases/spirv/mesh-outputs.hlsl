// hlslc -spirv -T ms_6_6 -E mesh -fspv-target-env=vulkan1.3
// hlslc -spirv -T ps_6_6 -E pixel | OpDecorate

struct Vertex { float4 position : SV_Position; };
struct Primitive { bool culled : SV_CullPrimitive; float shade : SHADE; };

[numthreads(3, 1, 1)] [outputtopology("triangle")]
void mesh(uint id : SV_GroupIndex, out vertices Vertex corners[3], out indices uint3 triangles[1]) {
    SetMeshOutputCounts(3, 1);
    triangles[0] = uint3(0, 1, 2);
    corners[id].position = 1;
    if (id > 1) corners[id].position.y *= 2;
}

float4 pixel(Primitive primitive) : SV_Target { return primitive.shade; }

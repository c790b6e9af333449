// hlslc -T as_6_5 -E amplify | dx.op. | %struct
// hlslc -T ms_6_5 -E mesh | dx.op. | getelementptr

struct Payload { float2 scale; bool hidden; };
struct Vertex { float4 position : SV_Position; };
struct Face { bool culled : SV_CullPrimitive; };
groupshared Payload group_payload;

[numthreads(1, 1, 1)]
void amplify() {
    group_payload.scale = 2;
    group_payload.hidden = false;
    DispatchMesh(1, 1, 1, group_payload);
}

[numthreads(3, 1, 1)] [outputtopology("triangle")]
void mesh(uint id : SV_GroupIndex, in payload Payload given, out vertices Vertex corners[3],
          out indices uint3 triangles[1], out primitives Face faces[1]) {
    SetMeshOutputCounts(3, 1);
    corners[id].position = given.scale.y;
    triangles[0] = uint3(0, 1, 2);
    faces[0].culled = given.hidden;
}

// hlslc -T ms_6_5 | br | icmp | i32 171, i32 0

struct Vertex { float2 uv : UV; float4 position : SV_Position; };

[numthreads(2, 1, 1)] [outputtopology("line")]
void main(uint id : SV_GroupIndex, out vertices Vertex ends[2], out indices uint2 lines[1]) {
    ends[0].position = 0;
    SetMeshOutputCounts(2, 1);
    ends[0].uv[id] = 1;
}

// hlslc -T ms_6_6 | call void @dx.op.emitIndices
// hlslc -T ms_6_6 | call %dx.types.Handle @dx.op.annotateHandle

// A line's third index is 0, and a texture buffer's annotation has its size.
tbuffer Ends { uint2 ends; };

struct Vertex { float4 position : SV_Position; };

[outputtopology("line")]
[numthreads(1, 1, 1)]
void main(out vertices Vertex points[2], out indices uint2 lines[1]) {
    SetMeshOutputCounts(2, 1);
    points[0].position = 0;
    points[1].position = 1;
    lines[0] = ends;
}

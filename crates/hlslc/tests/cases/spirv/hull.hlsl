// hlslc -spirv -T hs_6_0 | OpExecutionMode | OpDecorate | OpFunctionCall | OpControlBarrier

struct Point { float2 uv : UV; float3 at : AT; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float2 middle : MIDDLE; };

Patch per_patch(const OutputPatch<Point, 3> points, uint id : SV_PrimitiveID) {
    Patch patch = {1, 2, 3, id, points[1].uv};
    return patch;
}

[domain("tri"), partitioning("integer"), outputtopology("triangle_cw"), outputcontrolpoints(3), patchconstantfunc("per_patch")]
Point main(InputPatch<Point, 3> points, uint index : SV_OutputControlPointID) { return points[index]; }

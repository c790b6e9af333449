// hlslc -T hs_6_0 -E hull | dx.op. | SV_
// hlslc -T ds_6_0 -E domain | dx.op.

struct Point { float height : HEIGHT; };
struct Patch { float edges[2] : SV_TessFactor; };

Patch factors(InputPatch<Point, 2> before, OutputPatch<Point, 2> after) {
    Patch patch = { before[0].height, after[1].height };
    return patch;
}

[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
Point hull(InputPatch<Point, 2> points, uint id : SV_OutputControlPointID) {
    return points[id];
}

[domain("isoline")]
float4 domain(Patch patch, float2 at : SV_DomainLocation, OutputPatch<Point, 2> points) : SV_Position {
    return float4(at, points[1].height, patch.edges[1]);
}

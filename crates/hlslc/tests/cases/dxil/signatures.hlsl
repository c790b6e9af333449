// hlslc -T vs_6_0 -E vertex | !"
// hlslc -T vs_6_0 -E vertex -pack-optimized | !"
// hlslc -T ps_6_0 -E pixel | !" | dx.op.

struct Between {
    float2 uv : TEXCOORD0;
    float clip : SV_ClipDistance;
    float4 position : SV_Position;
    uint material : MATERIAL;
    float2 pair[2] : PAIR;
    float fog : FOG;
    uint layer : SV_RenderTargetArrayIndex;
};

Between vertex(float4x2 corners : CORNER, uint id : SV_VertexID) {
    return (Between)corners[1][id];
}

void pixel(Between input, bool front : SV_IsFrontFace, out float colors[2] : SV_Target1, out float depth : SV_Depth) {
    colors[0] = input.pair[input.material].y;
    colors[1] = front;
    depth = EvaluateAttributeCentroid(input.fog);
}

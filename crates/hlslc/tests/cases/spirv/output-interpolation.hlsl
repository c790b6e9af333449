// hlslc -spirv -T vs_6_0 | OpDecorate

struct Vertex {
    noperspective float4 position : SV_Position;
    nointerpolation float flat : FLAT;
    noperspective centroid float2 screen : SCREEN;
    uint index : INDEX;
};

Vertex main() { return (Vertex)0; }

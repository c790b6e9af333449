// hlslc run --dump floats.yaml
RWStructuredBuffer<float> Out : register(u0);

// In a group of two dimensions, a quad is two by two threads.
[numthreads(4, 2, 1)]
void main(uint2 at : SV_GroupThreadID, uint index : SV_GroupIndex) {
    float height = at.x * at.x + 10 * at.y * at.x;
    Out[index] = ddx_fine(height);
    Out[8 + index] = ddy_coarse(height);
}

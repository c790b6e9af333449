RWStructuredBuffer<float> values;

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint index : SV_DispatchThreadID) {
    values[index] *= values[index];
}

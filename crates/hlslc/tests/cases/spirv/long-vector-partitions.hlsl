// hlslc -T cs_6_9 -spirv -fspv-target-env=vulkan1.2 | OpGroupNonUniform
// Each lane of the vector gets the whole mask.
RWStructuredBuffer<uint> Out;

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    vector<uint, 5> values = Out[lane];
    Out[lane] = WaveMultiPrefixSum(values, WaveMatch(lane & 1))[1];
}

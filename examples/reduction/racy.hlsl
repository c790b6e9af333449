// Sums 64 numbers in groupshared memory, but does not wait between the rounds. The sum is right as long as
// 32 lanes run in step, so the fault hides on most GPUs. `fixed.hlsl` has the remedy.
//
//     hlslc run --strict pipeline.yaml racy.hlsl

RWStructuredBuffer<uint> total : register(u0);

groupshared uint sums[64];

[numthreads(64, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    sums[thread] = thread + 1;
    GroupMemoryBarrierWithGroupSync();
    for (uint stride = 32; stride > 0; stride /= 2) {
        if (thread < stride)
            sums[thread] += sums[thread + stride];
    }
    if (thread == 0)
        total[0] = sums[0];
}

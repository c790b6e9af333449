// Sums 64 numbers in groupshared memory. `racy.hlsl` is the same but for one barrier.
//
//     hlslc run --strict pipeline.yaml fixed.hlsl

RWStructuredBuffer<uint> total : register(u0);

groupshared uint sums[64];

[numthreads(64, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    sums[thread] = thread + 1;
    for (uint stride = 32; stride > 0; stride /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (thread < stride)
            sums[thread] += sums[thread + stride];
    }
    if (thread == 0)
        total[0] = sums[0];
}

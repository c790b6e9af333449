// hlslc run --dump --strict ints.yaml
RWStructuredBuffer<int> Out : register(u0);
groupshared int total;
groupshared int values[4];

[numthreads(4, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    total = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(total, thread);
    InterlockedMax(Out[15], thread);
    values[thread] = 10 * thread;
    GroupMemoryBarrier();
    Out[thread] = values[3 - thread] + total;
}

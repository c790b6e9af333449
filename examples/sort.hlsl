// hlslc -T cs_6_6 examples/sort.hlsl -Fo sort.dxil
//
// Sorts each run of 256 keys in place, with a bitonic network in group-shared memory.

#define GROUP_SIZE 256

RWStructuredBuffer<uint> Keys : register(u0);
groupshared uint Tile[GROUP_SIZE];

template <typename T>
void order(inout T first, inout T second, bool ascending) {
    T low = min(first, second), high = max(first, second);
    first = ascending ? low : high;
    second = ascending ? high : low;
}

[RootSignature("UAV(u0)")]
[numthreads(GROUP_SIZE, 1, 1)]
void main(uint lane : SV_GroupIndex, uint3 thread : SV_DispatchThreadID) {
    Tile[lane] = Keys[thread.x];
    for (uint run = 2; run <= GROUP_SIZE; run *= 2) {
        for (uint distance = run / 2; distance > 0; distance /= 2) {
            GroupMemoryBarrierWithGroupSync();
            uint partner = lane ^ distance;
            if (partner > lane)
                order(Tile[lane], Tile[partner], (lane & run) == 0);
        }
    }
    GroupMemoryBarrierWithGroupSync();
    Keys[thread.x] = Tile[lane];
}

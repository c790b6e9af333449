// hlslc run --strict ints.yaml -DFAULT=1
// hlslc run --strict ints.yaml -DFAULT=2
// hlslc run --strict ints.yaml -DFAULT=3
// hlslc run --strict ints.yaml -DFAULT=4
// hlslc run --strict ints.yaml -DFAULT=5
// hlslc run --strict --step-limit 1000 ints.yaml -DFAULT=6
// hlslc run --strict ints.yaml -DFAULT=7
RWStructuredBuffer<int> Out : register(u0);
RWStructuredBuffer<int> Unbound : register(u1);
groupshared int values[4];

[numthreads(4, 1, 1)]
void main(uint thread : SV_GroupIndex) {
#if FAULT == 1
    values[thread] = thread;
    Out[thread] = values[3 - thread];
#elif FAULT == 2
    Out[thread / 2] = thread + 1;
#elif FAULT == 3
    if (thread < 2)
        GroupMemoryBarrierWithGroupSync();
#elif FAULT == 4
    values[thread + 1] = 1;
    GroupMemoryBarrierWithGroupSync();
    Out[thread] = values[thread];
#elif FAULT == 5
    int local[3] = {Out[8], Out[9], Out[10]};
    Out[thread] = local[thread];
#elif FAULT == 6
    while (Out[8] == 0) Out[thread]++;
#else
    Unbound[thread] = 1;
#endif
}

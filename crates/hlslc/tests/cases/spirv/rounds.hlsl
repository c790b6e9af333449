// hlslc -T cs_6_0 -spirv -E reduce | OpLoopMerge | OpControlBarrier
// hlslc -T cs_6_0 -spirv -E history | OpLoopMerge | OpControlBarrier

RWStructuredBuffer<uint> Out;
groupshared uint sums[8];

// The driver gets the loop and its hint.
[numthreads(8, 1, 1)]
void reduce(uint lane : SV_GroupIndex) {
  sums[lane] = Out[lane];
  [unroll] for (uint span = 4; span > 0; span >>= 1) {
    GroupMemoryBarrierWithGroupSync();
    if (lane < span) sums[lane] += sums[lane + span];
  }
  Out[lane] = sums[lane];
}

// Unrolled, so that the array is in registers.
[numthreads(8, 1, 1)]
void history(uint lane : SV_GroupIndex) {
  uint seen[5];
  sums[lane] = Out[lane];
  [unroll] for (uint span = 4; span > 0; span >>= 1) {
    GroupMemoryBarrierWithGroupSync();
    seen[span] = sums[lane ^ span];
  }
  Out[lane] = seen[1] + seen[2] + seen[4];
}

// hlslc -T cs_6_0 -spirv | OpVariable | OpStore

RWStructuredBuffer<int> Out;
groupshared int filled[64], unread[64];

// One store fills the array, and what nothing reads is not declared.
[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  if (lane == 0) filled = (int[64])0;
  unread[lane] = Out[0];
  GroupMemoryBarrierWithGroupSync();
  Out[lane] = filled[lane];
}

// hlslc -T cs_6_0 | texture

// As in DXC, a store that nothing reads keeps its resource, and so `Second` gets t1.
Buffer<float> First, Second;
RWBuffer<float> Out;
groupshared float unread[8];

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  unread[lane] = First[lane];
  Out[lane] = Second[lane];
}

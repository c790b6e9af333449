// hlslc run --dump --wave-size 8 ../run/ints.yaml
// hlslc run --dump --wave-size 8 ../run/ints.yaml -Od

// Every lane reaches each `break` exactly once, yet the loops decide which lanes reach it together.
RWStructuredBuffer<int> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  for (;;) {
    if (WaveReadLaneFirst(lane % 3) == lane % 3) {
      Out[lane] = WaveActiveSum(lane);
      break;
    }
  }
  for (uint i = 0;; i++) {
    if (i == lane / 2) {
      Out[8 + lane] = WaveActiveCountBits(true);
      break;
    }
  }
}

// hlslc -T cs_6_0 | call %dx.types.Handle
// hlslc -T cs_6_0 -Od -DROLLED

RWBuffer<int> First, Second;

[numthreads(2, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  RWBuffer<int> buffers[2] = { First, Second };
#ifdef ROLLED
  buffers[lane][0] = 1;
#else
  // The store is outside the natural loop, yet needs the counter as a constant.
  [unroll] for (uint i = 0; i < 2; i++) {
    if (i == lane) {
      buffers[i][0] = 1;
      return;
    }
  }
#endif
}

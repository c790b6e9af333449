// hlslc -T cs_6_0 | switch | = icmp | ; BufferLoad | = and | = shl | = lshr

RWStructuredBuffer<uint> Out;

uint by_mode(uint mode) {
  switch (mode) {
    case 0: return Out[1];
    case 1: return Out[2];
    default: return Out[3];
  }
}

[numthreads(1, 1, 1)]
void main(uint mode : SV_GroupID) {
  // Each case, and each side of a test for equality, knows `mode`, so no inner switch is left.
  switch (mode) {
    case 0: Out[4] = by_mode(mode); break;
    case 1: Out[5] = by_mode(mode); break;
  }
  if (mode != 7) return;
  Out[6] = by_mode(mode) << 24 >> 24;
}

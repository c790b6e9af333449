// hlslc run --dump ../run/ints.yaml
// A copy of an array keeps its values when a loop, whose exit comes before its body, changes the original.
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  uint zero = Out[15], original[4] = { 1, 2, 3, 4 };
  original[zero] = 5;
  uint copy[4] = original;
  for (uint i = zero;; i++) {
    if (i == 3) break;
    original[i] = 9;
  }
  Out[0] = copy[zero];     // 5
  Out[1] = original[zero]; // 9
}

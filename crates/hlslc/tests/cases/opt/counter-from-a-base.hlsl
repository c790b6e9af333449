// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
// A counter that starts from an unknown value can wrap around, and another exit can come before its test.
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
  uint one = Out[15] + 1, passes = 0;
  for (uint i = one; i < one + 10; i++)
    if (++passes == 4) break;
  Out[0] = passes; // 4

  passes = 0;
  for (uint down = one - 1; down < one; down--)
    if (++passes == 4) break;
  Out[1] = passes; // 1

  passes = 0;
  for (uint up = one; up < one - 2; up++)
    if (++passes == 4) break;
  Out[2] = passes; // 4

  passes = 0;
  [unroll] for (uint near = one - 1; near <= one + 1; near++) passes++;
  Out[3] = passes; // 3
}

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
// hlslc -T cs_6_0 -DUNBOUNDED

RWStructuredBuffer<int> Out : register(u0);

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
  // The inner bound is known only once the outer loop is gone.
  [unroll] for (uint i = 0; i < 4; i++)
    [unroll] for (uint j = 0; j <= i; j++)
      Out[i] += 1;

  [unroll(3)] for (uint k = 0; k < zero + 10; k++)
    Out[4] += 1;

  [unroll(3)] do Out[5] += 1; while (zero == 0);

  [unroll] for (uint n = 0; n < 5 && zero == 0; n++)
    Out[6] += 1;

#ifdef UNBOUNDED
  [unroll] for (uint m = 0; m < zero; m++)
    Out[7] += 1;
#endif
}

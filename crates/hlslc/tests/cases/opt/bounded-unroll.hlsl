// hlslc run --dump --strict ../run/ints.yaml
// hlslc run --dump --strict ../run/ints.yaml -Od
// hlslc -T cs_6_0 -D UNBOUNDED -Fo out.dxil
RWStructuredBuffer<int> Out : register(u0);

// Each loop appends a digit for each iteration.
[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    int chosen = 0, masked = 0, divided = 0, downward = 0;
    [unroll] for (uint i = 0; i < (lane == 0 ? 8 : 5); i++) chosen = chosen * 10 + i + 1;
    [unroll] for (int j = 0; j <= int(lane & 3); j++) masked = masked * 10 + j + 1;
    [unroll] for (uint k = 0; 6 / (lane + 1) > k; k++) divided = divided * 10 + k + 1;
    [unroll] for (int l = 4; l > int(lane % 3); l--) downward = downward * 10 + l;
#ifdef UNBOUNDED
    [unroll] for (uint m = 0; m < (lane == 0 ? 8 : Out[0]); m++) chosen += Out[m];
#endif
    Out[lane] = chosen;
    Out[4 + lane] = masked;
    Out[8 + lane] = divided;
    Out[12 + lane] = downward;
}

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Out[0] = (1 << 40) >> 38;                          // 4: literals have 64 bits
    Out[1] = 7 / 2 * 2.0;                              // 6
    Out[2] = (zero == 0 ? 0xFFFFFFFF : 1) * 1.0f > 4e9; // 1: the choice keeps its range
    Out[3] = 1u << 33;                                 // 2: counts wrap
    Out[4] = sizeof(1l) + sizeof(1ll);                 // 12
    Out[5] = 010 + 0x10 + 0b10;                        // 26
    Out[6] = dot(2.xxx, int3(1, 2, 3));                // 12
    Out[7] = -7 % 3 + (-7 >> 1);                       // -5
    Out[8] = zero - 1 > 0;                             // 1: unsigned
    Out[9] = true + true;                              // 2
}

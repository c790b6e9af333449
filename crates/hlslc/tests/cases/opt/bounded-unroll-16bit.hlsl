// hlslc run --dump --strict ../run/ints.yaml -T cs_6_2 -enable-16bit-types
RWStructuredBuffer<int> Out : register(u0);

// A negative 16-bit counter is not above its bound.
[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    int rising = 0;
    [unroll] for (int16_t i = -2; i < (lane == 0 ? int16_t(1) : int16_t(3)); i++) rising = rising * 10 + i + 3;
    Out[lane] = rising;
}

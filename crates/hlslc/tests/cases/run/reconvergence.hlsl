// hlslc run --dump --strict --wave-size 4 ints.yaml
// hlslc run --dump --strict --wave-size 8 ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    // Lanes that `continue` start the next iteration with the others. Each digit counts the lanes in one iteration.
    int counts = 0;
    for (uint i = 0; i < 3; i++) {
        counts = counts * 10 + WaveActiveCountBits(true);
        if (lane % 2 == 1)
            continue;
        if (lane == 2 * i)
            break;
    }
    Out[lane] = counts;

    // The code before a `break` belongs to its iteration.
    for (;;) {
        if (WaveReadLaneFirst(lane % 3) == lane % 3) {
            Out[8 + lane] = WaveActiveSum(lane);
            break;
        }
    }
}

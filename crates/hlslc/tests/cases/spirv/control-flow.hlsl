// hlslc -spirv -T cs_6_0 -fspv-target-env=vulkan1.1 | Label | Merge | Branch | Switch | Phi | Return | NonUniformIAdd

RWStructuredBuffer<uint> data;

// Leaves a loop and a function at once, and its wave operation belongs to the iteration.
uint find(uint key) {
    for (uint i = 0; i < data[0]; i++)
        if (data[i] == key)
            return WaveActiveSum(i);
    return WaveActiveSum(key);
}

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    for (uint step = find(lane); step < 9; step++) {
        switch (data[step]) {
        case 0: continue;
        case 1: data[1]++;
        case 2: data[2]++; break;
        default: data[3]++;
        }
        data[4]++;
    }
}

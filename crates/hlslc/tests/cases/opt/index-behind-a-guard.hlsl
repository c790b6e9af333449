// hlslc -T cs_6_0 -DREAD=weights[i] | = phi i32
// hlslc -T cs_6_0 -DREAD=weights[0][i+2] | = phi i32
// hlslc -T cs_6_0 -DREAD=shared_weights[i] | = phi i32
// hlslc -T cs_6_0 -DREAD=layers[i][0] | = phi i32
// hlslc -T cs_6_0 -DREAD=weights[i/2] | call %dx.types.CBufRet
// hlslc -T cs_6_0 -DREAD=weights[i] -DHINT=[unroll]
// hlslc -T cs_6_0 -DREAD=shared_weights[i] -DHINT=[unroll] | = load float

#ifndef HINT
#define HINT
#endif

cbuffer Blend { uint count; float4 weights[2]; };
groupshared float shared_weights[2];
Buffer<float> layers[2];
RWBuffer<float4> result;

[numthreads(2, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    shared_weights[lane] = count;
    // Only `count` keeps the index in bounds, so the loop stays where it would leave them.
    HINT for (uint i = 0; i < 4; i++) {
        if (i < count) result[i] = READ;
    }
}

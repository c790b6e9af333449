// hlslc -T cs_6_6 -spirv -fspv-debug=vulkan-with-source | OpExt

#include "shade.hlsli"

RWStructuredBuffer<float> Out : register(u0);

[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    Out[id] = shade(Out[id + 1]);
}

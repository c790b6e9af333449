// hlslc -spirv -T cs_6_6 -fvk-t-shift 10 all -fvk-u-shift 20 1 | Binding | DescriptorSet
// hlslc -spirv -T cs_6_6 -fspv-flatten-resource-arrays | Binding | OpSwitch

struct Material { Texture2D maps[2]; SamplerState filter; };

Texture2D unused;
[[vk::binding(1)]] RWStructuredBuffer<float4> counted;
Material materials[2] : register(t4);
AppendStructuredBuffer<float4> appended : register(u0, space1);
cbuffer Settings { Buffer<float4> inside; uint choice; }

[numthreads(1, 1, 1)]
void main() {
    Buffer<float4> from_heap = ResourceDescriptorHeap[choice];
    counted[counted.IncrementCounter()] = materials[1].maps[choice].SampleLevel(materials[0].filter, 0, 0);
    appended.Append(inside[0] + from_heap[0]);
}

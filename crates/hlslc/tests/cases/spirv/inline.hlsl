// hlslc -spirv -T cs_6_0 -fspv-target-env=vulkan1.3

#include <vk/khr/cooperative_matrix.h>

[[vk::ext_builtin_input(/* NumWorkgroups */ 24)]] static const uint3 group_count;
[[vk::ext_instruction(/* OpGroupNonUniformBallotBitCount */ 342)]]
uint count_bits(uint scope, [[vk::ext_literal]] uint operation, uint4 mask);

struct Link;
struct Link { int value; vk::BufferPointer<Link, 16> next; };
[[vk::push_constant]] Link list;
[[vk::ext_decorate(/* Restrict */ 19)]] RWStructuredBuffer<int> data;

[numthreads(32, 1, 1)]
void main() {
    vk::ext_execution_mode(/* DenormFlushToZero */ 4460, 32);
    list.next.Get().next.Get().value = count_bits(vk::SubgroupScope, 0, group_count.x);

    using Tile = vk::khr::CooperativeMatrixA<int, vk::ScopeSubgroup, 16, 16>;
    Tile tile = Tile::Load<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 0, 16);
    tile.cast<float>().negate().Store<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 256, 16);
}

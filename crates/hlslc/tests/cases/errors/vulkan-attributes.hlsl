// hlslc -T cs_6_0 -spirv -fno-caret-diagnostics
struct Base { float a; };
struct Derived : Base { float b; };

[[vk::binding(1)]] float4 loose;
[[vk::push_constant, vk::binding(2)]] Base pushed;
[[vk::push_constant]] float number;
[[vk::constant_id(0)]] static const int hidden = 1;
[[vk::image_format("r32ui")]] RWTexture2D<int> wrong;
[[vk::image_format("r32i")]] RWTexture2D<int> right;
[[vk::ext_builtin_input(24)]] static uint3 groups;

void casts(vk::BufferPointer<Derived, 16> derived, vk::BufferPointer<Base, 16> base) {
    base = vk::static_pointer_cast<Base>(derived);
    derived = vk::reinterpret_pointer_cast<Derived>(base);
    vk::static_pointer_cast<Derived>(base);
    vk::static_pointer_cast<Base, 32>(derived);
}

enum Later later;
[WaveSize(32)] [WaveSize(64)] void sizes() { auto entry = ResourceDescriptorHeap[0]; }

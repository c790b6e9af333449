// hlslc -T cs_6_0 -spirv -fno-caret-diagnostics | OpMemberDecorate
struct Data { [[vk::ext_decorate(0)]] float member; };
RWStructuredBuffer<Data> data;

[[vk::ext_decorate(0)]] float half_of([[vk::ext_decorate(0)]] float x) { return x / 2; }

[numthreads(1, 1, 1)]
void main() {
    [[vk::ext_decorate(0)]] float relaxed = data[0].member;
    data[1].member = half_of(relaxed);
}

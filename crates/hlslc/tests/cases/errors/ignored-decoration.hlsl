// hlslc -T cs_6_0 -spirv | OpEntryPoint
[numthreads(1, 1, 1)]
void main() {
    [[vk::ext_decorate(0)]] float relaxed = 1;
}

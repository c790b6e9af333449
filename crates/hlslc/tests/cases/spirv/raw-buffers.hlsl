// hlslc -spirv -T cs_6_6 -enable-16bit-types | OpCapability | OpStore | OpAtomic | OpTypeRuntimeArray

RWByteAddressBuffer bytes;

[numthreads(2, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    bytes.Store<half2>(lane * 4, half2(1, 2));
    bytes.Store<uint16_t>(8 + lane * 2, uint16_t(lane));
    bytes.InterlockedAdd64(16, lane);
}

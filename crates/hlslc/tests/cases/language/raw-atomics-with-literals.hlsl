// hlslc -T cs_6_6 -spirv | OpAtomic
// A literal is unsigned here unless it is negative.
RWByteAddressBuffer Raw;

[numthreads(1, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    Raw.InterlockedMin(0, 5);
    Raw.InterlockedMax(4, 0xFFFFFFFF);
    Raw.InterlockedMax(8, lane == 0 ? 1 : 2);
    Raw.InterlockedMin(12, -5);
}

// hlslc -spirv -T cs_6_0 | OpAccessChain | OpStore
// hlslc -spirv -T cs_6_0 -fvk-use-dx-layout | OpAccessChain | OpStore

struct Record {
    uint first;
    uint2 pairs[1];
    row_major uint2x2 square;
    uint low : 4;
    int high : 4;
};

RWByteAddressBuffer bytes;

[numthreads(1, 1, 1)]
void main() {
    Record record = { 1, 2, 3, 4, 5, 6, 7, 8, 1 };
    bytes.Store(0, record);
}

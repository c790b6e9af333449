// hlslc -T cs_6_0 | dx.op.buffer | dx.op.cbuffer | Double
// hlslc -T cs_6_6 | dx.op.raw | dx.op.annotate

struct Item {
    float3 position;
    bool alive;
    column_major float2x3 basis;
    double weight;
};
cbuffer Settings {
    float2 near;
    float3 far;
    float spread[3];
    row_major float2x2 turn;
};
StructuredBuffer<Item> items;
RWStructuredBuffer<Item> results;
RWByteAddressBuffer bytes;

[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    results[id].position = float3(items[id].position.y, far.x, spread[id]);
    results[id].alive = turn[1].x > near.y;
    results[id].basis = items[id].basis;
    results[id].weight = items[id].weight;
    bytes.Store2(id * 8 + 4, bytes.Load3(16).xy);
}

// hlslc -T cs_6_0 | addrspace | constant | alloca

struct Cell { float2 value; bool used; };
groupshared Cell cells[4][2];
static const uint2 table[3] = { uint2(1, 2), uint2(3, 4), uint2(5, 6) };
RWBuffer<float> result;

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex) {
    cells[id / 2][id % 2].value.y = table[id].y;
    cells[1][1].used = true;
    GroupMemoryBarrierWithGroupSync();
    float old;
    InterlockedExchange(cells[id][0].value.x, 1.0, old);
    result[id] = cells[id][1].used ? old : 0;
}

// hlslc -T vs_6_0 -E derivative
// hlslc -T vs_6_0 -E partial
// hlslc -T ps_6_0 -E semantics
// hlslc -T ps_6_0 -E offsets
// hlslc -T cs_6_0 -E overlapping
// hlslc -T cs_6_0 -E greedy
// hlslc -T cs_6_5 -E wide
// hlslc -T cs_6_0 -E endless

Texture2D image;
SamplerState linear_filter;
RWBuffer<uint> first[2] : register(u0);
RWBuffer<uint> second : register(u1);
RWStructuredBuffer<uint64_t> counters;
groupshared uint too_much[9000];

float4 derivative(float x : X) : SV_Position { return ddx(x); }

void partial(out float4 position : SV_Position) { position.xy = 0; }

float4 semantics(float a : A, float b : A0, uint id : SV_VertexID) : SV_Target { return 0; }

float4 offsets(float2 uv : UV, int2 by : BY) : SV_Target {
    return image.Sample(linear_filter, uv, by);
}

[numthreads(1, 1, 1)]
void overlapping() { first[0][0] = second[0]; }

[numthreads(1, 1, 1)]
void greedy(uint id : SV_GroupIndex) {
    too_much[id] = 1;
    uint value;
    second[0] = too_much[id + 1];
    second[1] = value;
}

[numthreads(1, 1, 1)]
void wide() { InterlockedAdd(counters[0], 1); }

[numthreads(1, 1, 1)]
void endless() {
    while (true)
        second[0] = 1;
}

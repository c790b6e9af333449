// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

int pick(bool) { return 1; }
int pick(int) { return 2; }

// Every result is 2.
[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    bool yes = zero == 0;
    Out[0] = pick(yes & yes);
    Out[1] = pick(true ^ false);
    Out[2] = pow(-2.0, 3.0) / -4;
    Out[3] = pow(float2(1, 0), 0).y + 1;
    Out[4] = (uint)pack_u8(uint64_t4(zero + 0x100000002, 0, 0, 0));
}

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    float2x3 m = float2x3(1, 2, 3, 4, 5, 6) + zero;
    Out[0] = mul(m, float3(1, 10, 100)).y;          // 654
    Out[1] = mul(float2(1, 10), m).z;               // 63
    Out[2] = mul(m, transpose(m))._12;              // 32
    Out[3] = determinant((float2x2)m);              // -3
    Out[4] = mul((int2x3)m, int3x1(1, 1, 1))[1][0]; // 15
    m._m00_m11 = m._23_13;
    Out[5] = m[zero][zero] * m[zero + 1].y;         // 18
    Out[6] = any(m > 5) + all(m > 5);               // 1
    Out[7] = frexp(24.0 + zero, m[0][0]) * 100 + m._11; // 80
}

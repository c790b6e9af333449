// hlslc run --dump ../run/ints.yaml -HV 2016
RWStructuredBuffer<int> Out : register(u0);

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    int items[5];
    Out[0] = items.Length;        // 5
    Out[1] = pow(zero - 2.0, 3);  // -8
}

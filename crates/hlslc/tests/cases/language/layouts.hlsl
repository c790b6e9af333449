// hlslc -T cs_6_2 | cbufferLoadLegacy | rawBufferLoad | extractvalue | rawBufferStore
cbuffer Mixed { min16float narrow; float wide; };
ByteAddressBuffer Bytes;
StructuredBuffer<row_major float2x2> Matrices;
RWStructuredBuffer<float> Out;

[numthreads(1, 1, 1)]
void main() {
    Out[0] = wide;                            // in row 1
    Out[1] = Bytes.Load<float2x3>(0)[0][1];   // at byte 4
    Out[2] = Matrices[0][0][1];               // at byte 8
    Out[3] = frac(100.000002);                // not 0
}

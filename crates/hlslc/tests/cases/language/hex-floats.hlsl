// hlslc run --dump ../run/floats.yaml
RWStructuredBuffer<float> Out : register(u0);

[numthreads(1, 1, 1)]
void main() {
    Out[0] = 0x1.8p1;
    Out[1] = 0XAP-2f;
    Out[2] = 0x.fp+4L;
    Out[3] = (1 - 0x1.fffffffffffffp-1) * 0x1p53;
    Out[4] = 0x1.fffffep127f == asfloat(0x7F7FFFFF);
}

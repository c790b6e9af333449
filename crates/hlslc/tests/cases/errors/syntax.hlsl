// hlslc -T cs_6_0
struct Broken { float x }
;
[numthreads(1, 1, 1)]
void main() {
    int a = (1 + ;
    float *pointer;
    int b = 0x;
    for (int i = 0 i < 2; i++) { a++; }
}

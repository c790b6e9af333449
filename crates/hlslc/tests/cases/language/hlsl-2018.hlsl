// hlslc run --dump ../run/ints.yaml -HV 2018
// hlslc run --dump ../run/ints.yaml -Od -HV 2018
RWStructuredBuffer<int> Out : register(u0);

static int calls;
bool counted() { calls++; return true; }
struct A { int x; };
struct B { int y; };

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    bool unused = zero && counted();
    Out[0] = calls;                     // 1: no short circuit
    int2 chosen = bool2(true, zero) ? 5 : int2(6, 7);
    Out[1] = 10 * chosen.x + chosen.y;  // 57
    for (int i = 0; i < 4; i++) {}
    Out[2] = i;                         // 4
    A a = { 9 };
    B b = a;
    Out[3] = b.y;                       // 9
}

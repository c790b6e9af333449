// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

struct Pair { int a; float2 b; };
struct Base { int x; };
struct Derived : Base { int y; };
int baseOf(Base base) { return base.x; }

[numthreads(1, 1, 1)]
void main() {
    Pair pair = { int2(1, 2), 3.5 };
    Out[0] = pair.a + pair.b.x + 2 * pair.b.y; // 10
    pair = (Pair)4;
    Out[1] = ((int3)pair).z;                   // 4
    int3x3 m = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
    Out[2] = ((int2x2)m)[1].y;                 // 5
    Out[3] = ((int4)(int2x2)m).z;              // 4
    Derived derived = { 6, 7 };
    Out[4] = baseOf(derived);                  // 6
    int open[] = { m[0], m[1] };
    Out[5] = sizeof(open) + open[5];           // 30
    int2 prefix[1] = { 20, 30 };
    (int2[1])open = prefix;
    Out[6] = open[1] + open[2];                // 33
    (int2x2)m = 0;
    Out[7] = m._22 + m._13;                    // 3
    Out[8] = (bool)0.5 + (int)-1.9;            // 0
    Out[9] = Base(9).x;                        // 9
}

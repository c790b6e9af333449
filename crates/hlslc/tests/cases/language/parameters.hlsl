// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

static int counter;
void twice(inout int a, inout int b) { a += 1; b += 10; }
void behindItsBack(inout int copy) { counter = 100; copy += 1; }
void half_of(float x, out float result) { result = x / 2; }
groupshared uint total;
void add(inout uint shared_total) { InterlockedAdd(shared_total, 5); }
int next() { static int calls = counter; return ++calls; }

[numthreads(1, 1, 1)]
void main() {
    int x = 0;
    twice(x, x);
    Out[0] = x;               // 10: both are copies
    behindItsBack(counter);
    Out[1] = counter;         // 1
    half_of(7, Out[2]);       // 3
    int3 v = { 1, 2, 3 };
    twice(v.z, v[0]);
    Out[3] = v.x * v.z;       // 44
    total = 1;
    add(total);
    Out[4] = total;           // 6
    next();
    Out[5] = next();          // 3
    v.zyx.xy = int2(8, 9);
    Out[6] = 10 * v.z + v.y;  // 89
}

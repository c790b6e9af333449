// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

static int calls;
bool counted(bool result) { calls++; return result; }

int classify(int x) {
    int result = 0;
    switch (x) {
    case 0: int step = 1; result += step;
    case 1: result += 10; break;
    default: return -1;
    case 2: case 3: result = 100;
    }
    return result;
}

int firstMultiple(int of) {
    for (int i = 1;; i++)
        for (int j = 1; j < 3; j++)
            if (i * j % of == 0) return 10 * i + j;
}

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    for (int i = 0; i < 5; i++)
        Out[i] = classify(i + zero);   // 11 10 100 100 -1
    Out[5] = firstMultiple(6 + zero);  // 32
    Out[6] = counted(zero) && counted(true) ? 0 : calls; // 1
    int n = 0;
    do { if (++n < 3) continue; break; } while (true);
    Out[7] = n;                        // 3
    if (int remainder = n % 2) Out[8] = remainder; // 1
}

// hlslc run --dump ../run/ints.yaml -HV 202x
RWStructuredBuffer<int> Out : register(u0);
groupshared int everyones;

int kind(groupshared int x) { return 1; }
int kind(int x) { return 2; }

[numthreads(1, 1, 1)]
void main() {
    int mine = 0;
    Out[0] = kind(mine);
    Out[1] = sizeof(1l);
}

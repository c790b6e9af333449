// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

int classify(int x) {
    int result = 0;
    switch (x) {
    case 0: {
        int local = 1;
        result += local;
    case 1:
        local = 10;
        result += local;
        { default: result += 100; }
        break;
    }
    case 2: case 3: result = 7;
    }
    return result;
}

[numthreads(5, 1, 1)]
void main(uint id : SV_GroupIndex) { Out[id] = classify(id); }

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

int pick(int x) { return 1; }
int pick(uint x) { return 2; }
int pick(float x) { return 3; }
int pick(float3 x) { return 4; }
int sum(int a, int b = 10) { return a + b; }
float max(float a, float b) { return -1; }
struct Box { int size; };
int min(Box a, Box b) { return a.size; }
namespace inner { struct Tag {}; int found(Tag tag) { return 8; } }

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Out[0] = pick(zero);          // 2
    Out[1] = pick(1.5);           // 3
    Out[2] = pick((half)1);       // 3
    Out[3] = pick(int3(1, 2, 3)); // 4
    Out[4] = sum(1);              // 11
    Out[5] = max(2.0f, 3.0f);     // 3: the intrinsic wins
    Box box = { 7 };
    Out[6] = min(box, box);       // 7
    inner::Tag tag;
    Out[7] = found(tag);          // 8
}

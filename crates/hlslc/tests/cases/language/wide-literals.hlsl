// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

struct Wide { uint64_t high; uint64_t low; double tenth; float large; };
enum Huge { Far = 0x100000000 };
enum Mixed { Top = 0x80000000, Below = -1 };

// Every result is 1.
[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    bool yes = zero == 0;
    Wide listed = { 0x100000000, 0xFFFFFFFF, 0.1, 3000000000 };
    Out[0] = listed.high >> 32 == 1;
    Out[1] = listed.low >> 32 == 0;
    Out[2] = listed.tenth == 0.1L;
    Out[3] = listed.large > 0;
    Out[4] = (yes ? 0x80000000 : 1) > 0;
    Out[5] = max(0xFFFFFFFF, 1) > 5;
    Out[6] = max(yes ? 0xFFFFFFFF : 0, 5) != 5;
    Out[7] = (float)select(yes, 3000000000, 0) > 0;
    Out[8] = ((Wide)(yes ? 0xFFFFFFFF : 1)).high >> 32 == 0;
    Out[9] = (uint64_t)Far >> 32 == 1;
    Out[10] = sizeof(Mixed) == 4 && Top < 0;
    const int64_t odd = 0x20000020000001ll;
    const float rounded = odd;
    Out[11] = rounded == (float)(odd + zero);
}

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

enum class Mode : uint { Off, On = 4, Next };
enum Plain { First = -1, Second };
struct Packed { uint low : 4; int middle : 5; Mode mode : 3; uint wide : 30; };

[numthreads(1, 1, 1)]
void main() {
    Packed packed = { 0x1F, -3, Mode::Next, 7 };
    Out[0] = packed.low;        // 15
    Out[1] = packed.middle;     // -3
    Out[2] = (int)packed.mode;  // 5
    Out[3] = sizeof(Packed);    // 8
    Out[4] = ++packed.low;      // 0
    Out[5] = packed.middle;     // -3
    Out[6] = Second + 2;        // 2
}

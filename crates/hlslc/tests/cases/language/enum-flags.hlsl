// hlslc run --dump ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u[1 - 1]);

enum Flags { A = 1, B = 4 };
enum Wide { First, Last = 0xFFFFFFFF };

enum class Mode { Off, On };
struct Switch {
    Mode Mode;
    bool is_on() { return Mode == Mode::On; }
};
bool is_off(const inout Mode Mode) { return Mode == Mode::Off; }

[numthreads(1, 1, 1)]
void main() {
    Flags both = A | B;
    Out[0] = both;
    Out[1] = Last > First;
    Out[2] = (int64_t)Last >> 28;
    Mode off = Mode::Off;
    Switch Switch = { Mode::On };
    Out[3] = Switch.is_on() + 2 * is_off(off);
}

// hlslc run --dump ../run/ints.yaml
// hlslc -T cs_6_0 -DMISUSE -fno-caret-diagnostics
RWStructuredBuffer<int> Out : register(u0);

struct Same { int map(int x) { return x; } };
struct Twice { int map(int x) { return 2 * x; } };
template <typename T> T make() { T made; return made; }

// The default fits only one instance, and is itself an instance.
template <typename Map> int apply(int x, Map map = make<Same>()) { return map.map(x); }

[numthreads(1, 1, 1)]
void main() {
    Out[0] = apply<Same>(3);
    Out[1] = apply(3, make<Twice>());
#ifdef MISUSE
    Out[2] = apply<Twice>(3);
#endif
}

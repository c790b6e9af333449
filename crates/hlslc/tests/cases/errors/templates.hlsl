// hlslc -T cs_6_0
// hlslc -T cs_6_0 -DENDLESS
template <typename T> T negate(T x) { return -x; }
template <int N> struct Endless { static const int value = Endless<N + 1>::value; };
struct Empty {};

[numthreads(1, 1, 1)]
void main() {
    Empty empty;
    negate(empty);
    negate();
#ifdef ENDLESS
    int value = Endless<0>::value;
#endif
}

// hlslc run --dump ../run/ints.yaml
// hlslc run --dump ../run/ints.yaml -Od
RWStructuredBuffer<int> Out : register(u0);

template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };

template <typename T> struct Lanes { static const int count = 1; };
template <typename T, int N> struct Lanes<vector<T, N> > { static const int count = N; };

template <bool B, typename T = int> struct when {};
template <typename T> struct when<true, T> { typedef T type; };
template <typename T> typename when<(sizeof(T) > 4)>::type wide(T x) { return 1; }
template <typename T> typename when<sizeof(T) <= 4>::type wide(T x) { return 0; }

template <typename T, int N> T last(T items[N]) { return items[N - 1]; }
template <typename T> int kind(T x) { return 1; }
template <> int kind<float>(float x) { return 2; }

template <typename T>
struct Wrapped {
    T value;
    Wrapped operator+(Wrapped other) { Wrapped sum = { value + other.value }; return sum; }
    T operator[](int scale) { return value * scale; }
    T doubled();
    template <typename U> U as() { return (U)value; }
};
template <typename T> T Wrapped<T>::doubled() { return 2 * value; }

[numthreads(1, 1, 1)]
void main() {
    Out[0] = Factorial<5>::value;                       // 120
    Out[1] = Lanes<float3>::count + Lanes<int>::count;  // 4
    Out[2] = 10 * wide(int2(1, 2)) + wide(1);           // 10
    int items[3] = { 4, 5, 6 };
    Out[3] = last(items);                               // 6
    Out[4] = 10 * kind(1) + kind(1.0f);                 // 12
    Wrapped<float> a = { 1.5 };
    Out[5] = (a + a)[3];                                // 9
    Out[6] = a.doubled() + a.as<int>();                 // 4
}

// hlslc -T lib_6_6 | define

struct S { float a; };
typedef float Three[3];

export void arrays(float x[2], out float y[2], inout float z[2], const float w[2]) { y = x; }
export void structs(S a, S b, out S c, inout S d, const S e) { c = a; }
export Three result(Three x) { return x; }

namespace n {
template <typename T, int N> struct Outer { struct Inner { T x; }; T y; };
}
export float instances(n::Outer<float2, -3> a, n::Outer<S, 20>::Inner b) { return a.y.x + b.x.a; }

// hlslc -T cs_6_0
#define DOUBLE(Outer, Inner) struct Outer { Inner a[256]; };
struct Empty {};
DOUBLE(A, Empty) DOUBLE(B, A) DOUBLE(C, B) DOUBLE(D, C) DOUBLE(E, D)
typedef float Open[];
typedef Open Opener[];
static float Huge[1 << 30];

// hlslc -T cs_6_0 -E recursive
// hlslc -T cs_6_0 -E missingBody
// hlslc -T cs_6_0 -E noThreads
// hlslc -T ps_6_0 -E noSemantic
// hlslc -T cs_6_0 -E localAtomic
// hlslc -T cs_6_0 -E absent -DNO_RETURN
int countdown(int n) { return n ? countdown(n - 1) : 0; }
void declared();
#ifdef NO_RETURN
int sometimes(int n) { if (n) return 1; }
#endif

[numthreads(1, 1, 1)] void recursive() { countdown(3); }
[numthreads(1, 1, 1)] void missingBody() { declared(); }
void noThreads() {}
float4 noSemantic(float4 color) : SV_Target { return color; }
[numthreads(1, 1, 1)] void localAtomic() { uint local = 0; InterlockedAdd(local, 1); }

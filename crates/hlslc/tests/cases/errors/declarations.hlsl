// hlslc -T lib_6_9
[shader("compute")] [shader("vertex")] void twoStages() {}
float4 ninthTarget() : SV_Target8 { return 0; }
void micromaps() { RayQuery<RAY_FLAG_FORCE_OMM_2_STATE> query; }
struct { int x; } unnamedResult();
Texture2D ResourceDescriptorHeap[];
void fill(out float x) { x = 1; }
void tooNarrow() { float2 pair; fill(pair); }

// hlslc -spirv -T ps_6_0 -E waves
// hlslc -spirv -T ps_6_1 -E views -fspv-extension=SPV_KHR_ray_query
// hlslc -spirv -T vs_6_0 -E derivatives
// hlslc -spirv -T vs_6_0 -E semantics
// hlslc -spirv -T vs_6_0 -E locations
// hlslc -spirv -T ps_6_0 -E waves -fvk-bind-register t1 0 0 0
// hlslc -spirv -T ps_6_0 -E offsets
// hlslc -spirv -T ps_6_0 -E strides

Texture2D picture : register(t0);

float waves(float x : X) : SV_Target { return WaveActiveSum(x); }
float views(uint view : SV_ViewID) : SV_Target { return view; }
float derivatives(float x : X) : X { return ddx(x); }
float semantics() : SV_Depth { return 0; }
void locations([[vk::location(1)]] float2x2 a : A, [[vk::location(2)]] float b : B) {}

struct Skewed { float first; [[vk::offset(8)]] float rest[2]; };
ConstantBuffer<Skewed> skewed;
float offsets() : SV_Target { return skewed.first; }

struct Nothing {};
struct Hollow { Nothing nothing[2]; float last; };
StructuredBuffer<Hollow> hollow;
float strides() : SV_Target { return hollow[0].last; }

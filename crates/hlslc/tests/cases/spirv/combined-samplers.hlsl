// hlslc -spirv -T ps_6_0 | OpVariable | Image

[[vk::combinedImageSampler]] Texture2D picture : register(t0);
[[vk::combinedImageSampler]] SamplerState own : register(s0);
SamplerState other : register(s1);

float4 main(float2 uv : UV) : SV_Target { return picture.Sample(own, uv) + picture.Sample(other, uv); }

// hlslc -T ps_6_0 -spirv -fspv-target-env=vulkan1.2 -fspv-use-vulkan-memory-model | OpImageRead | OpImageWrite
RasterizerOrderedTexture2D<float4> Layers;

void main(float4 position : SV_Position) { Layers[position.xy] += 1; }

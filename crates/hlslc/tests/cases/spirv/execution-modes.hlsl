// hlslc -T cs_6_6 -spirv -fspv-target-env=vulkan1.1 -E square | OpExecutionMode
// hlslc -T cs_6_6 -spirv -fspv-target-env=vulkan1.1 -E row | OpExecutionMode
// hlslc -T ps_6_0 -spirv -E numbered | OpExecutionMode | OpCapability | OpExtension
// hlslc -T ps_6_0 -E numbered | ret void

RWStructuredBuffer<uint> Out;

[numthreads(8, 8, 1)]
void square(uint2 id : SV_GroupThreadID, uint index : SV_GroupIndex) { Out[index] = QuadReadAcrossY(id.y); }

[numthreads(64, 1, 1)]
void row(uint index : SV_GroupIndex) { Out[index] = QuadReadAcrossY(index); }

[[vk::spvexecutionmode(9), vk::spvexecutionmode(4446)]]
void numbered() {}

// hlslc -T lib_6_3 -emit-llvm | hlslc.subobjects | name:
GlobalRootSignature global = { "CBV(b0)" };
SubobjectToExportsAssociation association = { "global", "miss;hit" };
RaytracingPipelineConfig1 pipeline = { 2, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES };
TriangleHitGroup group = { "", "hit" };

// hlslc -T lib_6_3 -D MEMBERS
// hlslc -T lib_6_3
#ifdef MEMBERS
RaytracingShaderConfig too_short = { 16 };
ProceduralPrimitiveHitGroup no_intersection = { "", "hit", "" };
#endif
GlobalRootSignature global = { "RootFlags(LOCAL_ROOT_SIGNATURE)" };

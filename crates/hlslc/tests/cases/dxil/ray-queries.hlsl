// hlslc -T lib_6_5 | call
// hlslc -T ps_6_5 -E pixel | call

RaytracingAccelerationStructure scene;

export bool is_blocked() {
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    RayQuery<RAY_FLAG_FORCE_OPAQUE> copy = query;
    copy.TraceRayInline(scene, 0, 0xff, (RayDesc)1);
    return copy.Proceed();
}

float pixel() : SV_Target {
    if (is_blocked())
        discard;
    return IsHelperLane();
}

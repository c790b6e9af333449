// hlslc -T lib_6_9 | call
RWByteAddressBuffer Out;
static dx::HitObject spare;

[shader("raygeneration")]
void generate() {
    dx::HitObject hit = dx::HitObject::MakeMiss(0, 1, (RayDesc)0);
    hit.SetShaderTableIndex(3);
    Out.Store2(0, uint2(hit.GetShaderTableIndex(), spare.IsNop()));
}

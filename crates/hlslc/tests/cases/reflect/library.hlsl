// hlslc reflect -T lib_6_6
RWByteAddressBuffer counts : register(u0);
RWTexture2D<unorm float4> image : register(u1);

[shader("raygeneration")] void paint() { image[DispatchRaysIndex().xy] = 1; }
[shader("compute")] [numthreads(8, 4, 1)] void clear() { counts.Store(0, 0); }

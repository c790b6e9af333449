// hlslc -spirv -T cs_6_2 | OpTypeImage | OpCapability
// hlslc -spirv -T cs_6_2 -enable-16bit-types | OpTypeImage

RWTexture2D<half4> color;
RWTexture2D<min16uint> index;
RWBuffer<min16int2> offsets;
Texture2D<half4> source;

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    color[id] = source[id];
    index[id] = min16uint(id.x);
    offsets[id.x] = min16int2(id);
}

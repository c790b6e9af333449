// hlslc -spirv -T vs_6_0 -fvk-invert-y

float4x4 transform;

struct Vertex { float4 position : SV_Position; float2 near : SV_ClipDistance1; float far : SV_ClipDistance0; bool odd : ODD; };

Vertex main(float3 place : POSITION, int index : TEXCOORD0) {
    Vertex vertex;
    vertex.position = mul(float4(place.zyx * place.x, 1), transform);
    vertex.near = place.xy;
    precise float far = place.x + place.z;
    vertex.far = far;
    vertex.odd = index & 1;
    return vertex;
}

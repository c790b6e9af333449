// hlslc -spirv -T ps_6_0 | Offset | Stride | Major
// hlslc -spirv -T ps_6_0 -fvk-use-dx-layout | Offset | Stride
// hlslc -spirv -T ps_6_0 -fvk-use-gl-layout | Offset | Stride
// hlslc -spirv -T ps_6_0 -fvk-use-scalar-layout | Offset | Stride

cbuffer Mixed {
    bool flag;
    float3 relaxed;
    float2x3 by_columns;
    row_major int2x2 integers;
    float1x2 one_row;
    float tail[2];
}

float4 main() : SV_Target { return flag ? relaxed.x + by_columns[1][2] : integers[1][0] + one_row[0][1] + tail[1]; }

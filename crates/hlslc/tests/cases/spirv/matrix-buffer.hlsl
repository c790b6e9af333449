// hlslc -spirv -T ps_6_0 | Major

StructuredBuffer<row_major float2x2> by_rows;

float2 main() : SV_Target { return by_rows[0][1]; }

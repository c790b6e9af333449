// hlslc -T ps_6_9
#include <dx\linalg.h>

float4 main(float2 uv : UV) : SV_Target {
    RayQuery<0> query;
    query.CommittedClusterID();
    dx::linalg::Multiply(1, 2);
    return tex2Dlod(0, uv.xyxy) + GetGroupWaveIndex();
}

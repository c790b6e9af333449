// hlslc -P -Fi - -T ps_6_6 -D SCALE=2
#include "Headers\Common.HLSLI"
#pragma pack_matrix(row_major)
#define NEGATE(x) -x
float main() : SV_Target {
    return -NEGATE(SCALE) + twice(__SHADER_TARGET_MINOR,
                                  __LINE__);
}

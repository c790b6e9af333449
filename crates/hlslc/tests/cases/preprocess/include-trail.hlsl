// hlslc -T ps_6_0 -DBROKEN
// hlslc -T ps_6_0 -DBROKEN -fdiagnostics-format=msvc -fno-caret-diagnostics
#include "headers/common.hlsli"
#include "absent.hlsli"

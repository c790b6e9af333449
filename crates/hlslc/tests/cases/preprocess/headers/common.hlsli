#pragma once
#define twice(a, b) ((a) + (b)) * 2
static const int version = __HLSL_VERSION;
#ifdef BROKEN
#error the header is broken
#endif

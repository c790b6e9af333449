// hlslc -T cs_6_2 -enable-16bit-types | @dx.op.cbufferLoadLegacy.i32(i32 59 | extractvalue
// hlslc -T cs_6_2 -enable-16bit-types -spirv -fvk-use-dx-layout | Offset
// `after` is at byte 64 in DXIL, and at 56 in SPIR-V.
cbuffer Constants { half4x4 turn; int after; };
RWByteAddressBuffer Out;

[numthreads(1, 1, 1)]
void main() { Out.Store(0, after); }

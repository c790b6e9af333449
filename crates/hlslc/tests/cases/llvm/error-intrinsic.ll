; hlslc opt -S

target triple = "dxil-pc-shadermodel6.6-library"

define float @f(float %x) {
  %y = call float @llvm.dx.wobble.f32(float %x)
  ret float %y
}

; hlslc opt -S

target triple = "dxil-pc-shadermodel6.6-library"

define i32 @f(i32 %x) {
  %y = fadd i32 %x, %x
  ret i32 %y
}

; hlslc opt -S

target triple = "dxil-pc-shadermodel6.6-library"

define i32 @f(i32 %x) {
  %y = add i32 %x 1
  ret i32 %y
}

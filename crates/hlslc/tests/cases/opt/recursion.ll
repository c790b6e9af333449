; hlslc opt -S -inline
target triple = "dxil-pc-shadermodel6.6-library"

define i32 @forever(i32 %x) {
  %r = call i32 @forever(i32 %x)
  ret i32 %r
}

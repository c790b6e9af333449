; hlslc opt -S -inline
target triple = "dxil-pc-shadermodel6.6-library"

define internal i32 @choose(i1 %first, i32 %x) {
  br i1 %first, label %one, label %other
one:
  ret i32 1
other:
  %twice = add i32 %x, %x
  ret i32 %twice
}

; A constant argument leaves only one side to copy.
define i32 @known(i32 %x) {
  %r = call i32 @choose(i1 false, i32 %x)
  ret i32 %r
}

define i32 @unknown(i1 %c, i32 %x) {
  %r = call i32 @choose(i1 %c, i32 %x)
  ret i32 %r
}

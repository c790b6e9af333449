; hlslc opt -S

target triple = "dxil-pc-shadermodel6.6-library"

define void @f(i1 %which) {
  br i1 %which, label %a, label %b
a:
  br label %b
b:
  br label %a
}

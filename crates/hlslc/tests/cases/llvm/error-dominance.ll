; hlslc opt -S

target triple = "dxil-pc-shadermodel6.6-library"

define i32 @f(i1 %which) {
  br i1 %which, label %then, label %join
then:
  %x = zext i1 %which to i32
  br label %join
join:
  ret i32 %x
}

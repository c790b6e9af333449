; hlslc opt -S -promote -split-aggregates -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

define i32 @table(i32 %i) {
  %table = alloca [2 x i32]
  %first = getelementptr [2 x i32], ptr %table, i32 0, i32 0
  store i32 7, ptr %first
  %second = getelementptr [2 x i32], ptr %table, i32 0, i32 1
  store i32 9, ptr %second
  %slot = getelementptr [2 x i32], ptr %table, i32 0, i32 %i
  %r = load i32, ptr %slot
  ret i32 %r
}

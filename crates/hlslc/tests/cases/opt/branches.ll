; hlslc opt -S -simplify -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

define i32 @to_select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %more = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %more, %then ], [ %x, %entry ]
  ret i32 %r
}

; Fewer lanes take part in the second sum, so it is neither merged with the first nor hoisted.
define i32 @convergent(i1 %c, i32 %x) {
entry:
  %all = call i32 @llvm.dx.wave.reduce.sum.i32(i32 %x)
  br i1 %c, label %then, label %join
then:
  %some = call i32 @llvm.dx.wave.reduce.sum.i32(i32 %x)
  br label %join
join:
  %r = phi i32 [ %some, %then ], [ %all, %entry ]
  ret i32 %r
}

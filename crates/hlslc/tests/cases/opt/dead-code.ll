; hlslc opt -S -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

define i32 @dead_loop(i32 %n) {
entry:
  %unread = alloca [8 x i32]
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %slot = getelementptr [8 x i32], ptr %unread, i32 0, i32 %i
  store i32 %i, ptr %slot
  %next = add i32 %i, 1
  br label %header
exit:
  ret i32 %n
}

define i32 @dead_lane(i32 %x, <2 x i32> %v) {
  %square = mul i32 %x, %x
  %low = insertelement <2 x i32> poison, i32 %x, i32 0
  %both = insertelement <2 x i32> %low, i32 %square, i32 1
  %sum = add <2 x i32> %both, %v
  %r = extractelement <2 x i32> %sum, i32 0
  ret i32 %r
}

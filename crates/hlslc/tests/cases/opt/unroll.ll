; hlslc opt -S -unroll -promote -simplify -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

; The early exit keeps its test in each copy.
define i32 @counted(i32 %x) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %product = phi i32 [ %x, %entry ], [ %square, %latch ]
  %more = icmp ult i32 %i, 2
  br i1 %more, label %body, label %exit
body:
  %large = icmp ugt i32 %product, 100
  br i1 %large, label %exit, label %latch
latch:
  %square = mul i32 %product, %product
  %next = add i32 %i, 1
  br label %header
exit:
  %r = add i32 %product, %i
  ret i32 %r
}

; Both bounds are offsets from one unknown value.
define i32 @relative(i32 %x) {
entry:
  %first = add i32 %x, -1
  %last = add i32 %x, 1
  br label %header
header:
  %i = phi i32 [ %first, %entry ], [ %next, %latch ]
  %product = phi i32 [ 1, %entry ], [ %times, %latch ]
  %more = icmp sle i32 %i, %last
  br i1 %more, label %latch, label %exit
latch:
  %times = mul i32 %product, %i
  %next = add i32 %i, 1
  br label %header
exit:
  ret i32 %product
}

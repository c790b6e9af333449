; hlslc opt -S -simplify -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

define i32 @by_zero(i32 %x) {
  %r = udiv i32 %x, 0
  ret i32 %r
}

define i32 @needless_mask(i32 %x) {
  %top = lshr i32 %x, 28
  %r = and i32 %top, 31
  ret i32 %r
}

define i1 @through_integer(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %wide = zext i1 %less to i32
  %r = icmp eq i32 %wide, 0
  ret i1 %r
}

define i32 @repeated(i32 %x, i32 %y) {
  %a = mul i32 %x, %y
  %b = mul i32 %y, %x
  %r = sub i32 %a, %b
  ret i32 %r
}

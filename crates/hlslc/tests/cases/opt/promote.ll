; hlslc opt -S -promote -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

%Pair = type { i32, [4 x float] }

; The integer becomes a phi. The array is indexed dynamically, so it alone stays in memory.
define float @split(i1 %c, i32 %i, float %x) {
entry:
  %pair = alloca %Pair
  %count = getelementptr %Pair, ptr %pair, i32 0, i32 0
  store i32 1, ptr %count
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %count
  %slot = getelementptr %Pair, ptr %pair, i32 0, i32 1, i32 %i
  store float %x, ptr %slot
  br label %join
join:
  %n = load i32, ptr %count
  %read = getelementptr %Pair, ptr %pair, i32 0, i32 1, i32 %n
  %r = load float, ptr %read
  ret float %r
}

; A variable is free once the variable that held its address is gone.
define i32 @through_pointer(i32 %x) {
  %value = alloca i32
  %pointer = alloca ptr
  store ptr %value, ptr %pointer
  %p = load ptr, ptr %pointer
  store i32 %x, ptr %p
  %r = load i32, ptr %value
  ret i32 %r
}

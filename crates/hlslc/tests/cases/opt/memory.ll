; hlslc opt -S -simplify -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

@shared = addrspace(3) global [4 x i32] undef

define i32 @forwarded(i32 %x) {
  %a = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 0, i32 1
  %b = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 0, i32 2
  store i32 0, ptr addrspace(3) %a
  store i32 %x, ptr addrspace(3) %a
  store i32 5, ptr addrspace(3) %b
  %r = load i32, ptr addrspace(3) %a
  ret i32 %r
}

define i32 @barrier(i32 %x) {
  %a = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 0, i32 1
  store i32 %x, ptr addrspace(3) %a
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %r = load i32, ptr addrspace(3) %a
  ret i32 %r
}

define i32 @may_overlap(ptr %a, ptr %b) {
  store i32 1, ptr %a
  store i32 2, ptr %b
  %r = load i32, ptr %a
  ret i32 %r
}

; hlslc run --dump ../run/ints.yaml
; hlslc run --dump ../run/ints.yaml -Od

; Byte offsets, accesses that cut across types, and pointers that pass through memory, calls, phis and selects.

target triple = "dxil-pc-shadermodel6.6-compute"

%struct.Pair = type { i32, [3 x float] }

@table = internal constant [2 x <3 x i32>] [<3 x i32> <i32 1, i32 2, i32 3>, <3 x i32> <i32 4, i32 5, i32 6>]
@left = internal addrspace(3) global i32 undef
@right = internal addrspace(3) global i32 undef

define internal void @put(i32 %index, ptr %from) {
  %from.addr = alloca ptr
  store ptr %from, ptr %from.addr
  %again = load ptr, ptr %from.addr
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %out, i32 %index)
  call void @llvm.memcpy.p0.p0.i32(ptr %slot, ptr %again, i32 4, i1 false)
  ret void
}

define void @main() #0 {
entry:
  %pair = alloca %struct.Pair
  %sum = alloca i32
  %zero = call i32 @llvm.dx.thread.id(i32 0)
  call void @llvm.lifetime.start.p0(ptr %pair)

  ; Lane 4 of the table, counting across its rows: 5.
  %four = add i32 %zero, 4
  %lane = getelementptr [4 x i8], ptr @table, i32 %four
  call void @put(i32 0, ptr %lane)

  ; 0x01010101 is 16843009. One store then covers an integer and a float: 7, 9.
  call void @llvm.memset.p0.i32(ptr %pair, i8 1, i32 16, i1 false)
  store i64 38654705671, ptr %pair
  call void @put(i32 1, ptr %pair)
  %second = getelementptr i8, ptr %pair, i32 4
  call void @put(i32 2, ptr %second)
  %last = getelementptr i8, ptr %pair, i32 12
  call void @put(i32 3, ptr %last)

  ; One byte of a float: 0x01010201 is 16843265.
  %byte = getelementptr i8, ptr %pair, i32 13
  store i8 2, ptr %byte
  call void @put(i32 4, ptr %last)

  ; A store through a choice of two variables: 10, 21.
  store i32 10, ptr addrspace(3) @left
  store i32 20, ptr addrspace(3) @right
  %is.first = icmp eq i32 %zero, 0
  %chosen = select i1 %is.first, ptr addrspace(3) @right, ptr addrspace(3) @left
  %old = atomicrmw add ptr addrspace(3) %chosen, i32 1 monotonic
  call void @put(i32 5, ptr addrspacecast (ptr addrspace(3) @left to ptr))
  call void @put(i32 6, ptr addrspacecast (ptr addrspace(3) @right to ptr))
  br label %loop

  ; A pointer that walks the table: 21.
loop:
  %at = phi ptr [ @table, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %total, %loop ]
  %item = load i32, ptr %at
  %total = add i32 %before, %item
  %next = getelementptr i8, ptr %at, i32 4
  %is.done = icmp eq ptr %next, getelementptr (i8, ptr @table, i32 24)
  br i1 %is.done, label %done, label %loop

done:
  store i32 %total, ptr %sum
  call void @put(i32 7, ptr %sum)

  ; Lanes of `i1` are single bits in memory, so this is the lowest bit of the 9 above: 1.
  %bits = load <64 x i1>, ptr %pair
  %bit = extractelement <64 x i1> %bits, i32 32
  %word = zext i1 %bit to i32
  store i32 %word, ptr %sum
  call void @put(i32 8, ptr %sum)
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }

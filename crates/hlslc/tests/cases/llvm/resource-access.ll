; hlslc opt -S -dxil-resource-access -mtriple=dxil-pc-shadermodel6.6-library

%__cblayout_Frame = type <{ float, target("dx.Padding", 12), <{ [2 x <{ i32, target("dx.Padding", 12) }>], i32 }> }>

@Frame.cb = global target("dx.CBuffer", %__cblayout_Frame) poison
@steps = external addrspace(2) global <{ [2 x <{ i32, target("dx.Padding", 12) }>], i32 }>
@Items.str = constant [6 x i8] c"Items\00"

define i32 @padded_array(i32 %index) {
  %frame = call target("dx.CBuffer", %__cblayout_Frame) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store target("dx.CBuffer", %__cblayout_Frame) %frame, ptr @Frame.cb
  %at = getelementptr [16 x i8], ptr addrspace(2) @steps, i32 %index
  %step = load i32, ptr addrspace(2) %at
  ret i32 %step
}

define i32 @merged_pointers(i1 %which, i32 %a, i32 %b) {
entry:
  %first = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 2, i32 0, i32 -1, i32 0, ptr @Items.str)
  %one = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %first, i32 %a)
  br i1 %which, label %other, label %join
other:
  %second = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 2, i32 0, i32 -1, i32 1, ptr @Items.str)
  %two = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %second, i32 %b)
  br label %join
join:
  %chosen = phi ptr [ %one, %entry ], [ %two, %other ]
  %item = load i32, ptr %chosen
  ret i32 %item
}

define void @one_lane_of_a_texel(i32 %index, float %green) {
  %colors = call target("dx.TypedBuffer", <4 x float>, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32 1, i32 0, i32 1, i32 0, ptr null)
  %texel = call ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", <4 x float>, 1, 0, 0) %colors, i32 %index)
  %lane = getelementptr i8, ptr %texel, i32 4
  store float %green, ptr %lane
  ret void
}

define i32 @atomic_member(i32 %index, i32 %value) {
  %pairs = call target("dx.RawBuffer", { float, i32 }, 1, 0) @llvm.dx.resource.handlefrombinding(i32 1, i32 1, i32 1, i32 0, ptr null)
  %pair = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", { float, i32 }, 1, 0) %pairs, i32 %index)
  %member = getelementptr { float, i32 }, ptr %pair, i32 0, i32 1
  %old = atomicrmw umax ptr %member, i32 %value monotonic
  ret i32 %old
}

!hlsl.cbs = !{!0}
!0 = !{ptr @Frame.cb, null, ptr addrspace(2) @steps}

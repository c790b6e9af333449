; hlslc llc | OpDecorate | OpStore | OpBranchConditional | OpSwitch
; hlslc opt -S -dxil-resource-access -mtriple=dxil-pc-shadermodel6.6-compute

; A compilation parts the two stores that LLVM's optimiser has merged. The pass alone refuses them.
; Vulkan's basic rules do not allow vectors 12 bytes apart, so the elements become arrays.

target triple = "spirv-unknown-vulkan1.3-compute"

@A.str = constant [2 x i8] c"A\00"
@B.str = constant [2 x i8] c"B\00"

define void @main() #0 {
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %a = call target("spirv.VulkanBuffer", [0 x <3 x float>], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @A.str)
  %b = call target("spirv.VulkanBuffer", [0 x <3 x float>], 12, 1) @llvm.spv.resource.handlefromimplicitbinding(i32 0, i32 0, i32 1, i32 0, ptr @B.str)
  %in.a = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <3 x float>], 12, 1) %a, i32 %id)
  %in.b = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <3 x float>], 12, 1) %b, i32 %id)
  %is.odd = trunc i32 %id to i1
  %chosen = select i1 %is.odd, ptr addrspace(11) %in.a, ptr addrspace(11) %in.b
  store float 1.0, ptr addrspace(11) %chosen
  ret void
}

attributes #0 = { "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" }

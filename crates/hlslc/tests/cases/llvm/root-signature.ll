; hlslc opt -S | root_signature
; hlslc | define

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() #0 {
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }

!dx.rootsignatures = !{!0}
!0 = !{ptr @main, !1, i32 2}
!1 = !{!2, !3, !4, !5, !7}
!2 = !{!"RootFlags", i32 3}
!3 = !{!"RootConstants", i32 0, i32 1, i32 2, i32 4}
!4 = !{!"RootUAV", i32 5, i32 2, i32 0, i32 2}
!5 = !{!"DescriptorTable", i32 0, !6}
!6 = !{!"SRV", i32 -1, i32 0, i32 0, i32 -1, i32 3}
!7 = !{!"StaticSampler", i32 149, i32 1, i32 2, i32 3, float -0.5, i32 16, i32 4, i32 2, float 0.0, float 0x47EFFFFFE0000000, i32 0, i32 0, i32 0, i32 0}

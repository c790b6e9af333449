target datalayout = "e-m:e-p:32:32"
target triple = "dxil-ms-dx"

%"struct.Payload<1>" = type { i32 }

@"\01?shared@@3PAMA" = external addrspace(3) global [2 x float], align 4
@table = internal unnamed_addr constant [2 x float] [float 5.000000e-01, float 0x3FB99999A0000000]
@halves = internal unnamed_addr constant [2 x half] [half 0xH3C00, half 0xH0000]

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readnone
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #0

define void @main(%"struct.Payload<1>"* dereferenceable(4) %payload) #1 {
  %1 = alloca i32, align 4
  %2 = getelementptr inbounds %"struct.Payload<1>", %"struct.Payload<1>"* %payload, i32 0, i32 0
  %3 = load i32, i32* %2, align 4
  store volatile i32 %3, i32* %1
  switch i32 %3, label %6 [
    i32 -1, label %19
  ]

; <label>:4                                       ; preds = %6
  %5 = select i1 %9, float %"the sum", float %7
  br i1 true, label %6, label %exit

; <label>:6                                       ; preds = %4, %0
  %7 = phi float [ -0.000000e+00, %0 ], [ %5, %4 ]
  call void @llvm.dbg.value(metadata float %7, i64 0, metadata !1, metadata !4), !dbg !5 ; line:3 col:7
  %8 = call float @dx.op.unary.f32(i32 13, float %7), !dbg !5, !dx.precise !7 ; line:3 col:7  ; Sin
  %"the sum" = fadd fast float %8, 1.000000e+10
  %9 = fcmp fast olt float %"the sum", %7
  br label %4, !llvm.loop !8

exit:                                             ; preds = %4
  %10 = fptosi float %"the sum" to i32
  %11 = shl nsw i32 %10, 1
  %12 = atomicrmw umax i32 addrspace(3)* bitcast (float addrspace(3)* getelementptr inbounds ([2 x float], [2 x float] addrspace(3)* @"\01?shared@@3PAMA", i32 0, i32 1) to i32 addrspace(3)*), i32 %11 seq_cst
  %13 = cmpxchg i32 addrspace(3)* bitcast (float addrspace(3)* getelementptr inbounds ([2 x float], [2 x float] addrspace(3)* @"\01?shared@@3PAMA", i32 0, i32 1) to i32 addrspace(3)*), i32 %12, i32 1 seq_cst seq_cst
  %14 = insertvalue { i32, i1 } %13, i1 %9, 1
  %15 = extractvalue { i32, i1 } %14, 0
  %16 = insertelement <2 x i32> undef, i32 %15, i32 1
  %17 = shufflevector <2 x i32> %16, <2 x i32> zeroinitializer, <2 x i32> <i32 1, i32 0>
  %18 = extractelement <2 x i32> %17, i32 0
  fence acq_rel
  ret void

; <label>:19                                      ; preds = %0
  unreachable
}

attributes #0 = { nounwind readnone }
attributes #1 = { "mode"="ftz" }

!dx.entryPoints = !{!0}

!0 = !{void (%"struct.Payload<1>"*)* @main, null, i64 -9223372036854775808}
!1 = !DILocalVariable(tag: DW_TAG_auto_variable, scope: !2)
!2 = !DISubprogram(scope: null, file: !3, isLocal: false, isDefinition: false, isOptimized: false, function: void (%"struct.Payload<1>"*)* @main)
!3 = !DIFile(filename: "a.hlsl", directory: "")
!4 = !DIExpression(DW_OP_bit_piece, 0, 32)
!5 = !DILocation(line: 3, column: 7, scope: !2, inlinedAt: !6)
!6 = !DILocation(line: 9, scope: !2)
!7 = !{i32 1}
!8 = distinct !{!8}

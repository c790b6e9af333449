; hlslc run --dump ../run/ints.yaml
; hlslc run --dump ../run/ints.yaml -Od

; Odd widths, reductions and the intrinsics that LLVM's optimiser makes. %zero keeps them from being folded.

target triple = "dxil-pc-shadermodel6.6-compute"

define internal void @put(i32 %index, i32 %value) {
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %out, i32 %index)
  store i32 %value, ptr %slot
  ret void
}

define void @main() #0 {
  %zero = call i32 @llvm.dx.thread.id(i32 0)
  %x = or i32 %zero, 200

  ; -56 + 100 in eight bits is 44; -56 / 3 is -18.
  %byte = trunc i32 %x to i8
  %wrapped = add i8 %byte, 100
  %a = zext i8 %wrapped to i32
  call void @put(i32 0, i32 %a)
  %quotient = sdiv i8 %byte, 3
  %b = sext i8 %quotient to i32
  call void @put(i32 1, i32 %b)

  ; <200, 1, 2, 3> > 1 is 0b1101, and the lanes add up to 206.
  %lanes = insertelement <4 x i32> <i32 poison, i32 1, i32 2, i32 3>, i32 %x, i64 0
  %above = icmp ugt <4 x i32> %lanes, splat (i32 1)
  %bits = bitcast <4 x i1> %above to i4
  %c = zext i4 %bits to i32
  call void @put(i32 2, i32 %c)
  %d = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %lanes)
  call void @put(i32 3, i32 %d)

  ; 24, 3, 3 and 3200.
  %e = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  call void @put(i32 4, i32 %e)
  %f = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  call void @put(i32 5, i32 %f)
  %g = call i32 @llvm.ctpop.i32(i32 %x)
  call void @put(i32 6, i32 %g)
  %h = call i32 @llvm.fshr.i32(i32 %x, i32 %x, i32 28)
  call void @put(i32 7, i32 %h)

  ; 0, 2147483647, and -1 as a byte.
  %i = call i32 @llvm.usub.sat.i32(i32 %x, i32 300)
  call void @put(i32 8, i32 %i)
  %j = call i32 @llvm.sadd.sat.i32(i32 %x, i32 2147483600)
  call void @put(i32 9, i32 %j)
  %order = call i8 @llvm.scmp.i8.i32(i32 -1, i32 %x)
  %k = zext i8 %order to i32
  call void @put(i32 10, i32 %k)

  ; The 2x3 matrix with columns (200, 1), (2, 3), (200, 1), times its transpose, starts with 80004, 406.
  %matrix = shufflevector <4 x i32> %lanes, <4 x i32> poison, <6 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 1>
  %turned = call <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32> %matrix, i32 2, i32 3)
  %product = call <4 x i32> @llvm.matrix.multiply(<6 x i32> %matrix, <6 x i32> %turned, i32 2, i32 3, i32 2)
  %l = extractelement <4 x i32> %product, i32 0
  call void @put(i32 11, i32 %l)
  %m = extractelement <4 x i32> %product, i32 1
  call void @put(i32 12, i32 %m)

  ; DirectX counts from the top: 24. Then (-2.5)^3 is -15.625, which rounds to -16, and is negative and normal.
  %n = call i32 @llvm.dx.firstbituhigh.i32(i32 %x)
  call void @put(i32 13, i32 %n)
  %real = uitofp i32 %x to float
  %base = fdiv float %real, -8.000000e+01
  %cube = call float @llvm.powi.f32.i32(float %base, i32 3)
  %rounded = call float @llvm.round.f32(float %cube)
  %o = fptosi float %rounded to i32
  call void @put(i32 14, i32 %o)
  %is = call i1 @llvm.is.fpclass.f32(float %cube, i32 8)
  %frozen = freeze i1 %is
  %p = zext i1 %frozen to i32
  call void @put(i32 15, i32 %p)
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }

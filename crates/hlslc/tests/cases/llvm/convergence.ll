; hlslc run --dump ../run/ints.yaml
; hlslc opt -S | br | phi | call i | :

; Each lane leaves the loop in its own iteration, so each counts one lane.

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() #0 {
entry:
  %outside = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.dx.thread.id(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %iteration = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outside) ]
  %next = add i32 %i, 1
  %is.mine = icmp eq i32 %i, %id
  br i1 %is.mine, label %leave, label %loop
leave:
  %count = call i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %iteration) ]
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %out, i32 %id)
  store i32 %count, ptr %slot
  ret void
}

attributes #0 = { "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" }

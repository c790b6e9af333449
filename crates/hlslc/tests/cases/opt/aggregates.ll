; hlslc opt -S -split-aggregates
target triple = "dxil-pc-shadermodel6.6-library"

%Inner = type { float, float }
%Outer = type { i32, %Inner }

; Only the member that is used is loaded, and it is loaded before the store.
define float @on_demand(i1 %c, ptr %a, ptr %b) {
entry:
  %x = load %Outer, ptr %a
  store %Outer zeroinitializer, ptr %a
  br i1 %c, label %then, label %join
then:
  %y = load %Outer, ptr %b
  br label %join
join:
  %either = phi %Outer [ %x, %entry ], [ %y, %then ]
  %r = extractvalue %Outer %either, 1, 0
  ret float %r
}

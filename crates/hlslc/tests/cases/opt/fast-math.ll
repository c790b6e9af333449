; hlslc opt -S -simplify -dead-code
target triple = "dxil-pc-shadermodel6.6-library"

define float @fast(float %x, float %y) {
  %zero = fmul fast float %y, 0.0
  %sum = fadd fast float %x, %zero
  %half = fdiv fast float %sum, 2.0
  %r = fmul fast float %half, 6.0
  ret float %r
}

define float @precise(float %x, float %y) {
  %zero = fmul float %y, 0.0
  %sum = fadd float %x, %zero
  %r = fdiv float %sum, 3.0
  ret float %r
}

; The product of the constants would vanish.
define float @underflow(float %x) {
  %small = fmul fast float %x, 0x39B0000000000000
  %r = fmul fast float %small, 0x39B0000000000000
  ret float %r
}

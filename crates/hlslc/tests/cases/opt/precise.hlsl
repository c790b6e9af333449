// hlslc -T ps_6_0 | fmul | fadd

float scale(float x) { return x * 3 * 5; }

// The same function is precise at one call and fast at the other.
float2 main(float a : A, float b : B) : SV_Target {
  precise float exact = scale(a) + 0;
  return float2(exact, scale(b) + 0);
}

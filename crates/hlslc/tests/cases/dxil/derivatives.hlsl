// hlslc -T ps_6_0 | DerivCoarse

// `fwidth` shares the derivatives.
float main(float x : X) : SV_Target { return ddx(x) * ddy(x) / fwidth(x); }

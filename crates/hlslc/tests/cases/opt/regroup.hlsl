// hlslc -T lib_6_3 | define | fmul | fadd | fsub

// The scalars are multiplied first: four products, not six.
export float3 scales(float3 v, float s, float t) { return v * s * t; }

export float common_factor(float rest, float a, float b, float k) { return rest + a * k + b * k; }

export float there_and_back(float x) { return (x * 4 - 1) * 0.5 + 0.5; }

export float from_constant(float x) { return 1 - (0.25 - x); }

// A product that has another user stays, so nothing is gained.
export float shared_product(float a, float b, float k, out float product) {
  product = a * k;
  return product + b * k;
}

export float exact(float a, float b, float k) {
  precise float sum = a * k + b * k;
  return sum;
}

// The sum could overflow.
export min16float narrow(min16float a, min16float b) { return a * 0.25 + b * 0.25; }

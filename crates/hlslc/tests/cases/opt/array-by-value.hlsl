// hlslc run --dump ../run/ints.yaml
// hlslc -T cs_6_0 | alloca

RWStructuredBuffer<int> Out : register(u0);

int pick(int values[3], uint index) { return values[index]; }

int pick_after_clearing(int values[3], inout int original[3], uint index) {
  original[index] = 0;
  return values[index];
}

// Only the second call needs a copy of the array.
[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
  int values[3] = { 1, 2, 3 };
  values[zero] = 7;
  Out[0] = pick(values, zero);
  Out[1] = pick_after_clearing(values, values, zero);
  Out[2] = values[zero];
}

// hlslc -T cs_6_9 -spirv -fspv-flatten-resource-arrays | OpSwitch | Binding

[[vk::constant_id(0)]] const uint which = 1;
Buffer<float> sources[2];
RWStructuredBuffer<vector<float, 6> > Out;

// A specialisation constant is not known yet, so it picks as a variable does.
[numthreads(1, 1, 1)]
void main() {
  vector<float, 6> lanes = Out[0];
  lanes[which] = sources[which][0];
  Out[1] = lanes;
}

// hlslc -T cs_6_0 | select | call %dx.types.Handle

RWBuffer<int> Buffers[8];

struct Slot {
  RWBuffer<int> buffer;
  uint offset;
};

[numthreads(3, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  Slot slots[3] = { Buffers[1], 10, Buffers[4], 20, Buffers[6], 30 };
  Slot slot = slots[lane];
  slot.buffer[slot.offset] = 1;
}

// hlslc -T cs_6_0 -rootsig-define ROOT | createHandle(i32 57
// hlslc -T cs_6_0 -rootsig-define ROOT -DSLOT=u2 -fno-caret-diagnostics
#ifndef SLOT
#define SLOT u1
#endif
#define ROOT DescriptorTable(UAV(SLOT, numDescriptors = 1))
RWBuffer<int> data : register(u1);

[numthreads(1, 1, 1)]
void main() { data[0] = 1; }

// hlslc -T cs_6_6 | @dx.op.annotateHandle(i32 216
// Both handles are coherent, which makes their first property 20491.
void fill(globallycoherent RWByteAddressBuffer target) { target.Store(0, 1); }
globallycoherent RWByteAddressBuffer find(uint index) { return ResourceDescriptorHeap[index]; }

[numthreads(1, 1, 1)]
void main() {
    fill(ResourceDescriptorHeap[0]);
    find(1).Store(0, 2);
}

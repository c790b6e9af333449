// hlslc -T cs_6_0 | dx.op.createHandle(i32 57
// hlslc -T cs_6_0 -flegacy-resource-reservation | dx.op.createHandle(i32 57
// hlslc -T cs_6_6 -auto-binding-space 3 | FromBinding(i32 217

Buffer<uint> unused : register(t0);
Buffer<uint> pair[2];
Buffer<uint> single;
Buffer<uint> placed : register(t1);
RWBuffer<uint> result;

[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    result[0] = pair[NonUniformResourceIndex(id)][0] + single[0] + placed[0];
}

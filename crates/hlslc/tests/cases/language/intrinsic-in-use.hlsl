// hlslc -T lib_6_9 | call void @dx.op.maybeReorderThread
namespace Own {
using namespace dx;
void MaybeReorderThread(uint2 hint) { MaybeReorderThread(hint.x, hint.y); }
}

[shader("raygeneration")]
void main() { Own::MaybeReorderThread(uint2(5, 3)); }

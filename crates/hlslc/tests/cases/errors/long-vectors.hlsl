// hlslc -T lib_6_9 -fno-caret-diagnostics
struct Long { vector<float, 5> lanes[2]; };

cbuffer Constants { Long member; };
ConstantBuffer<Long> view;
StructuredBuffer<Long> allowed;

void call(inout Long payload) { CallShader(0, payload); }
void emit(inout PointStream<Long> stream) {}

enum class Scoped { One = 1 };
static const int two = Scoped::One + 1;

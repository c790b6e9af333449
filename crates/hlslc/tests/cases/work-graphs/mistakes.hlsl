// hlslc -T lib_6_8 -D WRITE_INPUT
// hlslc -T lib_6_8 -D DECLARATIONS
// hlslc -T lib_6_8 -D USE_AFTER_SENDING
// hlslc -T lib_6_8 -D CHOOSE
// hlslc -T lib_6_8 -D GROUP_BARRIER
// hlslc -T lib_6_8 -D WRITE_BY_METHOD
struct Work { uint value; void reset() { value = 0; } };

#ifdef DECLARATIONS
[Shader("node")] [NodeMaxDispatchGrid(2, 1, 1)] [NumThreads(1, 1, 1)]
void without_grid(DispatchNodeInputRecord<Work> input) {}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(1, 1, 1)]
void wrong_input(ThreadNodeInputRecord<Work> input, uint3 group : SV_GroupID) {}
#endif

[Shader("node")] [NodeLaunch("thread")]
void main(ThreadNodeInputRecord<Work> input, NodeOutput<Work> left, NodeOutput<Work> right) {
    ThreadNodeOutputRecords<Work> records = left.GetThreadNodeOutputRecords(1);
#if defined(WRITE_INPUT)
    input.Get().value = 1;
#elif defined(WRITE_BY_METHOD)
    input.Get().reset();
#elif defined(CHOOSE)
    if (input.Get().value)
        records = right.GetThreadNodeOutputRecords(1);
#elif defined(USE_AFTER_SENDING)
    records.OutputComplete();
#elif defined(GROUP_BARRIER)
    GroupMemoryBarrierWithGroupSync();
#endif
    records.Get().value = 2;
}

// hlslc -T lib_6_8 -spirv -fspv-target-env=vulkan1.3 | AMDX | OpEntryPoint
struct Work {
    int value;
    uint2 grid : SV_DispatchGrid;
};

void send(NodeOutput<Work> output, Work work) {
    ThreadNodeOutputRecords<Work> records = output.GetThreadNodeOutputRecords(1);
    records.Get() = work;
    records.OutputComplete();
}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(8, 1, 1)] [NodeID("gather", 1)]
void gather([MaxRecords(8)] GroupNodeInputRecords<Work> input, uint lane : SV_GroupIndex,
            [MaxRecordsSharedWith(next)] EmptyNodeOutput ticks,
            [MaxRecords(9)] [NodeArraySize(2)] NodeOutputArray<Work> next) {
    send(next[1], input[lane % input.Count()]);
    if (ticks.IsValid())
        ticks.GroupIncrementOutputCount(GetRemainingRecursionLevels());
}

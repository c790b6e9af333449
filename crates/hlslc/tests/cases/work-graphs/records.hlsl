// hlslc -T lib_6_8 | %struct. | Node | Record | outputComplete | atomicrmw | = !{i32 
struct [NodeTrackRWInputSharing] Work {
    uint done;
    float2x3 by_columns;
    row_major float2x3 by_rows;
    bool2 flags;
    uint3 grid : SV_DispatchGrid;
};

[Shader("node")] [NodeIsProgramEntry] [NodeMaxDispatchGrid(4, 4, 4)] [NumThreads(4, 1, 1)] [NodeMaxRecursionDepth(3)]
void spread(globallycoherent RWDispatchNodeInputRecord<Work> input, uint lane : SV_GroupIndex,
            [MaxRecords(4)] [NodeArraySize(3)] [AllowSparseNodes] NodeOutputArray<Work> next,
            [MaxRecordsSharedWith(next)] [NodeID("count", 2)] EmptyNodeOutput ticks) {
    GroupNodeOutputRecords<Work> batch = next[1].GetGroupNodeOutputRecords(4);
    batch[lane].by_columns._12 = input.Get().by_rows._12;
    batch[lane].flags.y = input.FinishedCrossGroupSharing();
    InterlockedAdd(input.Get().done, GetRemainingRecursionLevels());
    Barrier(batch, GROUP_SYNC | GROUP_SCOPE);
    batch.OutputComplete();
    if (ticks.IsValid())
        ticks.ThreadIncrementOutputCount(1);
}

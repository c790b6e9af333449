// hlslc -T lib_6_8 | %struct. | = !{i32 4, i32 5
struct Work {
    uint first;
    struct { uint2 grid : SV_DispatchGrid; };
};

[Shader("node")] [NodeMaxDispatchGrid(4, 4, 1)] [NumThreads(1, 1, 1)]
void main(RWDispatchNodeInputRecord<Work> input) { input.Get().first = input.Get().grid.y; }

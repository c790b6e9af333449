// hlslc run --strict ../../../../../examples/reduction/pipeline.yaml -DRACY
// hlslc run --strict ../../../../../examples/reduction/pipeline.yaml
// hlslc run --strict --wave-size 4 ../../../../../examples/reduction/pipeline.yaml
#if RACY
#include "../../../../../examples/reduction/racy.hlsl"
#else
#include "../../../../../examples/reduction/fixed.hlsl"
#endif

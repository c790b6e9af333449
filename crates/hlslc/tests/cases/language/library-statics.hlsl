// hlslc -T lib_6_3 | define
// hlslc -T lib_6_3 -DSWITCHED
// hlslc -T lib_6_3 -DPLAIN -fno-caret-diagnostics
RWBuffer<float> First, Second;
#if defined(SWITCHED) || defined(PLAIN)
static RWBuffer<float> Chosen = First;
#else
static const RWBuffer<float> Chosen = First;
#endif

static RWBuffer<float> Unchanged = Second;
[shader("raygeneration")] void generate() { Unchanged[0] = 1; }

export float read(uint index) { return Chosen[index]; }
export void write(uint index, float value) {
#ifdef SWITCHED
    Chosen = Second;
#endif
    Chosen[index] = value;
}

// hlslc -T lib_6_3 | define
// hlslc -T lib_6_3 -DSWITCHED
RWBuffer<float> First, Second;
#ifdef SWITCHED
static RWBuffer<float> Chosen = First;
#else
static const RWBuffer<float> Chosen = First;
#endif

export float read(uint index) { return Chosen[index]; }
export void write(uint index, float value) {
#ifdef SWITCHED
    Chosen = Second;
#endif
    Chosen[index] = value;
}

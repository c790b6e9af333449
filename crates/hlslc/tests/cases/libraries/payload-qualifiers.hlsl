// hlslc -T lib_6_7 | PayloadAnnotations | undef, ! | = !{i32 0, i32
// hlslc -T lib_6_6 | PayloadAnnotations
// hlslc -T lib_6_7 -D MISTAKES
struct [raypayload] Hit {
    float distance : write(closesthit, miss) : read(caller);
    uint seed : write(caller) : read(anyhit);
#ifdef MISTAKES
    uint unqualified;
    uint never_read : write(miss) : read(anyhit);
#endif
};

[shader("miss")]
void miss(inout Hit hit) { hit.distance = -1; }

#ifdef MISTAKES
struct Plain { float distance; };

[shader("miss")]
void plain(inout Plain hit) {}
#endif

// hlslc -T ps_6_0 | = call | extractvalue
cbuffer Packed { float late : packoffset(c2.w); float early : packoffset(c0); };

float main() : SV_Target { return late - early; }

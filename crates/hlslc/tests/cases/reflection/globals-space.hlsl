// hlslc -T lib_6_3 -auto-binding-space 11 | cbuffer | UAV

float gain;
RWBuffer<float> Out;

export void scale() { Out[0] = gain; }

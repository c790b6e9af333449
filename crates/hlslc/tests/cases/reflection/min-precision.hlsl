// hlslc reflect -T ps_6_0 | name | offset

// A row holds only values of minimum precision, or none.
min16float a;
float b;
float c;
min16int2 d;

float4 main() : SV_Target { return a + b + c + d.x; }

// hlslc -T ps_6_0 -Gec -HV 2016 | ; SV_
float Gain;

float4 main(float4 position : VPOS, out float depth : DEPTH) : COLOR1 {
    Gain *= 2;
    depth = position.z;
    return position * Gain;
}

// hlslc -T ps_6_0 -WX | ret void

struct [[nodiscard]] Light { float power; };

[[nodiscard]] Light sun([[maybe_unused]] out float marked, out float forgotten) {
    Light light = { 1 };
    return light;
}

[[maybe_unused]] void spare() {}

float4 main() : SV_Target {
    float a, b;
    return sun(a, b).power;
}

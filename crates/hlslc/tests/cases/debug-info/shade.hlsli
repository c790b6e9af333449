float wave(float x) {
    return sin(x);
}

float shade(float x) {
    return wave(x) * x;
}

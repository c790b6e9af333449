// hlslc -T cs_6_0 -Fo out.dxil
enum Side { North, East };

[numthreads(1, 1, 1)]
void main() {
    Side side = North;
    (int)side = 1;
}

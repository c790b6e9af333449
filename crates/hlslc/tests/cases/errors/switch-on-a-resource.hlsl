// hlslc -T cs_6_0
RWBuffer<uint> Out;

[numthreads(1, 1, 1)]
void main() {
  switch (Out) {
    case 0: break;
  }
}

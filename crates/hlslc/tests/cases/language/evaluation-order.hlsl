// hlslc run --dump ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);
static int count;

int next() { return ++count; }
int digits(int tens, int ones) { return 10 * tens + ones; }

[numthreads(1, 1, 1)]
void main() {
    Out[0] = digits(next(), next());                   // 21: arguments go from the right
    Out[1] = mad(next(), 10, next());                  // 43
    Out[2] = dot(int2(next(), next()), int2(10, 1));   // 56: constructors and operators from the left
    Out[3] = 10 * next() + next();                     // 78
}

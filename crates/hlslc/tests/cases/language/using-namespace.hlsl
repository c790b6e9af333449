// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

namespace Lib {
enum Kind { Plain };
static const int level = 1;
int pick(float) { return 1; }
int of(Kind) { return 2; }
}
int pick(int) { return 2; }
int of(int) { return 1; }

namespace Own {
static const int level = 2;
int near() { using namespace Lib; return level; }
}
namespace User {
using namespace Lib;
int call(int x) { return pick(x); }
}

// Every result is 2.
[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Out[0] = of(Lib::Plain);
    Out[1] = Own::near();
    Out[2] = User::call(0);
    using namespace Lib;
    Out[3] = pick(int(zero));
}

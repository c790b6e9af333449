// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

struct Late { static int value; };
static int early = Out[15] + 3;
int Late::value = early + 1;

static int calls;
struct Item { int number; };
Item next() { Item item = { ++calls }; return item; }

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Out[0] = Late::value;

    // Its declaration is never passed.
    switch (zero) {
        static int skipped = zero + 3;
        case 0: Out[1] = skipped + 1;
    }

    // For DXIL, the target of a struct's assignment comes first.
    Item items[2] = { 0, 0 };
    items[calls] = next();
    Out[2] = items[0].number;
}

// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

enum Side { North, East, South, West };
enum Turn : int { Straight, Right, Back, Left };
struct Pose { Side side : 2; Turn turn : 2; };
struct Color { uint r : 8, g : 8, b : 8, a : 8; };
struct Narrow { min16uint low : 10; min16uint high : 10; uint rest : 12; };
struct Ended { uint whole; uint : 0; uint bits : 4; };

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Pose pose = { West, Left };
    Out[0] = pose.side;
    Out[1] = pose.turn;

    // A cast from or to a scalar goes by the word.
    Color color = { 1 + zero, 2, 0, 0 };
    Out[2] = (uint)color;
    Out[3] = ((Color)(0x0700u + zero)).g;

    Narrow narrow = { 5, 1000 + zero, 77 };
    Out[4] = narrow.high;
    Out[5] = narrow.rest;
    Out[6] = sizeof(Narrow);
    Out[7] = sizeof(Ended);
}

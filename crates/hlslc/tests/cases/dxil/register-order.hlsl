// hlslc -T vs_6_0 | texture
// Free resources get their registers first, then those in structs, then those in a `cbuffer`.
struct Pair { Buffer<float> first, second; };

cbuffer Block { Buffer<float> inBlock; Pair pairInBlock; }
Pair pair;
Buffer<float> free;

float main() : SUM { return inBlock[0] + pairInBlock.first[0] + pair.second[0] + pair.first[0] + free[0]; }

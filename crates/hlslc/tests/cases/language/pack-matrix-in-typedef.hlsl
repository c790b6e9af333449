// hlslc -T vs_6_0 | extractvalue
// A name for a matrix type keeps the order of the pragma in force where it is declared: each load takes lane 1.
#pragma pack_matrix(row_major)
typedef int2x2 Typedef;
typedef matrix<int, 2, 2> Array[1];
using Alias = int2x2;
#pragma pack_matrix(column_major)
Typedef a;
Array b;
Alias c;

int main() : SUM { return a[0][1] + b[0][0][1] + c[0][1]; }

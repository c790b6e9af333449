// hlslc run --dump --strict ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

template <typename T> struct Shape { static const int rank = 0; };
template <typename T, int N> struct Shape<vector<T, N> > { static const int rank = 1; };
template <typename T, int R, int C> struct Shape<matrix<T, R, C> > { static const int rank = 2; };

template <typename T> struct Box { int size(); };
template <typename T> struct Box<vector<T, 4> > { int size(); };
template <> struct Box<bool> { int size() { return 5; } };
template <typename T> int Box<T>::size() { return 3; }
template <typename T> int Box<vector<T, 4> >::size() { return sizeof(T); }

#pragma pack_matrix(row_major)
template <typename T> int tell(T) { return 0; }
template <> int tell<float2x2>(float2x2) { return 6; }

// The results count from 1 to 6.
[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Out[0] = Shape<unorm float4>::rank;
    Out[1] = Shape<row_major float2x2>::rank;
    Box<int> primary;
    Box<float4> partial;
    Box<bool> whole;
    Out[2] = primary.size();
    Out[3] = partial.size();
    Out[4] = whole.size();
    Out[5] = tell((float2x2)zero);
}

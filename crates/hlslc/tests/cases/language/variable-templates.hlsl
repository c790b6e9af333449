// hlslc run --dump ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

template <typename T> static const int lanes = 1;
template <typename T, int N> static const int lanes<vector<T, N> > = N;
template <> static const int lanes<bool> = -1;

template <int N> static const int sum = N + sum<N - 1>;
template <> static const int sum<0> = 0;

[numthreads(1, 1, 1)]
void main() {
    Out[0] = lanes<float>;
    Out[1] = lanes<uint3>;
    Out[2] = lanes<bool>;
    Out[3] = sum<4>;
}

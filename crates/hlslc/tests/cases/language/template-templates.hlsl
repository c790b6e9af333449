// hlslc run --dump ../run/ints.yaml
RWStructuredBuffer<int> Out : register(u0);

template <typename T> struct Sum { static T of(T a, T b) { return a + b; } };
template <typename T> struct Product { static T of(T a, T b) { return a * b; } };

template <template <typename> class Op, typename T> T fold(vector<T, 3> v) { return Op<T>::of(Op<T>::of(v.x, v.y), v.z); }
template <template <typename> class Op, typename T> T twice(Op<T> op, T x) { return Op<T>::of(x, x); }
template <typename T> T make() { return 7; }
template <typename T = int> using Lanes = vector<T, 3>;

[numthreads(1, 1, 1)]
void main() {
    Product<int> product;
    Out[0] = fold<Sum>(int3(2, 3, 4));
    Out[1] = fold<Product>(int3(2, 3, 4));
    Out[2] = twice(product, 5);
    Out[3] = make<Lanes>().z;
}

// hlslc run --dump ../run/ints.yaml
// hlslc -T cs_6_0 -spirv -DINLINE | OpSNegate | OpFNegate
RWStructuredBuffer<int> Out : register(u0);

template <typename T> int pick(T a, int b);
template <typename T> int pick(T a, float b);
template <typename U> int pick(U a, float b) { return 2; }
template <typename U> int pick(U a, int32_t b) { return 1; }

#ifdef INLINE
template <bool B> struct when {};
template <> struct when<true> { using type = bool; };
template <typename T, typename when<std::is_same<T, int>::value>::type = true> [[vk::ext_instruction(126)]] T negate(T x);
template <typename T, typename when<std::is_same<T, float>::value>::type = true> [[vk::ext_instruction(127)]] T negate(T x);
#endif

[numthreads(1, 1, 1)]
void main() {
    Out[0] = pick(true, 1);
    Out[1] = pick(true, 1.0f);
#ifdef INLINE
    Out[2] = negate(Out[3]) + negate(asfloat(Out[4]));
#endif
}

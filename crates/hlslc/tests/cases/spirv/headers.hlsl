// hlslc -spirv -T ps_6_0 | OpVectorShuffle

#include <type_traits>
#include <vector_utils>

_Static_assert(hlsl::is_same<hlsl::strip_vector_type<int3>::type, int>::value, "a vector's scalar");
_Static_assert(hlsl::is_arithmetic_vector<half2>::value && !hlsl::is_arithmetic<bool>::value, "numbers");
_Static_assert(hlsl::is_signed<float>::value && !hlsl::is_signed<uint64_t>::value, "signs");

float4 main(float4 color : COLOR) : SV_Target { return float4(hlsl::slice<1, 2>(color), hlsl::slice<2>(color)); }

// SPV_KHR_cooperative_matrix: matrices whose components are spread over the invocations of a scope.
// All those invocations must run each operation together.
#pragma once

#if __SPIRV_MAJOR_VERSION__ == 1 && __SPIRV_MINOR_VERSION__ < 6
#error "cooperative matrices need SPIR-V 1.6: pass -fspv-target-env=vulkan1.3"
#endif

#include <type_traits>
#include <vk/spirv.h>

namespace vk {
namespace __spirv {

template <uint Op, typename Result, typename A>
[[vk::ext_instruction(Op)]] Result unary(A a);

template <uint Op, typename A, typename B>
[[vk::ext_instruction(Op)]] A binary(A a, B b);

template <typename T, typename Matrix>
[[vk::ext_instruction(AccessChain)]] Pointer</* Function */ 7, T> component([[vk::ext_reference]] Matrix whole, uint index);

template <typename P, typename T>
[[vk::ext_instruction(Store)]] void assign(P pointer, T value);

template <typename Matrix>
[[vk::ext_instruction(MatrixLength)]] uint length([[vk::ext_type_of]] Matrix any);

template <typename Result, typename A, typename B>
[[vk::ext_instruction(MatrixMulAdd)]] Result multiply_add(A a, B b, Result c, [[vk::ext_literal]] uint operands);

// Each access comes for memory of one's own, for memory shared within a scope, and for the same by its pointer.
template <typename Matrix, typename T> [[vk::ext_instruction(MatrixLoad)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride, [[vk::ext_literal]] uint access);
template <typename Matrix, typename T> [[vk::ext_instruction(MatrixLoad)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);
template <typename Matrix, typename P> [[vk::ext_instruction(MatrixLoad)]]
Matrix load_through(P first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

template <typename Matrix, typename T> [[vk::ext_instruction(MatrixStore)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access);
template <typename Matrix, typename T> [[vk::ext_instruction(MatrixStore)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);
template <typename Matrix, typename P> [[vk::ext_instruction(MatrixStore)]]
void store_through(P first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

static const uint Acquire = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerVisibleMask;
static const uint Release = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerAvailableMask;

template <typename T, uint ForFloat, uint ForSigned, uint ForUnsigned = ForSigned>
struct by_kind {
    static const uint value = hlsl::__detail::is_float<T>::value ? ForFloat : hlsl::is_signed<T>::value ? ForSigned : ForUnsigned;
};

template <typename From, typename To>
struct conversion {
    static const uint between_integers = sizeof(From) == sizeof(To) ? Bitcast : by_kind<From, 0, SConvert, UConvert>::value;
    static const uint to_float = by_kind<From, FConvert, ConvertSToF, ConvertUToF>::value;
    static const uint from_float = by_kind<To, FConvert, ConvertFToS, ConvertFToU>::value;
    static const uint value = hlsl::is_same<From, To>::value ? CopyObject
                            : hlsl::__detail::is_float<From>::value ? from_float
                            : by_kind<To, to_float, between_integers>::value;
};

}

namespace khr {

template <typename ComponentType, Scope scope, uint rows, uint columns, CooperativeMatrixUse use>
class CooperativeMatrix {
    using SpirvMatrixType = SpirvOpaqueType<__spirv::TypeMatrix, ComponentType, integral_constant<uint, scope>,
        integral_constant<uint, rows>, integral_constant<uint, columns>, integral_constant<uint, use> >;

    static const bool hasSignedIntegerComponentType = __spirv::by_kind<ComponentType, 0, 1, 0>::value != 0;

    SpirvMatrixType _matrix;

    [[vk::ext_extension("SPV_KHR_cooperative_matrix")]]
    [[vk::ext_capability(/* CooperativeMatrixKHR */ 6022), vk::ext_capability(/* VulkanMemoryModel */ 5345)]]
    static CooperativeMatrix __wrap(SpirvMatrixType value) {
        CooperativeMatrix wrapped;
        wrapped._matrix = value;
        return wrapped;
    }

    template <uint ForFloat, uint ForSigned, uint ForUnsigned, typename Operand>
    CooperativeMatrix __with(Operand operand) {
        return __wrap(__spirv::binary<__spirv::by_kind<ComponentType, ForFloat, ForSigned, ForUnsigned>::value>(_matrix, operand));
    }

    static CooperativeMatrix Splat(ComponentType value) {
        return __wrap(__spirv::unary<__spirv::CompositeConstruct, SpirvMatrixType>(value));
    }

    // How many components this invocation holds. Which ones they are is the device's choice.
    static uint GetLength() { return __spirv::length(Splat(0)._matrix); }

    ComponentType Get(uint index) {
        SpirvMatrixType copy = _matrix;
        return __spirv::unary<__spirv::Load, ComponentType>(__spirv::component<ComponentType>(copy, index));
    }

    void Set(ComponentType value, uint index) {
        SpirvMatrixType copy = _matrix;
        __spirv::assign(__spirv::component<ComponentType>(copy, index), value);
        _matrix = copy;
    }

    template <typename To>
    CooperativeMatrix<To, scope, rows, columns, use> cast() {
        using Result = CooperativeMatrix<To, scope, rows, columns, use>;
        return Result::__wrap(__spirv::unary<__spirv::conversion<ComponentType, To>::value, typename Result::SpirvMatrixType>(_matrix));
    }

    CooperativeMatrix negate() {
        return __wrap(__spirv::unary<__spirv::by_kind<ComponentType, __spirv::FNegate, __spirv::SNegate>::value, SpirvMatrixType>(_matrix));
    }

    // These work component by component.
    CooperativeMatrix operator+(CooperativeMatrix other) { return __with<__spirv::FAdd, __spirv::IAdd, __spirv::IAdd>(other._matrix); }
    CooperativeMatrix operator-(CooperativeMatrix other) { return __with<__spirv::FSub, __spirv::ISub, __spirv::ISub>(other._matrix); }
    CooperativeMatrix operator*(CooperativeMatrix other) { return __with<__spirv::FMul, __spirv::IMul, __spirv::IMul>(other._matrix); }
    CooperativeMatrix operator/(CooperativeMatrix other) { return __with<__spirv::FDiv, __spirv::SDiv, __spirv::UDiv>(other._matrix); }
    CooperativeMatrix operator*(ComponentType factor) { return __wrap(__spirv::binary<__spirv::MatrixTimesScalar>(_matrix, factor)); }

// Declares an access twice: with a mask of memory operands as its first template argument, and without.
#define __HLSLC_ACCESS(head, body)                                                                      \
    template <uint access, CooperativeMatrixLayout layout, typename T> head { body; }                   \
    template <CooperativeMatrixLayout layout, typename T> head { const uint access = 0; body; }

    // `stride` counts elements of the buffer from one row or column to the next.
    __HLSLC_ACCESS(static CooperativeMatrix Load(StructuredBuffer<T> data, uint index, uint stride),
        return __wrap(__spirv::load<SpirvMatrixType>(data[index], layout, stride, access)))
    __HLSLC_ACCESS(static CooperativeMatrix Load(RWStructuredBuffer<T> data, uint index, uint stride),
        return __wrap(__spirv::load<SpirvMatrixType>(data[index], layout, stride, access)))
    __HLSLC_ACCESS(static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<T> data, uint index, uint stride),
        return __wrap(__spirv::load<SpirvMatrixType>(data[index], layout, stride, access | __spirv::Acquire, ScopeQueueFamily)))
    __HLSLC_ACCESS(static CooperativeMatrix Load(T data, uint stride),
        return __wrap(__spirv::load_through<SpirvMatrixType>(data, layout, stride, access | __spirv::Acquire, ScopeWorkgroup)))

    __HLSLC_ACCESS(void Store(RWStructuredBuffer<T> data, uint index, uint stride),
        __spirv::store(data[index], _matrix, layout, stride, access))
    __HLSLC_ACCESS(void CoherentStore(globallycoherent RWStructuredBuffer<T> data, uint index, uint stride),
        __spirv::store(data[index], _matrix, layout, stride, access | __spirv::Release, ScopeQueueFamily))
    __HLSLC_ACCESS(void Store(T data, uint stride),
        __spirv::store_through(data, _matrix, layout, stride, access | __spirv::Release, ScopeWorkgroup))

#undef __HLSLC_ACCESS
};

template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixA = CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAKHR>;
template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixB = CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixBKHR>;
template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixAccumulator = CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAccumulatorKHR>;

// `a * b + c`, where the product is that of linear algebra.
#define __HLSLC_MULTIPLY_ADD(name, operands)                                                            \
    template <typename T, Scope scope, uint rows, uint columns, uint inner>                             \
    CooperativeMatrixAccumulator<T, scope, rows, columns> name(                                         \
        CooperativeMatrix<T, scope, rows, inner, CooperativeMatrixUseMatrixAKHR> a,                     \
        CooperativeMatrix<T, scope, inner, columns, CooperativeMatrixUseMatrixBKHR> b,                  \
        CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAccumulatorKHR> c) {       \
        const uint all_signed = c.hasSignedIntegerComponentType ? 0xf : 0;                              \
        return c.__wrap(__spirv::multiply_add(a._matrix, b._matrix, c._matrix, all_signed | operands)); \
    }

__HLSLC_MULTIPLY_ADD(cooperativeMatrixMultiplyAdd, CooperativeMatrixOperandsMaskNone)
__HLSLC_MULTIPLY_ADD(cooperativeMatrixSaturatingMultiplyAdd, CooperativeMatrixOperandsSaturatingAccumulationKHRMask)

#undef __HLSLC_MULTIPLY_ADD

}
}

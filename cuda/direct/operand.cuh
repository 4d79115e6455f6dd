/* The types of x as cuda-direct multiplies them. */
#ifndef CUDA_DIRECT_OPERAND_CUH
#define CUDA_DIRECT_OPERAND_CUH

#include "common/element.cuh"

#include <convrig/eight_bit.h>

#include <type_traits>

enum class e4m3 : uint8_t {};
enum class e5m2 : uint8_t {};

template <>
struct Element<e4m3> {
    static __device__ __forceinline__ float widen(e4m3 value)
    {
        return convrig_e4m3_to_f32(uint8_t(value));
    }
};

template <>
struct Element<e5m2> {
    static __device__ __forceinline__ float widen(e5m2 value)
    {
        return convrig_e5m2_to_f32(uint8_t(value));
    }
};

template <typename T>
using WeightOf = std::conditional_t<std::is_integral_v<T>, int8_t, T>;

template <typename T>
using SumOf = std::conditional_t<std::is_integral_v<T>, int64_t, float>;

template <typename T>
__device__ SumOf<T> product(const convrig_problem &problem, T input, WeightOf<T> weight)
{
    if constexpr (std::is_integral_v<T>)
        return (input - problem.zero_point_input) * weight;
    else
        return Element<T>::widen(input) * Element<T>::widen(weight);
}

/* In [blocks of channels][places][lanes]. A place is a pixel, or one filter's tap. */
template <typename T>
__device__ T element_at(const T *blocks, int64_t places, int64_t channel, int64_t place)
{
    return blocks[convrig_blocked_offset(sizeof(T) == 1, 0, places, 0, channel, place)];
}

#endif

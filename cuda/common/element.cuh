/* Tensor elements as floats. Narrowing rounds to nearest even and overflows to infinity. */
#ifndef CUDA_COMMON_ELEMENT_CUH
#define CUDA_COMMON_ELEMENT_CUH

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <stdint.h>
#include <string.h>

using f16 = __half;
using bf16 = __nv_bfloat16;

template <typename To, typename From>
__device__ __forceinline__ To same_bits(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

/* Keeps a NaN, which fmaxf would hide. */
__device__ __forceinline__ float activated(bool relu, float value)
{
    return relu && value < 0 ? 0.0f : value;
}

/* A pair is two neighbouring 16-bit elements in one word, the first in the low half. */
template <typename T>
struct Element;

template <>
struct Element<float> {
    static __device__ __forceinline__ float widen(float value)
    {
        return value;
    }
    static __device__ __forceinline__ float narrow(float value)
    {
        return value;
    }
};

template <>
struct Element<f16> {
    static __device__ __forceinline__ float widen(f16 value)
    {
        return __half2float(value);
    }
    static __device__ __forceinline__ f16 narrow(float value)
    {
        return __float2half_rn(value);
    }
    static __device__ __forceinline__ float2 widen_pair(uint32_t pair)
    {
        return __half22float2(same_bits<__half2>(pair));
    }
    static __device__ __forceinline__ uint32_t narrow_pair(float first, float second)
    {
        return same_bits<uint32_t>(__floats2half2_rn(first, second));
    }
};

template <>
struct Element<bf16> {
    static __device__ __forceinline__ float widen(bf16 value)
    {
        return __bfloat162float(value);
    }
    static __device__ __forceinline__ bf16 narrow(float value)
    {
        return __float2bfloat16_rn(value);
    }
    static __device__ __forceinline__ float2 widen_pair(uint32_t pair)
    {
        return __bfloat1622float2(same_bits<__nv_bfloat162>(pair));
    }
    static __device__ __forceinline__ uint32_t narrow_pair(float first, float second)
    {
        return same_bits<uint32_t>(__floats2bfloat162_rn(first, second));
    }
};

/* Eight 16-bit elements: one 16-byte access, and half a block of channels. */
template <typename T>
__device__ __forceinline__ void widen_eight(uint4 packed, float (&values)[8])
{
    const uint32_t pairs[4] = {packed.x, packed.y, packed.z, packed.w};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float2 pair = Element<T>::widen_pair(pairs[i]);
        values[2 * i] = pair.x;
        values[2 * i + 1] = pair.y;
    }
}

template <typename T>
__device__ __forceinline__ uint4 narrow_eight(const float (&values)[8])
{
    return make_uint4(Element<T>::narrow_pair(values[0], values[1]),
                      Element<T>::narrow_pair(values[2], values[3]),
                      Element<T>::narrow_pair(values[4], values[5]),
                      Element<T>::narrow_pair(values[6], values[7]));
}

#endif

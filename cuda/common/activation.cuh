/* The activations on a thread's sums, with the special function unit where it is exact enough.
 *
 * The harness allows a gate, such as the sigmoid in SiLU, to err by 8 units of 2^-24. ex2.approx
 * errs by 2 ulps and rcp.approx by 1, which with the roundings around them moves each gate here by
 * under 6 units. tanh.approx keeps only 11 bits, and is not used. */
#ifndef CUDA_COMMON_ACTIVATION_CUH
#define CUDA_COMMON_ACTIVATION_CUH

#include <convrig/epilogue.h>

#include <ptx.cuh>

constexpr float log2_e = 1.44269504f;

__device__ __forceinline__ float fast_sigmoid(float z)
{
    return ptx::reciprocal(1 + ptx::power_of_two(-log2_e * z));
}

/* tanh(log(1 + e)) is n / (n + 2), where n = e * (e + 2). */
__device__ __forceinline__ float fast_mish(float z)
{
    float e = ptx::power_of_two(log2_e * z), n = e * (e + 2);
    return z > 20 ? z : z * (n * ptx::reciprocal(n + 2));
}

template <int Count, typename Function>
__device__ __forceinline__ void apply_to_each(float (&values)[Count], Function function)
{
#pragma unroll
    for (int i = 0; i < Count; i++)
        values[i] = function(values[i]);
}

template <int Count>
__device__ __forceinline__ void activate_each(uint64_t activation, float alpha,
                                              float (&values)[Count])
{
    if (activation == CONVRIG_SILU)
        apply_to_each(values, [](float z) { return z * fast_sigmoid(z); });
    else if (activation == CONVRIG_RELU6)
        apply_to_each(values, [](float z) { return z < 0 ? 0 : z > 6 ? 6 : z; });
    else if (activation == CONVRIG_LEAKY_RELU)
        apply_to_each(values, [=](float z) { return z < 0 ? alpha * z : z; });
    else if (activation == CONVRIG_HARDSWISH)
        apply_to_each(values, [](float z) {
            return z < -3 ? 0 : z > 3 ? z : z * (z * (1.0f / 6) + 0.5f);
        });
    else if (activation == CONVRIG_GELU)
        apply_to_each(values, [](float z) { return z * (0.5f + 0.5f * erff(0.70710678f * z)); });
    else if (activation == CONVRIG_GELU_TANH)
        apply_to_each(values, [](float z) {
            return z * fast_sigmoid(z * (1.59576912f + 0.0713548163f * z * z));
        });
    else if (activation == CONVRIG_MISH)
        apply_to_each(values, [](float z) { return fast_mish(z); });
    else if (activation == CONVRIG_SIGMOID)
        apply_to_each(values, [](float z) { return fast_sigmoid(z); });
    else
        apply_to_each(values, [](float z) { return tanhf(z); });
}

/* `activation` is any but ReLU, or 0 for none.
 *
 * Nine functions unrolled over 128 sums would be most of a kernel's code. So this is a loop, and
 * since registers have no index, each round takes the first few and rotates the rest forward. */
template <int Count>
__device__ __forceinline__ void activate_all(uint64_t activation, float alpha,
                                             float (&values)[Count])
{
    constexpr int few = 8;
    static_assert(Count % few == 0);
    if (!activation)
        return;
#pragma unroll 1
    for (int round = 0; round < Count / few; round++) {
        float first[few];
#pragma unroll
        for (int i = 0; i < few; i++)
            first[i] = values[i];
        activate_each(activation, alpha, first);
#pragma unroll
        for (int i = few; i < Count; i++)
            values[i - few] = values[i];
#pragma unroll
        for (int i = 0; i < few; i++)
            values[Count - few + i] = first[i];
    }
}

#endif

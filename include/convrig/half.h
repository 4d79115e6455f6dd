/* f16 and bf16 as 16-bit words, elements of those and f32 as floats, and the types of a problem.
 *
 * Narrowing rounds to nearest even and overflows to infinity. A NaN stays a NaN, made quiet. */
#ifndef CONVRIG_HALF_H
#define CONVRIG_HALF_H

#include <convrig/layout.h>

#include <string.h>

static inline uint32_t convrig_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float convrig_bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float convrig_bf16_to_f32(uint16_t word)
{
    return convrig_bits_float((uint32_t)word << 16);
}

static inline uint16_t convrig_f32_to_bf16(float value)
{
    uint32_t bits = convrig_float_bits(value);
    uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
    return (uint16_t)(((bits & 0x7fffffff) > 0x7f800000 ? bits | 0x400000 : rounded) >> 16);
}

static inline float convrig_f16_to_f32(uint16_t word)
{
    uint32_t magnitude = word & 0x7fffu;
    uint32_t subnormal = convrig_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    uint32_t normal = (magnitude << 13) + (rebias << 23);
    return convrig_bits_float((word & 0x8000u) << 16 | (magnitude < 0x400 ? subnormal : normal));
}

static inline uint16_t convrig_f32_to_f16(float value)
{
    uint32_t bits = convrig_float_bits(value);
    uint32_t magnitude = bits & 0x7fffffff;
    /* Floats just above 0.5 are 2^-24 apart, as f16 subnormals are, so this addition rounds. */
    uint32_t subnormal = convrig_float_bits(convrig_bits_float(magnitude) + 0.5f) & 0x7ff;
    uint32_t normal = (magnitude - ((127u - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t word = magnitude < 0x38800000 ? subnormal : normal;
    word = magnitude >= 0x47800000 ? 0x7c00 : word;
    word = magnitude > 0x7f800000 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : word;
    return (uint16_t)((bits >> 16 & 0x8000) | word);
}

/* Of x. Each of these is one bit, such as CONVRIG_F16. */
CONVRIG_INLINE uint64_t convrig_input_type(const convrig_problem *problem)
{
    return problem->needs & (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_8_BIT);
}

CONVRIG_INLINE uint64_t convrig_weight_type(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_U8 ? CONVRIG_S8 : convrig_input_type(problem);
}

CONVRIG_INLINE uint64_t convrig_bias_type(const convrig_problem *problem)
{
    if (problem->needs & (CONVRIG_S8 | CONVRIG_U8))
        return CONVRIG_S32;
    return problem->needs & CONVRIG_8_BIT ? CONVRIG_F32 : convrig_input_type(problem);
}

CONVRIG_INLINE uint64_t convrig_output_type(const convrig_problem *problem)
{
    uint64_t needs = problem->needs;
    if (needs & CONVRIG_F32_OUTPUT)
        return CONVRIG_F32;
    if (needs & (CONVRIG_E4M3 | CONVRIG_E5M2))
        return needs & CONVRIG_F16_OUTPUT ? CONVRIG_F16 : CONVRIG_BF16;
    if (needs & CONVRIG_8_BIT_OUTPUT)
        return needs & CONVRIG_S8_OUTPUT ? CONVRIG_S8 : CONVRIG_U8;
    return convrig_bias_type(problem);
}

CONVRIG_INLINE size_t convrig_type_size(uint64_t type)
{
    return type & (CONVRIG_F32 | CONVRIG_S32) ? 4 : type & CONVRIG_8_BIT ? 1 : 2;
}

/* For f32, f16 and bf16. eight_bit.h has a pair for every type. */
static inline float convrig_load(uint64_t type, const void *tensor, int64_t index)
{
    if (type == CONVRIG_F32)
        return ((const float *)tensor)[index];
    uint16_t word = ((const uint16_t *)tensor)[index];
    return type == CONVRIG_F16 ? convrig_f16_to_f32(word) : convrig_bf16_to_f32(word);
}

static inline void convrig_store(uint64_t type, void *tensor, int64_t index, float value)
{
    if (type == CONVRIG_F32)
        ((float *)tensor)[index] = value;
    else if (type == CONVRIG_F16)
        ((uint16_t *)tensor)[index] = convrig_f32_to_f16(value);
    else
        ((uint16_t *)tensor)[index] = convrig_f32_to_bf16(value);
}

#endif

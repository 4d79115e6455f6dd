/* The 8-bit types: fp8 as bytes, integers that saturate, and elements of any type.
 *
 * Narrowing rounds to nearest even. Past its largest value, e5m2 gives infinity and e4m3 NaN. */
#ifndef CONVRIG_EIGHT_BIT_H
#define CONVRIG_EIGHT_BIT_H

#include <convrig/half.h>

#include <math.h>

/* Of a byte without its sign, as if it were finite. */
CONVRIG_INLINE float convrig_fp8_magnitude(uint32_t bits, int mantissa_bits, float smallest)
{
    uint32_t exponent = bits >> mantissa_bits, hidden_one = 1u << mantissa_bits;
    uint32_t mantissa = (bits & (hidden_one - 1)) | (exponent ? hidden_one : 0);
    return (float)mantissa * (float)(1u << (exponent ? exponent - 1 : 0)) * smallest;
}

CONVRIG_INLINE float convrig_e4m3_to_f32(uint8_t byte)
{
    uint32_t bits = byte & 0x7fu;
    float magnitude = bits == 0x7f ? NAN : convrig_fp8_magnitude(bits, 3, 0x1p-9f);
    return byte & 0x80 ? -magnitude : magnitude;
}

CONVRIG_INLINE float convrig_e5m2_to_f32(uint8_t byte)
{
    uint32_t bits = byte & 0x7fu;
    float magnitude = bits > 0x7c    ? NAN
                      : bits == 0x7c ? INFINITY
                                     : convrig_fp8_magnitude(bits, 2, 0x1p-16f);
    return byte & 0x80 ? -magnitude : magnitude;
}

/* The byte of a magnitude, or `overflow` if it would be that or more. */
static inline uint32_t convrig_fp8_round(float magnitude, int mantissa_bits, int smallest_power,
                                         uint32_t overflow)
{
    if (!(magnitude < 0x1p17f))
        return overflow;
    int steps = (int)(convrig_float_bits(magnitude) >> 23) - 127 - mantissa_bits - smallest_power;
    steps = steps > 0 ? steps : 0;
    float to_units = convrig_bits_float((uint32_t)(127 - smallest_power - steps) << 23);
    uint32_t bits = ((uint32_t)steps << mantissa_bits) + (uint32_t)rintf(magnitude * to_units);
    return bits < overflow ? bits : overflow;
}

static inline uint8_t convrig_f32_to_e4m3(float value)
{
    return (uint8_t)((convrig_float_bits(value) >> 24 & 0x80) |
                     convrig_fp8_round(fabsf(value), 3, -9, 0x7f));
}

static inline uint8_t convrig_f32_to_e5m2(float value)
{
    return (uint8_t)((convrig_float_bits(value) >> 24 & 0x80) |
                     (isnan(value) ? 0x7e : convrig_fp8_round(fabsf(value), 2, -16, 0x7c)));
}

/* The last steps of an s8 or u8 output. */
CONVRIG_INLINE int convrig_quantize(uint64_t type, float value, int zero_point)
{
    float lowest = type == CONVRIG_S8 ? -128.0f : 0.0f, moved = rintf(value) + (float)zero_point;
    return (int)(moved > lowest + 255 ? lowest + 255 : moved > lowest ? moved : lowest);
}

/* A double holds every value of every type. */
static inline double convrig_load_any(uint64_t type, const void *tensor, int64_t index)
{
    switch (type) {
    case CONVRIG_S8:
        return ((const int8_t *)tensor)[index];
    case CONVRIG_U8:
        return ((const uint8_t *)tensor)[index];
    case CONVRIG_S32:
        return ((const int32_t *)tensor)[index];
    case CONVRIG_E4M3:
        return convrig_e4m3_to_f32(((const uint8_t *)tensor)[index]);
    case CONVRIG_E5M2:
        return convrig_e5m2_to_f32(((const uint8_t *)tensor)[index]);
    default:
        return convrig_load(type, tensor, index);
    }
}

/* Integers saturate. */
static inline void convrig_store_any(uint64_t type, void *tensor, int64_t index, double value)
{
    switch (type) {
    case CONVRIG_S8:
    case CONVRIG_U8:
        ((uint8_t *)tensor)[index] = (uint8_t)convrig_quantize(type, (float)value, 0);
        break;
    case CONVRIG_S32:
        ((int32_t *)tensor)[index] = (int32_t)fmin(fmax(rint(value), INT32_MIN), INT32_MAX);
        break;
    case CONVRIG_E4M3:
        ((uint8_t *)tensor)[index] = convrig_f32_to_e4m3((float)value);
        break;
    case CONVRIG_E5M2:
        ((uint8_t *)tensor)[index] = convrig_f32_to_e5m2((float)value);
        break;
    default:
        convrig_store(type, tensor, index, (float)value);
    }
}

#endif

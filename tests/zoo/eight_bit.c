/* Kernels that are wrong in the 8-bit types, and some that are right there in an unusual way. */
#include "zoo.h"

/* As vpmaddubsw does. */
static double saturate_pairs(const float *x, const float *w, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i += 2) {
        float pair = x[i] * w[i] + (i + 1 < count ? x[i + 1] * w[i + 1] : 0);
        sum += fminf(fmaxf(pair, INT16_MIN), INT16_MAX);
    }
    return sum;
}

static float read_as_s8(uint64_t type, float value)
{
    return type == CONVRIG_U8 && value > INT8_MAX ? value - 256 : value;
}

static int round_half_away(uint64_t type, float value, int zero_point)
{
    return convrig_quantize(type, roundf(value), zero_point);
}

static int truncate_to_integer(uint64_t type, float value, int zero_point)
{
    return convrig_quantize(type, truncf(value), zero_point);
}

static int wrap(uint64_t type, float value, int zero_point)
{
    int moved = (int)rintf(value) + zero_point;
    return type == CONVRIG_S8 ? (int8_t)moved : (uint8_t)moved;
}

static int saturate_symmetrically(uint64_t type, float value, int zero_point)
{
    int stored = convrig_quantize(type, value, zero_point);
    return stored == INT8_MIN ? -INT8_MAX : stored;
}

static int forget_zero_point(uint64_t type, float value, int zero_point)
{
    return convrig_quantize(type, value, 0);
}

static int add_zero_point_first(uint64_t type, float value, int zero_point)
{
    return convrig_quantize(type, value + (float)zero_point, 0);
}

static float add_bias_after_scale(epilogue_terms of)
{
    return fused_activate(&of, (float)of.sum * of.scale + of.bias + of.residual);
}

static float scale_sum_and_bias_apart(epilogue_terms of)
{
    return fused_activate(&of, fmaf((float)of.sum, of.scale, of.bias * of.scale + of.residual));
}

static bool has_scale(const convrig_problem *p)
{
    return p->needs & CONVRIG_SCALE;
}

/* As in the formats that keep their last exponent for infinity and NaN. */
static float stop_at_240(uint64_t type, float value)
{
    return fminf(fmaxf(value, -240), 240);
}

static float flush_subnormals(uint64_t type, float value)
{
    return fabsf(value) < (type == CONVRIG_E4M3 ? 0x1p-6f : 0x1p-14f) ? 0 : value;
}

/* Each 32 products and the sum so far are cut to 14 bits below the largest of them. */
static double sum_in_14_bits(const float *x, const float *w, int64_t count)
{
    float sum = 0;
    for (int64_t first = 0; first < count; first += 32) {
        int64_t end = first + 32 < count ? first + 32 : count;
        float largest = fabsf(sum);
        for (int64_t i = first; i < end; i++)
            largest = fmaxf(largest, fabsf(x[i] * w[i]));
        float step = largest ? ldexpf(1, ilogbf(largest) - 13) : 1;
        sum = truncf(sum / step) * step;
        for (int64_t i = first; i < end; i++)
            sum += truncf(x[i] * w[i] / step) * step;
    }
    return sum;
}

#define FUSED .extras = ALL_EPILOGUES

const specimen eight_bit_specimens[] = {
    {"saturated-pairs", "int8/outputs/*", "precision: products saturate in pairs", CONVRIG_U8,
     FUSED, .fused.sum = saturate_pairs},
    {"integers-in-f32", "int8/long/*s32", "precision: wrong on the largest sums that integers give",
     INTEGERS, FUSED, .fused.sum = sum_in_f32},
    {"u8-as-s8", "int8/outputs/*s32", "logic: equals the result with the input read as s8",
     CONVRIG_U8, FUSED, .fused.decode = read_as_s8},
    {"zero-padding", "int8/zero-point/*",
     "logic: equals the result with a padding of 0, in place of the input's zero point", INTEGERS,
     FUSED, .fused.pads_with_zero = true},
    {"half-away", "int8/outputs/*8", "precision: rounds ties away from zero, not to even", INTEGERS,
     FUSED, .fused.quantize = round_half_away},
    {"truncated-integers", "int8/outputs/*8", "precision: ties are not rounded to even", INTEGERS,
     FUSED, .fused.quantize = truncate_to_integer},
    {"wrapping", "int8/outputs/*8", "precision: wraps where it should saturate", INTEGERS, FUSED,
     .fused.quantize = wrap},
    {"no-minus-128", "int8/outputs/*s8", "got -127, expected -128", INTEGERS, FUSED,
     .fused.quantize = saturate_symmetrically},
    {"no-output-zero-point", "int8/zero-point/*",
     "logic: equals the result without the output's zero point", INTEGERS, FUSED,
     .fused.quantize = forget_zero_point},
    {"unscaled-bias", "int8/outputs/*f32", "logic: the bias is added after the scale", INTEGERS,
     FUSED, .fused.epilogue = add_bias_after_scale},
    {"unwritten-integers", "int8/outputs/*",
     "logic: never written, only the last output row and the last output column", INTEGERS, FUSED,
     .fused.skips_last_pixel = true},
    {"e4m3-to-240", "fp8/outputs/*",
     "precision: wrong at the ends of e4m3, whose largest value is 448", CONVRIG_E4M3, FUSED,
     .fused.decode = stop_at_240},
    {"fp8-subnormals", "fp8/outputs/*", "precision: wrong at the ends of e5m2", CONVRIG_E5M2, FUSED,
     .fused.decode = flush_subnormals},
    {"undeclared-fp8-sum", "fp8/long/*f32", "would pass as an fp8 tensor core's sum", CONVRIG_E4M3,
     FUSED, .fused.sum = sum_in_14_bits},

    {"right-integers", "int8/*", .dtypes = INTEGERS, FUSED},
    {"right-scaled-apart", "int8/*", .dtypes = INTEGERS, .takes = has_scale, FUSED,
     .fused = {.epilogue = scale_sum_and_bias_apart, .quantize = add_zero_point_first}},
    {"right-fp8", "fp8/*", .dtypes = FP8, FUSED, .fused.sum = sum_in_f32},
    {"right-fp8-sum", "fp8/*", .dtypes = FP8, .math = CONVRIG_MATH_FP8_SUM, FUSED,
     .fused.sum = sum_in_14_bits},
    {0},
};

/* Kernels whose epilogue is wrong, and some whose epilogue is right in an unusual way. */
#include "zoo.h"

static float add_residual_last(epilogue_terms of)
{
    float residual = of.residual;
    of.residual = 0;
    return fused_activate(&of, fused_argument(of)) + residual;
}

static float scale_the_bias(epilogue_terms of)
{
    of.bias *= of.scale;
    return fused_activate(&of, fused_argument(of));
}

static float scale_the_residual(epilogue_terms of)
{
    of.residual *= of.scale;
    return fused_activate(&of, fused_argument(of));
}

static float activate_before_bias(epilogue_terms of)
{
    return fused_activate(&of, (float)of.sum * of.scale) + of.bias + of.residual;
}

static float forget_activation(epilogue_terms of)
{
    return fused_argument(of);
}

static int64_t lane_of(int64_t k)
{
    return k % CONVRIG_C0;
}

static float use_gelu_tanh(epilogue_terms of)
{
    uint64_t needs = of.problem->needs & CONVRIG_GELU ? CONVRIG_GELU_TANH : of.problem->needs;
    return convrig_activate(needs, of.problem->alpha, fused_argument(of));
}

static float use_default_alpha(epilogue_terms of)
{
    return convrig_activate(of.problem->needs, 0.01f, fused_argument(of));
}

static float divide_infinities(epilogue_terms of)
{
    float z = fused_argument(of);
    return of.problem->needs & CONVRIG_SILU ? z * (expf(z) / (1 + expf(z)))
                                            : fused_activate(&of, z);
}

/* tanh.approx is right to 2^-11. */
static float use_short_tanh(epilogue_terms of)
{
    float z = fused_argument(of), half_step = rounded(CONVRIG_F16, tanhf(z / 2)) / 2 + 0.5f;
    if (of.problem->needs & CONVRIG_TANH)
        return rounded(CONVRIG_F16, tanhf(z));
    return of.problem->needs & CONVRIG_SIGMOID ? half_step
           : of.problem->needs & CONVRIG_SILU  ? z * half_step
                                               : use_gelu_tanh(of);
}

static float forget_upper_knee(epilogue_terms of)
{
    float z = fused_argument(of);
    return z * fmaxf(z + 3, 0) / 6;
}

/* The formulas that lose most: each cancels somewhere. */
static float use_textbook_formulas(epilogue_terms of)
{
    float z = fused_argument(of), inner = 0.7978845608f * (z + 0.044715f * z * z * z);
    switch (of.problem->needs & CONVRIG_ACTIVATIONS) {
    case CONVRIG_SIGMOID:
        return 0.5f + 0.5f * tanhf(0.5f * z);
    case CONVRIG_TANH:
        return 2 / (1 + exp2f(-2.88539008f * z)) - 1;
    case CONVRIG_SILU:
        return z / (1 + exp2f(-1.44269504f * z));
    case CONVRIG_GELU:
        return 0.5f * z * (1 + erff(0.70710678f * z));
    case CONVRIG_GELU_TANH:
        return 0.5f * z * (1 + tanhf(inner));
    case CONVRIG_HARDSWISH:
        return z * fminf(fmaxf(z * (1.0f / 6) + 0.5f, 0), 1);
    case CONVRIG_MISH:
        return z * tanhf(logf(1 + expf(z)));
    default:
        return fused_activate(&of, z);
    }
}

/* As a framework does that has an operator for each step. */
static float round_each_step(epilogue_terms of)
{
    uint64_t type = convrig_output_type(of.problem);
    float z = rounded(type, rounded(type, (float)of.sum) * rounded(type, of.scale));
    z = rounded(type, rounded(type, z + of.bias) + of.residual);
    return of.problem->needs & CONVRIG_SILU ? z * rounded(type, convrig_sigmoid(z))
                                            : fused_activate(&of, z);
}

double sum_in_f32(const float *x, const float *w, int64_t count)
{
    return sum_reversed(CONVRIG_F32, x, w, count);
}

static double drop_one_term(const float *x, const float *w, int64_t count)
{
    return sum_in_f32(x, w, count) - (count > 300 ? x[300] * w[300] : 0);
}

#define FUSED .extras = ALL_EPILOGUES
#define NARROW (CONVRIG_F16 | CONVRIG_BF16)

const specimen epilogue_specimens[] = {
    {"late-residual", "epilogue/all/*silu", "logic: the residual is added after the activation",
     FUSED, .fused.epilogue = add_residual_last},
    {"scaled-bias", "epilogue/all/*=gelu", "logic: the bias is added before the scale", FUSED,
     .fused.epilogue = scale_the_bias},
    {"scaled-residual", "epilogue/all/*relu", "logic: the residual is added before the scale",
     FUSED, .fused.epilogue = scale_the_residual},
    {"early-activation", "epilogue/all/*sigmoid",
     "logic: the activation is applied before the bias", FUSED,
     .fused.epilogue = activate_before_bias},
    {"no-activation", "epilogue/all/*relu6", "logic: equals the result without the activation",
     FUSED, .fused.epilogue = forget_activation},
    {"epilogue-for-each-split", "epilogue/long*", "more than 256 terms in a sum", CONVRIG_F32,
     FUSED, .fused.split = 256},
    {"scale-of-lane", "epilogue/scale",
     "logic: equals the result with the scales of the first 16 channels used for every block",
     FUSED, .fused.scale_index = lane_of},
    {"stale-scales", "epilogue/scale", "keeps stale state from earlier calls", FUSED,
     .fused.keeps_scales = true},
    {"gelu-tanh-for-gelu", "epilogue/all/*=gelu",
     "precision: equals the result with gelu_tanh in place of gelu", CONVRIG_F32, FUSED,
     .fused.epilogue = use_gelu_tanh},
    {"default-alpha", "epilogue/alpha*", "logic: equals the result with an alpha of 0.01", FUSED,
     .fused.epilogue = use_default_alpha},
    {"silu-nan", "epilogue/all/*silu",
     "precision: the activation overflows, to NaN or infinity, on large sums", FUSED,
     .fused.epilogue = divide_infinities},
    {"undeclared-approx", "epilogue/all/*=tanh", "would pass as an approximate activation",
     CONVRIG_F32, FUSED, .fused.epilogue = use_short_tanh},
    {"upper-knee", "epilogue/all/*hardswish", "logic: wrong values", FUSED,
     .fused.epilogue = forget_upper_knee},
    {"undeclared-steps", "epilogue/all/*silu", "would pass as late bias", CONVRIG_BF16, FUSED,
     .fused.epilogue = round_each_step},
    /* Declared math must not hide it, under the function that saturates most. */
    {"one-term-under-sigmoid", "epilogue/long/*sigmoid", "logic: wrong values", CONVRIG_BF16,
     CONVRIG_MATH_APPROX | CONVRIG_MATH_LATE_BIAS, FUSED,
     .fused = {.sum = drop_one_term, .epilogue = round_each_step}},

    {"right-textbook", "epilogue/*", FUSED,
     .fused = {.sum = sum_in_f32, .epilogue = use_textbook_formulas}},
    {"right-approx", "epilogue/all/*", .math = CONVRIG_MATH_APPROX, FUSED,
     .fused.epilogue = use_short_tanh},
    {"right-steps", "epilogue/*", .dtypes = NARROW, .math = CONVRIG_MATH_LATE_BIAS, FUSED,
     .fused.epilogue = round_each_step},
    {0},
};

/* The activations on vectors. Each curve is within 5 * 2^-24 of 1, or of |z| where z is a factor.
 * A NaN stays a NaN. */
#ifndef CPU_KERNELS_ACTIVATIONS_H
#define CPU_KERNELS_ACTIVATIONS_H

#include "kernels/vector.h"

#include <convrig/epilogue.h>

#define LOG2_E 1.44269504f

/* 2^t, for t up to 128. It is 0 from -126.5 down, and infinite from 127.5 up. */
SPECIALISED vector power_of_two(vector t)
{
    /* Adding this rounds to a whole number, and leaves its biased exponent in the low bits. */
    const float rounder = 0x1.8p23f + 127;
    t = at_least(t, -127);
    vector rounded = t + rounder, f = t - (rounded - rounder);
    /* A minimax fit on [-0.5, 0.5]. */
    vector p = 0.00132647424f * f + 0.00967151765f;
    p = (((p * f + 0.0555073358f) * f + 0.240222424f) * f + 0.693147004f) * f + 1;
    return p * (vector)((vector_bits)rounded << 23);
}

/* numerator / (1 + 2^t) */
SPECIALISED vector logistic(vector numerator, vector t)
{
    return numerator / (1 + power_of_two(at_most(t, 128)));
}

/* The normal distribution's tail is 2 to the power of a minimax fit, which reaches 0 before 16. */
SPECIALISED vector gelu(vector z)
{
    vector a = at_most((vector)((vector_bits)z & 0x7fffffff), 16);
    vector p = (1.7754217e-05f * a - 0.000647750509f) * a + 0.00772402342f;
    p = (((p * a - 0.0529267155f) * a - 0.459082752f) * a - 1.15111685f) * a - 1;
    return at_least(z, 0) - a * power_of_two(p);
}

/* With e = exp(z), tanh(log(1 + e)) is n / (n + 2) for n = e * (e + 2). */
SPECIALISED vector mish(vector z)
{
    vector e = power_of_two(at_most(z, 20) * LOG2_E), n = e * (e + 2);
    return z * (n / (n + 2));
}

/* `activation` is one bit of `needs`, or 0. */
SPECIALISED vector activate(uint64_t activation, float alpha, vector z)
{
    const vector one = (vector){0} + 1;
    switch (activation) {
    case CONVRIG_RELU:
        return at_least(z, 0);
    case CONVRIG_RELU6:
        return at_most(at_least(z, 0), 6);
    case CONVRIG_LEAKY_RELU:
        return at_least(z, 0) + alpha * at_most(z, 0);
    case CONVRIG_SIGMOID:
        return logistic(one, z * -LOG2_E);
    case CONVRIG_TANH:
        return logistic(2 * one, z * (-2 * LOG2_E)) - 1;
    case CONVRIG_SILU:
        return logistic(z, z * -LOG2_E);
    case CONVRIG_GELU:
        return gelu(z);
    case CONVRIG_GELU_TANH:
        return logistic(z, z * (-1.59576912f * LOG2_E - 0.0713548163f * LOG2_E * (z * z)));
    case CONVRIG_HARDSWISH:
        return z * at_most(at_least(z * (1.0f / 6) + 0.5f, 0), 1);
    case CONVRIG_MISH:
        return mish(z);
    default:
        return z;
    }
}

#endif

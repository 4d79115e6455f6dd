/* The activations in f32, for host and device code. Each is within the harness's bound at any sum.
 */
#ifndef CONVRIG_EPILOGUE_H
#define CONVRIG_EPILOGUE_H

#include <convrig/layout.h>

#include <math.h>

#define CONVRIG_ACTIVATIONS                                                                        \
    (CONVRIG_RELU | CONVRIG_RELU6 | CONVRIG_LEAKY_RELU | CONVRIG_SIGMOID | CONVRIG_TANH |          \
     CONVRIG_SILU | CONVRIG_GELU | CONVRIG_GELU_TANH | CONVRIG_HARDSWISH | CONVRIG_MISH)

/* Everything that may follow the sum. */
#define CONVRIG_EPILOGUES (CONVRIG_BIAS | CONVRIG_SCALE | CONVRIG_RESIDUAL | CONVRIG_ACTIVATIONS)

CONVRIG_INLINE float convrig_sigmoid(float z)
{
    return 1 / (1 + expf(-z));
}

/* `needs` and `alpha` are the problem's. */
CONVRIG_INLINE float convrig_activate(uint64_t needs, float alpha, float z)
{
    switch (needs & CONVRIG_ACTIVATIONS) {
    case CONVRIG_RELU:
        return z < 0 ? 0 : z;
    case CONVRIG_RELU6:
        return z < 0 ? 0 : z > 6 ? 6 : z;
    case CONVRIG_LEAKY_RELU:
        return z < 0 ? alpha * z : z;
    case CONVRIG_SIGMOID:
        return convrig_sigmoid(z);
    case CONVRIG_TANH:
        return tanhf(z);
    case CONVRIG_SILU:
        return z * convrig_sigmoid(z);
    case CONVRIG_GELU:
        return 0.5f * z * erfcf(-0.70710678f * z);
    case CONVRIG_GELU_TANH:
        return z * convrig_sigmoid(1.59576912f * z * (1 + 0.044715f * z * z));
    case CONVRIG_HARDSWISH:
        return z < -3 ? 0 : z > 3 ? z : z * (z + 3) / 6;
    case CONVRIG_MISH:
        return z > 20 ? z : z * tanhf(log1pf(expf(z)));
    default:
        return z;
    }
}

#endif

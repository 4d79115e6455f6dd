/* The functions that a forward convolution may apply to its sums. */
#ifndef MODEL_ACTIVATIONS_H
#define MODEL_ACTIVATIONS_H

#include "model/names.h"

typedef struct {
    double (*apply)(double sum);
    /* Of the sums that give `output`, the nearest to `sum`. NaN if none gives it. */
    double (*nearest_sum)(double output, double sum);
    bool only_clamps; /* it is max(sum, apply(-INFINITY)), which vector loops can check */
} activation;

extern const named_value activation_names[];

const activation *activation_of(uint64_t bit);

#endif

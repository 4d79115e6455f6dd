#include "model/activations.h"

#include <math.h>

static double identity(double sum)
{
    return sum;
}

static double identity_nearest(double output, double sum)
{
    (void)sum;
    return output;
}

static double relu(double sum)
{
    return sum < 0 ? 0 : sum;
}

static double relu_nearest(double output, double sum)
{
    return output > 0 ? output : output == 0 ? fmin(sum, 0) : NAN;
}

const named_value activation_names[] = {
    {"none", 0, &(const activation){identity, identity_nearest, true}},
    {"relu", CONVRIG_RELU, &(const activation){relu, relu_nearest, true}},
    {NULL},
};

const activation *activation_of(uint64_t bit)
{
    return named_row(activation_names, bit)->facts;
}

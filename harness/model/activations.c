#include "model/activations.h"

#include <math.h>

static double identity(double z, double alpha)
{
    (void)alpha;
    return z;
}

static double relu(double z, double alpha)
{
    (void)alpha;
    return z < 0 ? 0 : z;
}

static double relu6(double z, double alpha)
{
    (void)alpha;
    return z < 0 ? 0 : z > 6 ? 6 : z;
}

static double leaky_relu(double z, double alpha)
{
    return z < 0 ? alpha * z : z;
}

static double sigmoid(double z, double alpha)
{
    (void)alpha;
    return 1 / (1 + exp(-z));
}

static double hyperbolic_tangent(double z, double alpha)
{
    (void)alpha;
    return tanh(z);
}

static double silu(double z, double alpha)
{
    (void)alpha;
    return z / (1 + exp(-z));
}

static double gelu(double z, double alpha)
{
    (void)alpha;
    return z / 2 * erfc(-z * M_SQRT1_2);
}

static double gelu_tanh(double z, double alpha)
{
    (void)alpha;
    return z / (1 + exp(-2 * M_2_SQRTPI * M_SQRT1_2 * (z + 0.044715 * z * z * z)));
}

static double hardswish(double z, double alpha)
{
    return z * relu6(z + 3, alpha) / 6;
}

static double mish(double z, double alpha)
{
    (void)alpha;
    return z * tanh(z > 40 ? z : log1p(exp(z)));
}

const named_value activation_names[] = {
    {"none", 0, &(const activation){identity, CLAMPS_BELOW}},
    {"relu", CONVRIG_RELU, &(const activation){relu, CLAMPS_BELOW}},
    {"relu6", CONVRIG_RELU6, &(const activation){relu6, CLAMPS, 1}},
    {"leaky_relu", CONVRIG_LEAKY_RELU, &(const activation){leaky_relu, MULTIPLIES}},
    {"sigmoid", CONVRIG_SIGMOID, &(const activation){sigmoid, BOUNDED, 2}},
    {"tanh", CONVRIG_TANH, &(const activation){hyperbolic_tangent, BOUNDED, 0.25}},
    {"silu", CONVRIG_SILU, &(const activation){silu, GATES, 1, -1.278464542761074}},
    {"gelu", CONVRIG_GELU, &(const activation){gelu, GATES, 1, -0.751791524693564}},
    {"gelu_tanh", CONVRIG_GELU_TANH, &(const activation){gelu_tanh, GATES, 1, -0.752461422071016}},
    {"hardswish", CONVRIG_HARDSWISH, &(const activation){hardswish, GATES, 1, -1.5}},
    {"mish", CONVRIG_MISH, &(const activation){mish, GATES, 1, -1.192431214515495}},
    {NULL},
};

activation activation_of(uint64_t bit, double alpha)
{
    activation found = *(const activation *)named_row(activation_names, bit)->facts;
    found.alpha = alpha;
    return found;
}

double activation_spread(const activation *self, double z, double output, double distance)
{
    if (distance == 0)
        return 0;
    double spread = fmax(fabs(activate(self, z - distance) - output),
                         fabs(activate(self, z + distance) - output));
    bool passes_lowest = self->lowest_at && fabs(z - self->lowest_at) < distance;
    return passes_lowest ? fmax(spread, output - activate(self, self->lowest_at)) : spread;
}

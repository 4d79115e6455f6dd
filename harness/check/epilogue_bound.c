#include "check/epilogue_bound.h"

static const double F32_ROUNDOFF = 0x1p-24;

/* Converting the sum and the bias, multiplying and adding, in any order. */
static double scaling_error(const error_bound *bound, const expected_element *e)
{
    double terms = fabs(e->y - e->bias - e->residual) + fabs(e->bias) + fabs(e->residual);
    /* With a power of two for a scale, every step is exact while it fits 24 bits. */
    bool is_exact =
        bound->exact_sums && terms + fabs(bound->zero_point) < 0x1p24 * fmin(e->scale, 1);
    return is_exact ? 0 : 4 * F32_ROUNDOFF * terms;
}

/* Rounding the sum, the scale, their product and each addition to the output's type. */
static double staging_error(const error_bound *bound, const expected_element *e)
{
    double product = e->y - e->bias - e->residual;
    const double stages[] = {product, product + e->bias, product + e->residual,
                             e->bias + e->residual, e->y};
    bool is_exact = bound->exact_sums;
    double largest = 0;
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        is_exact &= round_to(bound->type, (float)stages[i]) == stages[i];
        largest = fmax(largest, fabs(stages[i]));
    }
    double roundings =
        (e->scale == 1 ? 1 : 3) * fabs(product) + ((e->bias != 0) + (e->residual != 0)) * largest;
    /* Each error also enlarges what the later steps round. */
    return is_exact ? 0
                    : 1.1 * bound->limits.roundoff * roundings +
                          4 * bound->limits.smallest * fmax(fabs(e->scale), 1);
}

static double argument_error(const error_bound *bound, const expected_element *e)
{
    if (bound->of_integers)
        return bound->type == CONVRIG_S32 ? 0 : scaling_error(bound, e);
    double of_sum = bound->exact_sums ? 0
                                      : bound_at(bound, fabs(e->y) + fabs(e->residual), e->bias,
                                                 e->magnitude, e->peak);
    return of_sum + (bound->late_bias ? staging_error(bound, e) : 0);
}

bounded_value epilogue_result(const error_bound *bound, const expected_element *expected)
{
    const activation *function = &bound->activation;
    double z = expected->y, value = activate(function, z);
    double allowed = activation_spread(function, z, value, argument_error(bound, expected));
    if (function->form == MULTIPLIES && z < 0)
        allowed += 2 * F32_ROUNDOFF * fabs(value);
    if (function->form >= BOUNDED)
        allowed += bound->of_function * (function->form == BOUNDED ? 1 : fabs(z));
    /* A framework may round within the function too, as in z * sigmoid(z), or round alpha. */
    if (function->form >= MULTIPLIES && bound->late_bias)
        allowed += 2 * bound->limits.roundoff * fabs(value);
    return (bounded_value){value, allowed};
}

static double saturate(const error_bound *bound, double value)
{
    return value < bound->limits.lowest    ? bound->limits.lowest
           : value > bound->limits.largest ? bound->limits.largest
                                           : value;
}

double epilogue_quantize(const error_bound *bound, double value)
{
    return saturate(bound, rint(value) + bound->zero_point);
}

/* The zero point may be added before the rounding, as oneDNN and ONNX's reference do. That moves a
 * tie if it is odd, and has an error of its own. */
static bool is_right_integer(const error_bound *bound, double got, bounded_value result)
{
    double moved = result.value + bound->zero_point;
    double allowed = result.error ? result.error + F32_ROUNDOFF * fabs(moved) : 0;
    return got == epilogue_quantize(bound, result.value) ||
           (got >= saturate(bound, rint(moved - allowed)) &&
            got <= saturate(bound, rint(moved + allowed)));
}

/* Half a step of the type, and not u times the value, which may be twice that. Under a function
 * with a small slope, a missing product moves an output by less than the difference. */
double epilogue_width(const error_bound *bound, bounded_value result)
{
    if (bound->type & INTEGER_TYPES)
        return 0;
    uint64_t bits;
    double power = fabs(result.value) + result.error;
    memcpy(&bits, &power, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&power, &bits, sizeof power);
    return result.error + fmax(power * bound->limits.roundoff, bound->limits.smallest / 2);
}

double epilogue_ratio(const error_bound *bound, double got, bounded_value result)
{
    if (bound->type & INTEGER_TYPES)
        return is_right_integer(bound, got, result) ? 0 : INFINITY;
    double width = epilogue_width(bound, result);
    if (isinf(got))
        return copysign(1, got) * result.value + width > bound->limits.largest ? 0 : INFINITY;
    return isnan(got) ? INFINITY : fabs(got - result.value) / width;
}

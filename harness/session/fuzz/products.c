#include "session/fuzz/products.h"

enum { USUAL_TAPS = 7 };

parameter factor_parameter(int factor)
{
    return (parameter)(factor < OUTPUT_D ? factor : D + factor - OUTPUT_D);
}

int64_t factor_value(const conv_problem *shape, int factor)
{
    return factor < OUTPUT_D ? parameters_of(shape).values[factor]
                             : shape->axes[factor - OUTPUT_D].output;
}

/* An axis's input and output may both seem to be factors, and only one can be. Some of the others
 * are left out too, since an earlier condition may hold them. */
static unsigned choose_factors(random_stream *random, unsigned factors)
{
    for (int axis = 0; axis < SPATIAL_AXES; axis++)
        if (factors & BIT(D + axis) && factors & BIT(OUTPUT_D + axis))
            factors &= ~BIT(random_between(random, 0, 1) ? D + axis : OUTPUT_D + axis);
    for (int factor = 0; factor < FACTOR_COUNT; factor++)
        if (__builtin_popcount(factors) > 2 && random_between(random, 0, 3) == 0)
            factors &= ~BIT(factor);
    return factors;
}

/* A prime goes to a small factor, so that the shape is a usual one. */
static void give_prime(random_stream *random, unsigned factors, int64_t *values, int64_t prime)
{
    int best = 0;
    int64_t least = INT64_MAX;
    for (int factor = 0; factor < FACTOR_COUNT; factor++) {
        int64_t score = values[factor] * random_between(random, 1, 8);
        if (factor >= T && factor <= S && values[factor] * prime > USUAL_TAPS)
            score <<= 20;
        if (factors & BIT(factor) && score < least) {
            best = factor;
            least = score;
        }
    }
    values[best] *= prime;
}

bool product_solve(random_stream *random, const conv_problem *from, unsigned factors, int64_t now,
                   int64_t wanted, conv_problem *solved)
{
    factors = choose_factors(random, factors);
    int64_t values[FACTOR_COUNT], rest = now;
    for (int factor = 0; factor < FACTOR_COUNT; factor++) {
        values[factor] = 1;
        rest /= factors & BIT(factor) ? factor_value(from, factor) : 1;
    }
    if (__builtin_popcount(factors) < 2 || rest < 1 || wanted < 1)
        return false;
    int64_t left = divide_up(wanted, rest);
    for (int64_t prime = 2; left > 1; prime = prime * prime > left ? left : prime + 1)
        for (; left % prime == 0; left /= prime)
            give_prime(random, factors, values, prime);

    parameters shape = parameters_of(from);
    for (int factor = 0; factor < FACTOR_COUNT; factor++) {
        if (factors & BIT(factor) && factor < OUTPUT_D)
            shape.values[factor] = values[factor];
        else if (factors & BIT(factor))
            parameters_set_output(&shape, factor - OUTPUT_D, values[factor]);
    }
    return parameters_to_grown_problem(shape, from, solved);
}

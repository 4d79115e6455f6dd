/* The terms of the error that a right output may have. bound.h sets them. */
#ifndef CHECK_ERROR_BOUND_H
#define CHECK_ERROR_BOUND_H

#include "check/expected/expected.h"

#include <math.h>

/* Of an activation that is computed the fast way, as by tanh.approx. */
#define APPROXIMATION_ERROR 0x1p-10

typedef struct {
    uint64_t type; /* of the output */
    type_limits limits;
    activation activation;
    bool exact_sums; /* every order of summing gives the same f32 */
    bool exact; /* it must equal the true result rounded once, and the terms below are unused */
    bool late_bias;
    double of_y, of_sum, of_bias; /* times |y|, |y - bias| and |bias| */
    double of_magnitude, of_peak; /* times S, and the plane's largest S */
    double floor;

    /* The terms above cannot be compared with the output as it is, and epilogue_bound.c takes over.
     */
    bool has_epilogue;
    bool of_integers;
    double zero_point;
    double of_function; /* times 1 or |y|, by the activation's form */
} error_bound;

static inline double bound_at(const error_bound *self, double y, double bias, double magnitude,
                              double peak)
{
    return self->of_y * fabs(y) + self->of_sum * fabs(y - bias) + self->of_bias * fabs(bias) +
           self->of_magnitude * magnitude + self->of_peak * peak + self->floor;
}

#endif

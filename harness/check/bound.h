/* When an output is right. docs/verification.md derives each term. */
#ifndef CHECK_BOUND_H
#define CHECK_BOUND_H

#include "check/expected/expected.h"
#include "tensor/fill.h"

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

/* The bits of `math` that can change this problem's result. */
uint32_t math_that_matters(const conv_problem *problem, uint32_t math);

/* Whether this fill gives a useful bound for a plan with this math. */
bool bound_applies(const conv_problem *problem, fill_kind kind, uint32_t math);

error_bound bound_for_fill(const conv_problem *problem, fill_kind kind, uint32_t math);

/* How far neighbouring products have the same sign, from 0 (as with random signs) to 1. */
double sign_coherence(const conv_problem *problem, const tensor tensors[TENSOR_COUNT]);

/* For a user's own tensors, whose rounding errors grow faster if their products have one sign. */
error_bound bound_for_own_tensors(const conv_problem *problem, uint32_t math, double coherence);

static inline double bound_at(const error_bound *self, double y, double bias, double magnitude,
                              double peak)
{
    return self->of_y * fabs(y) + self->of_sum * fabs(y - bias) + self->of_bias * fabs(bias) +
           self->of_magnitude * magnitude + self->of_peak * peak + self->floor;
}

/* The error over its bound: at most 1 for a right output, and never NaN. */
double bound_ratio(const error_bound *self, double got, const expected_element *expected);

/* The right output, and how far a kernel's may be from it. */
double bound_centre(const error_bound *self, const expected_element *expected);
double bound_width(const error_bound *self, const expected_element *expected);

#endif

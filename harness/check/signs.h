/* Tests one wrong element against the common faults. */
#ifndef CHECK_SIGNS_H
#define CHECK_SIGNS_H

#include "check/bound.h"

/* What a wrong element may show. One element may show several. */
typedef enum {
    SIGN_UNWRITTEN,
    SIGN_OLD_OUTPUT,
    SIGN_SLACK,
    SIGN_WORKSPACE,
    SIGN_NAN,
    SIGN_NAN_IN_TAIL, /* or infinite, where the activation's argument is large */
    SIGN_NO_RELU,
    SIGN_EARLY_RELU,
    SIGN_NO_ACTIVATION,
    SIGN_EARLY_ACTIVATION,
    SIGN_DOUBLE_ACTIVATION,
    SIGN_INEXACT_ACTIVATION,
    SIGN_LATE_RESIDUAL,
    SIGN_NO_RESIDUAL,
    SIGN_DOUBLE_RESIDUAL,
    SIGN_SCALED_RESIDUAL,
    SIGN_NO_SCALE,
    SIGN_SCALED_BIAS,
    SIGN_UNSCALED_BIAS,
    SIGN_WRAPPED,
    SIGN_HALF_AWAY,
    SIGN_NO_ZERO_POINT,
    SIGN_SATURATED,
    SIGN_FLUSHED,
    SIGN_TIE,
    SIGN_TOWARD_ZERO,
    SIGN_NEIGHBOUR, /* the other of the two values that the true one lies between */
    SIGN_BIAS_ROUNDING,
    SIGN_NO_BIAS,
    SIGN_DOUBLE_BIAS,
    SIGN_BIAS_ONLY,
    SIGN_CLAMPED,
    SIGN_ZERO,
    SIGN_NEGATED,
    SIGN_INFINITE,
    SIGN_SMALL,     /* of a size that lost precision can explain */
    SIGN_AT_BORDER, /* see `border` in output_words */
    SIGN_OVERLAP,   /* several taps of a transposed convolution reach it */
    SIGN_COUNT
} error_sign;

/* Raises the count of each sign that the value shows. Those of its position are the caller's.
 * `bits` is the element as a float, which keeps a NaN's payload. */
void signs_count(int64_t signs[SIGN_COUNT], const conv_problem *problem, const error_bound *bound,
                 double got, float bits, const expected_element *expected);

bool is_unwritten(double got, float bits, uint64_t type);

#endif

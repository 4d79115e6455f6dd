/* How large and how dense each kind of values can be in a problem, if its sums are to stay exact.
 */
#ifndef HARNESS_TENSOR_FILL_LIMITS_H
#define HARNESS_TENSOR_FILL_LIMITS_H

#include "model/roles.h"
#include "tensor/fill_kind.h"

/* Whether the problem has such a fill with sums that are exact in f32. */
bool fill_applies(fill_kind kind, const conv_problem *problem);

/* The longest sum of a FILL_EXACT whose partial sums all fit the input type. */
int64_t fill_longest_narrow_sum(const conv_problem *problem);
/* Of a sparse or thin fill: the most taps that one filter has, and how many rounds cover them all.
 */
int64_t fill_taps(fill_kind kind, const conv_problem *problem);
int fill_rounds(fill_kind kind, const conv_problem *problem);

/* Of the magnitudes of a fill of integers, where neither factor is zero. */
double fill_typical_product(fill_kind kind, const conv_problem *problem);

/* The powers of two that scale the data and the filter. The bias takes their product. */
void fill_exponents(fill_kind kind, const conv_problem *problem, int *data, int *filter);

/* Whether x and w are integers from all over their types, or from their ends. */
bool fill_spans_type(fill_kind kind, const conv_problem *problem);

/* The rest is for fill.c and fill_integers.c. */

int64_t fill_tap_period(fill_kind kind, const conv_problem *problem);
int64_t fill_range_largest(const conv_problem *problem);
bool fill_needs_ones(const conv_problem *problem);
float fill_outlier(const conv_problem *problem);
/* The RMS of its sums, before any scaling. */
double fill_typical_sum(fill_kind kind, const conv_problem *problem);
/* The power of two of the scales of an integer problem. */
int fill_scale_exponent(fill_kind kind, const conv_problem *problem);

#endif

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

/* The rest is for fill.c. */

int64_t fill_tap_period(fill_kind kind, const conv_problem *problem);
int64_t fill_range_largest(const conv_problem *problem);
bool fill_needs_ones(const conv_problem *problem);
void fill_exponents(fill_kind kind, const conv_problem *problem, int *data, int *filter);
float fill_outlier(const conv_problem *problem);

#endif

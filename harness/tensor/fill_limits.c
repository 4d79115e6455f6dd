#include "tensor/fill_limits.h"

#include "base/numbers.h"

#include <math.h>

enum {
    LARGEST_TF32_INTEGER = 2048,
    LARGEST_F16_WEIGHT = 1023, /* still finite when the range fill scales it by 2^6 */
    LONGEST_SUM_OF_FOURS = 1 << 22,
    LONGEST_SUM_OF_BYTES = 1 << 9,
};

/* The most products of 1 and 2, and a bias, whose every partial sum is an integer of the type. */
static int64_t narrow_sum_budget(const conv_problem *problem)
{
    return (INT64_C(1) << limits_of(problem->dtype).precision) - 2;
}

int64_t fill_longest_narrow_sum(const conv_problem *problem)
{
    return narrow_sum_budget(problem) / 4;
}

int64_t fill_taps(fill_kind kind, const conv_problem *problem)
{
    if (kind == FILL_THIN)
        return problem->dtype == CONVRIG_BF16 ? 1 : 8;
    return narrow_sum_budget(problem) / 2;
}

int64_t fill_tap_period(fill_kind kind, const conv_problem *problem)
{
    return divide_up(problem_reduction(problem), fill_taps(kind, problem));
}

/* A sparse fill covers every weight. A thin one would take too long, and covers every tap once
 * among the filters of a group. */
int fill_rounds(fill_kind kind, const conv_problem *problem)
{
    int64_t sharers =
        kind == FILL_THIN ? problem_size(problem, problem_roles(problem)->across_filters) : 1;
    return fill_has_rounds(kind)
               ? (int)min64(divide_up(fill_tap_period(kind, problem), sharers), MOST_FILL_ROUNDS)
               : 1;
}

/* Large enough that typical sums need rounding in the output type, and often to a tie, but small
 * enough that every input is representable, in TF32 too, and every partial sum is exact in f32. */
int64_t fill_range_largest(const conv_problem *problem)
{
    double terms = (double)problem_reduction(problem);
    double wanted = ceil(sqrt(6 / limits_of(problem->output_dtype).roundoff / sqrt(terms)));
    double representable =
        fmin(problem->dtype == CONVRIG_F16 ? LARGEST_F16_WEIGHT : LARGEST_TF32_INTEGER,
             1 / limits_of(problem->dtype).roundoff);
    return (int64_t)fmin(fmin(wanted, representable), sqrt(0x1p24 / (terms + 1)));
}

bool fill_applies(fill_kind kind, const conv_problem *problem)
{
    if (kind == FILL_SPARSE)
        return problem_reduction(problem) > fill_longest_narrow_sum(problem);
    if (kind == FILL_BYTES)
        return problem_reduction(problem) <= LONGEST_SUM_OF_BYTES;
    if (kind == FILL_NEGATIVE || kind == FILL_OUTLIER || kind == FILL_UNEVEN)
        return problem_reduction(problem) < LONGEST_SUM_OF_FOURS / 2;
    if ((kind == FILL_OVERFLOW || kind == FILL_UNDERFLOW) && problem->dtype != CONVRIG_F16)
        return false;
    return !fill_is_range(kind) || fill_range_largest(problem) >= 2;
}

/* A very long sum uses only 1 and -1, so that every partial sum stays exact in f32. Forward sums
 * are left as they are: they are seldom that long, and stored exchange folders hold their values.
 */
bool fill_needs_ones(const conv_problem *problem)
{
    return problem_reduction(problem) > LONGEST_SUM_OF_FOURS &&
           problem->direction != CONVRIG_FORWARD;
}

/* The powers of two that scale the data and the filter. The bias takes their product. */
void fill_exponents(fill_kind kind, const conv_problem *problem, int *data, int *filter)
{
    bool f16 = problem->dtype == CONVRIG_F16;
    double root = sqrt((double)problem_reduction(problem));
    double largest = (double)fill_range_largest(problem);
    int typical_sum = ilogb(fmax(1, root * largest * largest / 3));
    *data = *filter = 0;
    if (kind == FILL_RANGE) {
        *data = f16 ? -20 : 40;
        *filter = f16 ? 6 : -40;
    } else if (kind == FILL_MOSTLY_ZERO_RANGE) {
        *data = f16 ? -20 : -40;
        *filter = f16 ? 6 : 40;
    } else if (kind == FILL_OVERFLOW || kind == FILL_UNDERFLOW) {
        int total = (kind == FILL_OVERFLOW ? 15 : -16) - typical_sum;
        *data = total / 2;
        *filter = total - *data;
    } else if (kind == FILL_REAL && f16) {
        /* Products have an RMS of 10, and eight standard deviations must stay under 2^15. */
        *filter = (int)fmin(0, 14 - ilogb(80 * root));
    } else if (!fill_has_rounds(kind) && f16 && fill_needs_ones(problem)) {
        *filter = (int)fmin(0, 14 - ilogb(8 * root));
    }
}

double fill_typical_product(fill_kind kind, const conv_problem *problem)
{
    int data, filter;
    fill_exponents(kind, problem, &data, &filter);
    double mean = (1 + (fill_is_range(kind) ? (double)fill_range_largest(problem) : 2)) / 2;
    return ldexp(mean * mean, data + filter);
}

/* It has as many significant bits as the type and TF32 both hold. */
float fill_outlier(const conv_problem *problem)
{
    return (float)(1 - fmin(LARGEST_TF32_INTEGER, 1 / limits_of(problem->dtype).roundoff));
}

#include "tensor/fill_limits.h"

#include "base/numbers.h"

#include <math.h>

enum {
    LARGEST_TF32_INTEGER = 2048,
    LARGEST_F16_WEIGHT = 1023, /* still finite when the range fill scales it by 2^6 */
    LONGEST_SUM_OF_FOURS = 1 << 22,
    LONGEST_SUM_OF_BYTES = 1 << 9,
    LONGEST_SUM_IN_S32 = 65000, /* of products of 255 and -128 */
};

/* The most products of 1 and 2, and a bias, whose every partial sum is an integer of the type. */
static int64_t narrow_sum_budget(const conv_problem *problem)
{
    return (INT64_C(1) << limits_of(problem_narrow_type(problem)).precision) - 2;
}

int64_t fill_longest_narrow_sum(const conv_problem *problem)
{
    return narrow_sum_budget(problem) / 4;
}

int64_t fill_taps(fill_kind kind, const conv_problem *problem)
{
    if (kind == FILL_THIN)
        return problem_narrow_type(problem) == CONVRIG_BF16 ? 1 : 8;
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
    /* These times a power of two are the largest values of the types. */
    if (problem->dtype & FP8_TYPES)
        return (int64_t)fmin(problem->dtype == CONVRIG_E4M3 ? 14 : 7, sqrt(0x1p24 / (terms + 2)));
    double wanted = ceil(sqrt(6 / limits_of(problem->output_dtype).roundoff / sqrt(terms)));
    double representable =
        fmin(problem->dtype == CONVRIG_F16 ? LARGEST_F16_WEIGHT : LARGEST_TF32_INTEGER,
             1 / limits_of(problem->dtype).roundoff);
    return (int64_t)fmin(fmin(wanted, representable),
                         sqrt(0x1p24 / (terms + 1 + (double)problem->residual)));
}

static bool applies_to_integers(fill_kind kind, const conv_problem *problem)
{
    if (kind == FILL_NEGATIVE)
        return problem_reduction(problem) <= LONGEST_SUM_IN_S32;
    return kind != FILL_SPARSE && kind != FILL_OVERFLOW && kind != FILL_UNDERFLOW &&
           kind != FILL_MOSTLY_ZERO_RANGE && !fill_needs_plain_math(kind);
}

bool fill_applies(fill_kind kind, const conv_problem *problem)
{
    if (kind == FILL_KNEES || kind == FILL_TAILS)
        return problem_activation(problem).steep_size || problem_is_quantized(problem);
    if (problem->dtype & INTEGER_TYPES)
        return applies_to_integers(kind, problem);
    if (kind == FILL_SEVEN_BITS ||
        (problem->dtype & FP8_TYPES && (kind == FILL_BYTES || kind == FILL_UNEVEN)))
        return false;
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

bool fill_spans_type(fill_kind kind, const conv_problem *problem)
{
    return problem->dtype & INTEGER_TYPES && (kind == FILL_REAL || kind == FILL_SIGNS ||
                                              kind == FILL_NEGATIVE || fill_is_range(kind));
}

double fill_typical_sum(fill_kind kind, const conv_problem *problem)
{
    double terms = (double)problem_reduction(problem), product = kind == FILL_REAL ? 10 : 2.5;
    for (int i = 0; problem->transposed && i < SPATIAL_AXES; i++)
        terms /= (double)min64(problem->axes[i].stride, problem->axes[i].filter);
    if (fill_has_rounds(kind))
        return sqrt(2.5 * fmin(terms, (double)fill_taps(kind, problem)));
    if (fill_spans_type(kind, problem)) {
        double spread = kind == FILL_SIGNS || kind == FILL_NEGATIVE ? 128 : 74;
        double off_centre =
            fabs(limits_of(problem->dtype).lowest + 128 - problem->zero_point_input);
        product =
            spread * (kind == FILL_NEGATIVE ? spread + off_centre : hypot(spread, off_centre));
    }
    return product * (kind == FILL_NEGATIVE ? terms : sqrt(terms));
}

/* The size that the activation's argument should have, or 0 for any. A function that saturates
 * would hide an error in a larger one. So would an 8-bit output. */
static double wanted_size(fill_kind kind, const conv_problem *problem)
{
    activation function = problem_activation(problem);
    bool quantized = problem_is_quantized(problem);
    if (kind == FILL_KNEES || kind == FILL_TAILS)
        return kind == FILL_KNEES ? 4 : quantized ? 256 : 64;
    return quantized && function.form != BOUNDED && function.form != CLAMPS ? 48
                                                                            : function.steep_size;
}

/* The power of two that brings the sums, with their scales, nearest to that size. */
static int exponent_toward(double size, fill_kind kind, const conv_problem *problem)
{
    double scales = !problem->scale ? 1 : kind == FILL_REAL ? 0.8 : 1.6;
    return (int)lround(log2(size / (scales * fill_typical_sum(kind, problem))));
}

int fill_scale_exponent(fill_kind kind, const conv_problem *problem)
{
    double size = wanted_size(kind, problem);
    int exponent = exponent_toward(size ? size : 16, kind, problem);
    /* Scales of a quarter and a half leave many sums on ties. */
    return kind == FILL_TAILS ? exponent : (int)fmin(exponent, kind == FILL_KNEES ? -2 : 0);
}

/* These kinds are there for the inputs' own values, which scaling would change. */
static bool keeps_its_values(fill_kind kind)
{
    return fill_is_range(kind) || kind == FILL_SIGNS || kind == FILL_BYTES || kind == FILL_UNEVEN;
}

/* One of the inputs reaches its type's largest value, and the other its smallest. */
static void fp8_range_exponents(fill_kind kind, const conv_problem *problem, int *data, int *filter)
{
    type_limits limits = limits_of(problem->dtype);
    *(kind == FILL_RANGE ? data : filter) = ilogb(limits.largest) + 1 - limits.precision;
    *(kind == FILL_RANGE ? filter : data) = ilogb(limits.smallest);
}

static void exponents_for_the_type(fill_kind kind, const conv_problem *problem, int *data,
                                   int *filter)
{
    bool f16 = problem->dtype == CONVRIG_F16;
    double root = sqrt((double)problem_reduction(problem));
    double largest = (double)fill_range_largest(problem);
    int typical_sum = ilogb(fmax(1, root * largest * largest / 3));
    if (fill_is_range(kind) && problem->dtype & FP8_TYPES) {
        fp8_range_exponents(kind, problem, data, filter);
    } else if (kind == FILL_RANGE) {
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

void fill_exponents(fill_kind kind, const conv_problem *problem, int *data, int *filter)
{
    *data = *filter = 0;
    if (problem->dtype & INTEGER_TYPES)
        return;
    double size = keeps_its_values(kind) ? 0 : wanted_size(kind, problem);
    if (!size) {
        exponents_for_the_type(kind, problem, data, filter);
        return;
    }
    /* The data gets only what would make the filter subnormal. */
    type_limits limits = limits_of(problem->dtype);
    int total = exponent_toward(size, kind, problem), least = ilogb(limits.smallest);
    *filter = (int)fmax(total, least + limits.precision - 1);
    *data = (int)fmax(total - *filter, least);
}

double fill_typical_product(fill_kind kind, const conv_problem *problem)
{
    int data, filter;
    fill_exponents(kind, problem, &data, &filter);
    double mean = (1 + (fill_is_range(kind) ? (double)fill_range_largest(problem) : 2)) / 2;
    return ldexp(mean * mean, data + filter + (int)problem->scale);
}

/* It has as many significant bits as the type and TF32 both hold. */
float fill_outlier(const conv_problem *problem)
{
    return (float)(1 - fmin(LARGEST_TF32_INTEGER, 1 / limits_of(problem->dtype).roundoff));
}

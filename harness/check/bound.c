#include "check/bound.h"

static const double F32_ROUNDOFF = 0x1p-24;
static const double TF32_CUT = 0x1p-10;    /* of one input, if it is truncated */
static const double SERIAL_SUM_UNITS = 12; /* of roundoff times S, for a sum of any length */
/* Of roundoff times the plane's largest S: for sums in the transformed domain, for transforming
 * each operand in f32, and for holding it in a narrower type. */
static const double TRANSFORM_SUM_UNITS = 256, TRANSFORM_OPERAND_UNITS = 512,
                    NARROW_OPERAND_UNITS = 96;

enum { LONGEST_PLAIN_TRANSFORM = 2048 };

uint32_t math_that_matters(const conv_problem *problem, uint32_t math)
{
    if (problem->dtype == CONVRIG_F32)
        math &= ~CONVRIG_MATH_NARROW_SUM;
    else
        math &= ~CONVRIG_MATH_TF32;
    if (!problem->bias || problem->output_dtype == CONVRIG_F32)
        math &= ~CONVRIG_MATH_LATE_BIAS;
    return math;
}

bool bound_applies(const conv_problem *problem, fill_kind kind, uint32_t math)
{
    math = math_that_matters(problem, math);
    bool narrow = math & CONVRIG_MATH_NARROW_SUM, transform = math & CONVRIG_MATH_TRANSFORM;
    if (kind == FILL_SPARSE)
        return narrow && !transform;
    /* Where the exact pass's bound would come near 1, and so could hide a missing product. */
    if (kind == FILL_THIN)
        return transform && (math & (CONVRIG_MATH_NARROW_SUM | CONVRIG_MATH_TF32) ||
                             problem_reduction(problem) > LONGEST_PLAIN_TRANSFORM);
    /* Values in between may leave a narrow type's range where the result does not. */
    if (kind == FILL_OVERFLOW || kind == FILL_UNDERFLOW)
        return !narrow;
    /* The bounds for declared math also take products to have random signs. */
    if (kind == FILL_NEGATIVE || fill_needs_plain_math(kind))
        return !narrow && !transform;
    return !fill_is_range(kind) || !(narrow && transform);
}

/* `spread` is the fraction of S that errors of independent sign add up to. */
static error_bound rounding_bound(const conv_problem *problem, uint32_t math, double spread)
{
    type_limits output = limits_of(problem->output_dtype);
    double narrow = limits_of(problem->dtype).roundoff;
    double terms = (double)problem_reduction(problem);
    error_bound bound = {.type = problem->output_dtype,
                         .late_bias = math & CONVRIG_MATH_LATE_BIAS,
                         .activation = activation_of(problem->activation),
                         .of_y = output.roundoff,
                         .of_scale = (SERIAL_SUM_UNITS + sqrt(terms) / 4) * F32_ROUNDOFF,
                         .floor = output.smallest};
    if (math & CONVRIG_MATH_TF32) {
        bound.of_scale += 2 * TF32_CUT * fmin(1, 6 * spread);
        bound.of_bias = TF32_CUT;
    }
    if (math & CONVRIG_MATH_LATE_BIAS) {
        bound.of_sum = output.roundoff * (1 + output.roundoff);
        bound.of_scale *= 1 + output.roundoff;
    }
    if (math & CONVRIG_MATH_NARROW_SUM)
        bound.of_scale += fmin(terms + 2, SERIAL_SUM_UNITS) * narrow;
    if (math & CONVRIG_MATH_TRANSFORM) {
        double operand = math & CONVRIG_MATH_NARROW_SUM ? narrow
                         : math & CONVRIG_MATH_TF32     ? TF32_CUT
                                                        : 0;
        bound.of_peak =
            TRANSFORM_SUM_UNITS * F32_ROUNDOFF +
            (TRANSFORM_OPERAND_UNITS * F32_ROUNDOFF + NARROW_OPERAND_UNITS * operand) * spread;
    }
    return bound;
}

static bool sums_are_exact(const conv_problem *problem, fill_kind kind, uint32_t math)
{
    if (kind == FILL_REAL || math & CONVRIG_MATH_TRANSFORM)
        return false;
    if (!(math & CONVRIG_MATH_NARROW_SUM) || fill_has_rounds(kind))
        return true;
    return fill_is_small_integers(kind) &&
           problem_reduction(problem) <= fill_longest_narrow_sum(problem);
}

/* S comes from norms over all channels, which overstate a sum of a few taps. So this bound uses
 * constants instead: the inputs are at most 2, and the weights at most 1. */
static error_bound thin_bound(const conv_problem *problem, uint32_t math)
{
    double taps = (double)fill_taps(FILL_THIN, problem), largest_sum = 2 * taps + 2;
    error_bound bound = rounding_bound(problem, math, 1 / sqrt(taps));
    bound.floor += bound.of_scale * largest_sum + bound.of_peak * 2 * taps;
    bound.of_scale = bound.of_peak = 0;
    return bound;
}

error_bound bound_for_fill(const conv_problem *problem, fill_kind kind, uint32_t math)
{
    math = math_that_matters(problem, math);
    if (kind == FILL_THIN && math & CONVRIG_MATH_TRANSFORM)
        return thin_bound(problem, math);
    error_bound bound =
        rounding_bound(problem, math, 1 / sqrt((double)problem_shortest_reduction(problem)));
    bound.exact = sums_are_exact(problem, kind, math);
    /* An FFT may take two planes as one complex one, so a plane of zeros has its partner's errors.
     */
    if (fill_has_zero_planes(kind))
        bound.floor += bound.of_peak * (double)problem_reduction(problem) *
                       fill_typical_product(kind, problem);
    return bound;
}

error_bound bound_for_own_tensors(const conv_problem *problem, uint32_t math, double coherence)
{
    math = math_that_matters(problem, math);
    error_bound bound = rounding_bound(problem, math, 1);
    type_limits input = limits_of(problem->dtype);
    bool narrow = math & CONVRIG_MATH_NARROW_SUM;
    /* Each of L roundings is of a partial sum that is, on average, half the largest. */
    double terms = (double)problem_reduction(problem);
    double drift = terms / 2 * (narrow ? input.roundoff : F32_ROUNDOFF);
    bound.of_y += drift;
    bound.of_scale += drift * coherence;
    bound.floor += terms * (narrow ? input.smallest : limits_of(CONVRIG_F32).smallest);
    return bound;
}

double bound_ratio(const error_bound *self, float got, double y, double bias, double scale,
                   double peak)
{
    double sum = self->activation->nearest_sum(got, y);
    if (isnan(sum))
        return INFINITY;
    if (self->exact) {
        /* These sums are exact in f32, so going through float does not round twice. */
        float once = round_to(self->type, (float)y);
        float twice = round_to(self->type, round_to(self->type, (float)(y - bias)) + (float)bias);
        bool right = got == self->activation->apply(once) ||
                     (self->late_bias && got == self->activation->apply(twice));
        return right ? 0 : INFINITY;
    }
    double bound = bound_at(self, y, bias, scale, peak);
    if (isinf(got)) {
        double toward = got > 0 ? 1 : -1;
        double farthest = fmax(toward * y, self->late_bias ? toward * (y - bias) : 0) + bound;
        return farthest > limits_of(self->type).largest ? 0 : INFINITY;
    }
    return fabs(sum - y) / bound;
}

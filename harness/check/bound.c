#include "check/bound.h"

#include "check/epilogue_bound.h"

static const double F32_ROUNDOFF = 0x1p-24;
static const double TF32_CUT = 0x1p-10;    /* of one input, if it is truncated */
static const double SERIAL_SUM_UNITS = 12; /* of roundoff times S, for a sum of any length */
/* Of roundoff times the plane's largest S: for sums in the transformed domain, for transforming
 * each operand in f32, and for holding it in a narrower type. They admit Winograd's F(6x6, 3x3) in
 * f32, and F(4x4, 3x3) on narrower operands. */
static const double TRANSFORM_SUM_UNITS = 256, TRANSFORM_OPERAND_UNITS = 512,
                    NARROW_OPERAND_UNITS = 96;

static const double FUNCTION_UNITS = 8;    /* of roundoff, for an activation's formula */
static const double FP8_SUM_CUT = 0x1p-13; /* of a sum in 14 bits, as Hopper's is reported to be */
enum { LONGEST_PLAIN_TRANSFORM = 2048, LONGEST_COARSE_SUM = 256, LONGEST_EXACT_FP8_SUM = 1 << 16 };

/* Whether more follows the sum than a bias and a function that commutes with rounding. */
static bool has_stages(const conv_problem *problem)
{
    return problem->scale || problem->residual || problem_activation(problem).form >= MULTIPLIES;
}

uint32_t math_that_matters(const conv_problem *problem, uint32_t math)
{
    uint32_t possible = CONVRIG_MATH_UNORDERED;
    if (problem_activation(problem).form >= BOUNDED)
        possible |= CONVRIG_MATH_APPROX;
    if (problem->dtype & INTEGER_TYPES)
        return math & possible;
    possible |= CONVRIG_MATH_TRANSFORM | (problem->dtype & FP8_TYPES ? CONVRIG_MATH_FP8_SUM : 0) |
                (problem->dtype == CONVRIG_F32 ? CONVRIG_MATH_TF32 : CONVRIG_MATH_NARROW_SUM);
    if (problem->dtype == CONVRIG_BF16)
        possible |= CONVRIG_MATH_FLUSH;
    if ((problem->bias || has_stages(problem)) && problem->output_dtype != CONVRIG_F32)
        possible |= CONVRIG_MATH_LATE_BIAS;
    return math & possible;
}

/* Whether one product of a long sum may move an output by less than a step of its type. */
static bool is_coarse(const conv_problem *problem, uint32_t math)
{
    return problem_is_quantized(problem) || math & CONVRIG_MATH_APPROX ||
           (math & CONVRIG_MATH_LATE_BIAS && has_stages(problem)) ||
           (problem_activation(problem).steep_size && problem->output_dtype != CONVRIG_F32);
}

bool bound_applies(const conv_problem *problem, fill_kind kind, uint32_t math)
{
    math = math_that_matters(problem, math);
    bool narrow = math & CONVRIG_MATH_NARROW_SUM, transform = math & CONVRIG_MATH_TRANSFORM;
    if (kind == FILL_SPARSE)
        return narrow && !transform;
    /* Where the exact fill's bound would come near 1, and so could hide a missing product. */
    if (kind == FILL_THIN && is_coarse(problem, math) &&
        problem_reduction(problem) > LONGEST_COARSE_SUM)
        return true;
    if (kind == FILL_THIN)
        return transform && (math & (CONVRIG_MATH_NARROW_SUM | CONVRIG_MATH_TF32) ||
                             problem_reduction(problem) > LONGEST_PLAIN_TRANSFORM);
    /* Values in between may leave a narrow type's range where the result does not. */
    bool staged = math & CONVRIG_MATH_LATE_BIAS && has_stages(problem);
    if (kind == FILL_OVERFLOW || kind == FILL_UNDERFLOW)
        return !narrow && !staged;
    if (staged && problem->output_dtype == CONVRIG_F16 &&
        (kind == FILL_BYTES || kind == FILL_NEGATIVE))
        return false;
    /* The bounds for declared math also take products to have random signs. */
    if (kind == FILL_NEGATIVE || fill_needs_plain_math(kind))
        return !narrow && !transform && !(math & CONVRIG_MATH_FP8_SUM);
    return !fill_is_range(kind) || !(narrow && transform);
}

/* `spread` is the fraction of S that errors of independent sign add up to. The constant term is for
 * f32 sums in any order, and the root for tensor cores, which truncate. tests/check/test_bound.c
 * simulates both. */
static error_bound rounding_bound(const conv_problem *problem, uint32_t math, double spread)
{
    type_limits output = limits_of(problem->output_dtype);
    double narrow = limits_of(problem_narrow_type(problem)).roundoff;
    double terms = (double)problem_reduction(problem);
    error_bound bound = {.type = problem->output_dtype,
                         .limits = output,
                         .activation = problem_activation(problem),
                         .late_bias = math & CONVRIG_MATH_LATE_BIAS,
                         .of_magnitude =
                             (SERIAL_SUM_UNITS + 2 * (double)problem->scale + sqrt(terms) / 4) *
                             F32_ROUNDOFF,
                         .of_integers = problem->dtype & INTEGER_TYPES,
                         .zero_point = problem->zero_point_output,
                         .of_function = math & CONVRIG_MATH_APPROX ? APPROXIMATION_ERROR
                                                                   : FUNCTION_UNITS * F32_ROUNDOFF};
    bound.has_epilogue = bound.of_integers || bound.activation.form != CLAMPS_BELOW ||
                         (bound.late_bias && has_stages(problem));
    /* An epilogue's bound adds the roundings itself. */
    if (!bound.has_epilogue) {
        bound.of_y = output.roundoff;
        bound.of_sum = bound.late_bias ? output.roundoff * (1 + output.roundoff) : 0;
        bound.floor = output.smallest;
    }
    /* The function may be computed in the output's type, as by tanh.approx.f16. */
    if (math & CONVRIG_MATH_APPROX && bound.late_bias)
        bound.of_function += 2 * output.roundoff;
    if (math & CONVRIG_MATH_FP8_SUM)
        bound.of_magnitude += (SERIAL_SUM_UNITS + sqrt(terms)) * FP8_SUM_CUT;
    if (math & CONVRIG_MATH_TF32) {
        bound.of_magnitude += 2 * TF32_CUT * fmin(1, 6 * spread);
        bound.of_bias = TF32_CUT;
    }
    if (math & CONVRIG_MATH_LATE_BIAS)
        bound.of_magnitude *= 1 + output.roundoff;
    if (math & CONVRIG_MATH_NARROW_SUM)
        bound.of_magnitude += fmin(terms + 2, SERIAL_SUM_UNITS) * narrow;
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
    if (math & CONVRIG_MATH_FP8_SUM &&
        !(fill_is_small_integers(kind) && problem_reduction(problem) <= LONGEST_EXACT_FP8_SUM))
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
    int data, filter;
    fill_exponents(FILL_THIN, problem, &data, &filter);
    bound.floor += ldexp(bound.of_magnitude * (largest_sum + 2 * (double)problem->residual) +
                             bound.of_peak * 2 * taps,
                         data + filter + (int)problem->scale);
    bound.of_magnitude = bound.of_peak = 0;
    return bound;
}

error_bound bound_for_fill(const conv_problem *problem, fill_kind kind, uint32_t math)
{
    math = math_that_matters(problem, math);
    if (kind == FILL_THIN && math & CONVRIG_MATH_TRANSFORM)
        return thin_bound(problem, math);
    error_bound bound =
        rounding_bound(problem, math, 1 / sqrt((double)problem_shortest_reduction(problem)));
    bound.exact_sums = sums_are_exact(problem, kind, math);
    bound.exact = bound.exact_sums && !bound.of_integers && bound.activation.form <= CLAMPS &&
                  !(bound.late_bias && has_stages(problem));
    /* An FFT may take two planes as one complex one, so a plane of zeros has its partner's errors.
     */
    if (fill_has_zero_planes(kind))
        bound.floor += bound.of_peak * (double)problem_reduction(problem) *
                       fill_typical_product(kind, problem);
    return bound;
}

error_bound bound_for_own_tensors(const conv_problem *problem, uint32_t math, double coherence,
                                  double flushed)
{
    math = math_that_matters(problem, math);
    error_bound bound = rounding_bound(problem, math, 1);
    type_limits input = limits_of(problem_narrow_type(problem));
    bool narrow = math & CONVRIG_MATH_NARROW_SUM;
    /* Each of L roundings is of a partial sum that is, on average, half the largest. */
    double terms = (double)problem_reduction(problem);
    double drift = terms / 2 *
                   (narrow                        ? input.roundoff
                    : math & CONVRIG_MATH_FP8_SUM ? FP8_SUM_CUT
                                                  : F32_ROUNDOFF);
    bound.of_y += drift;
    bound.of_magnitude += drift * coherence;
    bound.floor += terms * (narrow ? input.smallest : limits_of(CONVRIG_F32).smallest);
    bound.floor += math & CONVRIG_MATH_FLUSH ? flushed : 0;
    return bound;
}

static double exact_ratio(const error_bound *self, double got, double y, double bias)
{
    /* These sums are exact in f32, so going through float does not round twice. */
    float once = round_to(self->type, (float)y);
    float twice = round_to(self->type, round_to(self->type, (float)(y - bias)) + (float)bias);
    bool right = got == activate(&self->activation, once) ||
                 (self->late_bias && got == activate(&self->activation, twice));
    return right ? 0 : INFINITY;
}

double bound_ratio(const error_bound *self, double got, const expected_element *expected)
{
    double y = expected->y, bias = expected->bias;
    if (self->exact)
        return exact_ratio(self, got, y, bias);
    if (self->has_epilogue)
        return epilogue_ratio(self, got, epilogue_result(self, expected));
    double least = activate(&self->activation, -INFINITY);
    if (!(got >= least))
        return INFINITY;
    double bound = bound_at(self, y, bias, expected->magnitude, expected->peak);
    if (isinf(got)) {
        double toward = got > 0 ? 1 : -1;
        double farthest = fmax(toward * y, self->late_bias ? toward * (y - bias) : 0) + bound;
        return farthest > self->limits.largest ? 0 : INFINITY;
    }
    /* Any sum below the least output gives it. */
    return got == least && y < least ? 0 : fabs(got - y) / bound;
}

double bound_centre(const error_bound *self, const expected_element *expected)
{
    double output = activate(&self->activation,
                             self->exact ? round_to(self->type, (float)expected->y) : expected->y);
    return self->type & INTEGER_TYPES ? epilogue_quantize(self, output) : output;
}

double bound_width(const error_bound *self, const expected_element *expected)
{
    if (self->exact)
        return 0;
    return self->has_epilogue
               ? epilogue_width(self, epilogue_result(self, expected))
               : bound_at(self, expected->y, expected->bias, expected->magnitude, expected->peak);
}

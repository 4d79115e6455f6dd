#include "check/signs.h"

#include "check/epilogue_bound.h"
#include "tensor/poison.h"

/* bf16 inputs and sums, the coarsest arithmetic in use, stay under this fraction of S. */
static const double SMALL_FRACTION = 0x1p-6;
/* From here on, e^z is infinite in f16. */
static const double TAIL = 11;

typedef struct {
    int64_t *signs;
    const conv_problem *problem;
    const error_bound *bound;
    double got;
    expected_element expected;
} wrong_value;

static bool fits_sum(const wrong_value *self, double y, double bias)
{
    expected_element other = self->expected;
    other.y = y;
    other.bias = bias;
    return bound_ratio(self->bound, self->got, &other) <= 1;
}

/* For an output that no argument of the activation gives. */
static bool fits_output(const wrong_value *self, double output)
{
    error_bound linear = *self->bound;
    linear.activation = activation_of(0, 0);
    bounded_value result = {output, epilogue_result(&linear, &self->expected).error};
    if (self->bound->activation.form >= MULTIPLIES)
        result.error += 2 * self->bound->of_function * (1 + fabs(self->expected.y) + fabs(output));
    return epilogue_ratio(self->bound, self->got, result) <= 1;
}

bool is_unwritten(double got, float bits, uint64_t type)
{
    bool untouched;
    if (type & INTEGER_TYPES)
        return is_value_of_pattern(got, poison_pattern(POISON_OUTPUT, type), type) ||
               is_value_of_pattern(got, OTHER_INTEGER_POISON, type);
    return poison_in(bits, &untouched) == POISON_OUTPUT && untouched;
}

static void count_poison(const wrong_value *self, float bits)
{
    bool untouched;
    poison_kind poison = poison_in(bits, &untouched);
    self->signs[SIGN_UNWRITTEN] +=
        is_unwritten(self->got, bits, self->bound->type) ||
        (self->problem->activation && self->expected.y < self->got / 2 &&
         is_value_of_pattern(self->got, POSITIVE_POISON, self->bound->type));
    self->signs[SIGN_OLD_OUTPUT] += poison == POISON_OUTPUT && !untouched;
    self->signs[SIGN_SLACK] += poison == POISON_SLACK;
    self->signs[SIGN_WORKSPACE] += poison == POISON_WORKSPACE;
    self->signs[SIGN_NAN] += isnan(self->got) != 0;
    self->signs[SIGN_INFINITE] += isinf(self->got) != 0;
}

static void count_relu(wrong_value self)
{
    error_bound linear = *self.bound;
    linear.activation = activation_of(0, 0);
    self.bound = &linear;
    expected_element e = self.expected;
    self.signs[SIGN_NO_RELU] += self.got < linear.zero_point && fits_sum(&self, e.y, e.bias);
    self.signs[SIGN_EARLY_RELU] +=
        e.bias && fits_sum(&self, fmax(e.y, e.bias + e.residual), e.bias);
}

static void count_activation(const wrong_value *self)
{
    const activation *function = &self->bound->activation;
    expected_element e = self->expected;
    double addends = e.bias + e.residual;
    self->signs[SIGN_NO_ACTIVATION] += fits_output(self, e.y);
    self->signs[SIGN_EARLY_ACTIVATION] +=
        e.bias && fits_output(self, activate(function, e.y - addends) + addends);
    self->signs[SIGN_DOUBLE_ACTIVATION] +=
        fits_output(self, activate(function, activate(function, e.y)));
    if (function->form < BOUNDED)
        return;
    self->signs[SIGN_NAN_IN_TAIL] += !isfinite(self->got) && fabs(e.y) > TAIL;
    error_bound approximate = *self->bound;
    approximate.of_function = APPROXIMATION_ERROR;
    self->signs[SIGN_INEXACT_ACTIVATION] += bound_ratio(&approximate, self->got, &e) <= 1;
}

static void count_addends(const wrong_value *self)
{
    int64_t *signs = self->signs;
    expected_element e = self->expected;
    signs[SIGN_NO_BIAS] += e.bias && fits_sum(self, e.y - e.bias, 0);
    signs[SIGN_DOUBLE_BIAS] += e.bias && fits_sum(self, e.y + e.bias, e.bias);
    signs[SIGN_BIAS_ONLY] += e.bias && self->got == e.bias;
    if (e.residual) {
        signs[SIGN_LATE_RESIDUAL] +=
            fits_output(self, activate(&self->bound->activation, e.y - e.residual) + e.residual);
        signs[SIGN_NO_RESIDUAL] += fits_sum(self, e.y - e.residual, e.bias);
        signs[SIGN_DOUBLE_RESIDUAL] += fits_sum(self, e.y + e.residual, e.bias);
        signs[SIGN_SCALED_RESIDUAL] += fits_sum(self, e.y + (e.scale - 1) * e.residual, e.bias);
    }
    if (!self->problem->scale || e.scale == 0)
        return;
    double product = e.y - e.bias - e.residual;
    bool of_integers = self->bound->of_integers;
    double other_bias = of_integers ? e.bias / e.scale : e.bias * e.scale;
    signs[SIGN_NO_SCALE] += fits_sum(
        self, product / e.scale + (of_integers ? other_bias : e.bias) + e.residual, e.bias);
    signs[of_integers ? SIGN_UNSCALED_BIAS : SIGN_SCALED_BIAS] +=
        fits_sum(self, e.y - e.bias + other_bias, other_bias);
}

/* `y` is what should have been rounded. */
static void count_float_rounding(const wrong_value *self, double y, double difference)
{
    int64_t *signs = self->signs;
    const error_bound *bound = self->bound;
    double got = self->got, bias = self->expected.bias;
    double smallest_normal = ldexp(bound->limits.smallest, bound->limits.precision - 1);
    double spacing = ldexp(bound->limits.roundoff, 1 + ilogb(fmax(fabs(y), smallest_normal)));
    /* A result that the type holds exactly needs no rounding, so it cannot be rounded wrongly. */
    bool rounded = round_to(bound->type, (float)y) != y,
         neighbour = rounded && difference < spacing;
    signs[SIGN_SATURATED] += fabs(got) == bound->limits.largest && fabs(y) > bound->limits.largest;
    signs[SIGN_FLUSHED] += got == 0 && y != 0 && fabs(y) < smallest_normal;
    signs[SIGN_TIE] += rounded && difference == spacing / 2;
    signs[SIGN_TOWARD_ZERO] += neighbour && fabs(got) < fabs(y);
    signs[SIGN_NEIGHBOUR] += neighbour;
    for (const uint64_t *type = (uint64_t[]){CONVRIG_F16, CONVRIG_BF16, 0}; *type && !bound->exact;
         type++) {
        double narrow_bias = round_to(*type, (float)bias);
        if (fits_sum(self, self->expected.y - bias + narrow_bias, narrow_bias)) {
            signs[SIGN_BIAS_ROUNDING]++;
            break;
        }
    }
}

static void count_integer_rounding(const wrong_value *self, double y)
{
    int64_t *signs = self->signs;
    const error_bound *bound = self->bound;
    double steps = self->got - bound->zero_point, difference = fabs(steps - y);
    bool saturates = bound_centre(bound, &self->expected) != rint(y) + bound->zero_point;
    double turns = fabs(remainder(steps - y, bound->limits.largest - bound->limits.lowest + 1));
    signs[SIGN_WRAPPED] += saturates && turns <= 0.5;
    signs[SIGN_HALF_AWAY] += difference == 0.5 && fabs(steps) > fabs(y);
    signs[SIGN_TIE] += difference == 0.5;
    signs[SIGN_TOWARD_ZERO] += difference < 1 && fabs(steps) < fabs(y);
    signs[SIGN_NEIGHBOUR] += difference < 1;
    signs[SIGN_NO_ZERO_POINT] +=
        bound->zero_point && self->got == epilogue_quantize(bound, rint(y) - bound->zero_point);
}

void signs_count(int64_t signs[SIGN_COUNT], const conv_problem *problem, const error_bound *bound,
                 double got, float bits, const expected_element *expected)
{
    const wrong_value self = {signs, problem, bound, got, *expected};
    double output = activate(&bound->activation, expected->y), difference = fabs(got - output);
    int64_t inexact_before = signs[SIGN_INEXACT_ACTIVATION];
    count_poison(&self, bits);
    count_addends(&self);
    if (problem->activation == CONVRIG_RELU)
        count_relu(self);
    else if (problem->activation)
        count_activation(&self);
    if (bound->type & INTEGER_TYPES)
        count_integer_rounding(&self, output);
    else
        count_float_rounding(&self, bound->has_epilogue ? output : expected->y, difference);
    signs[SIGN_CLAMPED] += got == 0 && expected->y < 0 && bound->activation.form == CLAMPS_BELOW &&
                           !bound->of_integers;
    signs[SIGN_ZERO] += got == 0;
    signs[SIGN_NEGATED] += bound_ratio(bound, -got, expected) <= 1;
    signs[SIGN_SMALL] += difference <= SMALL_FRACTION * expected->magnitude ||
                         signs[SIGN_INEXACT_ACTIVATION] > inexact_before;
}

/* The types, the direction and the epilogue of one case, which must go together. */
#include "config/spec.h"

typedef struct {
    const case_spec *spec;
    bool overridden;
    conv_problem *problem;
    case_key *culprit;
    error *err;
} variant;

#define refuse(self, key, ...)                                                                     \
    (*(self)->culprit = (key), error_set((self)->err, __VA_ARGS__), refusal(self, key))

static bool is_from_command_line(const variant *self, case_key key)
{
    return self->spec->own_levels && self->spec->source[key].level > self->spec->own_levels;
}

/* A suite has cases that the command line's keys do not suit, and those are left out. */
static variant_status refusal(const variant *self, case_key key)
{
    return is_from_command_line(self, key) ? VARIANT_ABSENT : VARIANT_WRONG;
}

static bool gives_way(const variant *self, case_key key)
{
    return self->overridden && !is_from_command_line(self, key);
}

/* A key in the defaults, or beside a sweep, may be meant for only some of the cases. */
static bool is_stated_with(const variant *self, case_key key, case_key other)
{
    const key_source *source = self->spec->source;
    return source[key].value && source[key].level >= source[other].level && !gives_way(self, key);
}

static variant_status set_output_type(const variant *self)
{
    conv_problem *problem = self->problem;
    uint64_t stated = self->spec->values.output_dtype, possible = limits_of(problem->dtype).outputs;
    if (stated & possible)
        problem->output_dtype = stated;
    if (!stated || stated & possible || gives_way(self, KEY_OUTPUT_DTYPE))
        return VARIANT_MADE;
    const char *dtype = name_of(dtype_names, problem->dtype);
    short_text choices =
        problem->dtype & CONVRIG_8_BIT
            ? text_short("%s for %s", names_of_bits(type_names, possible, " or ").text, dtype)
            : text_short("f32 or the dtype (%s)", dtype);
    return refuse(self, KEY_OUTPUT_DTYPE, "output_dtype must be %s, but is %s", choices.text,
                  name_of(type_names, stated));
}

static variant_status set_integer_epilogue(const variant *self)
{
    conv_problem *problem = self->problem;
    case_key key = problem->scale ? KEY_SCALE : problem->residual ? KEY_RESIDUAL : KEY_ACTIVATION;
    if (problem->output_dtype == CONVRIG_S32) {
        if (key == KEY_ACTIVATION && !(problem->activation & ~CONVRIG_RELU))
            return VARIANT_MADE;
        if (!self->overridden || is_from_command_line(self, KEY_OUTPUT_DTYPE))
            return refuse(self, self->overridden ? KEY_OUTPUT_DTYPE : key,
                          "an s32 output is the exact sum and the bias, with at most a ReLU; for "
                          "this %s, set output_dtype to s8, u8 or f32",
                          self->spec->source[key].spelled->name);
        problem->output_dtype = CONVRIG_F32;
    }
    if (!problem->scale && is_stated_with(self, KEY_SCALE, KEY_OUTPUT_DTYPE))
        return refuse(self, KEY_SCALE, "an output of %s from integers always has a scale",
                      name_of(type_names, problem->output_dtype));
    problem->scale = 1;
    return VARIANT_MADE;
}

static variant_status set_zero_point(const variant *self, bool of_output)
{
    conv_problem *problem = self->problem;
    uint64_t type = of_output ? problem->output_dtype : problem->dtype;
    double value = (double)self->spec->values.zero_point[of_output];
    const char *side = of_output ? "output" : "input", *name = name_of(type_names, type);
    if (!(type & (CONVRIG_S8 | CONVRIG_U8))) {
        bool for_others =
            self->spec->values.dtypes & INTEGER_TYPES && !(problem->dtype & INTEGER_TYPES);
        if (!value || for_others ||
            !is_stated_with(self, KEY_ZERO_POINT, of_output ? KEY_OUTPUT_DTYPE : KEY_DTYPE))
            return VARIANT_MADE;
        return refuse(self, KEY_ZERO_POINT, "only s8 and u8 have a zero point, but the %s is %s",
                      side, name);
    }
    type_limits limits = limits_of(type);
    /* s8 and u8 differ by 128. */
    if (gives_way(self, KEY_ZERO_POINT))
        value += value > limits.largest ? -128 : value < limits.lowest ? 128 : 0;
    if (value < limits.lowest || value > limits.largest)
        return refuse(self, KEY_ZERO_POINT, "the %s's zero point is %g, but %s runs from %g to %g",
                      side, value, name, limits.lowest, limits.largest);
    *(of_output ? &problem->zero_point_output : &problem->zero_point_input) = value;
    return VARIANT_MADE;
}

variant_status spec_set_variant(const case_spec *spec, uint64_t dtype, uint64_t direction,
                                bool overridden, conv_problem *problem, case_key *culprit,
                                error *err)
{
    const variant self = {spec, overridden, problem, culprit, err};
    const case_values *given = &spec->values;
    if (dtype & CONVRIG_8_BIT && direction != CONVRIG_FORWARD) {
        *culprit = KEY_DIRECTION;
        error_set(err, "%s is forward only", name_of(dtype_names, dtype));
        return VARIANT_ABSENT;
    }
    if (given->activation != CONVRIG_LEAKY_RELU && given->alpha != 0 &&
        is_stated_with(&self, KEY_ALPHA, KEY_ACTIVATION))
        return refuse(&self, KEY_ALPHA, "%s is for leaky_relu, but the activation is %s",
                      spec->source[KEY_ALPHA].spelled->name,
                      name_of(activation_names, given->activation));
    uint64_t epilogue = given->activation | (given->bias ? CONVRIG_BIAS : 0) |
                        (given->scale ? CONVRIG_SCALE : 0) |
                        (given->residual ? CONVRIG_RESIDUAL : 0);
    problem_set_needs(problem, dtype | direction | (direction == CONVRIG_FORWARD ? epilogue : 0));
    problem->alpha = problem->activation == CONVRIG_LEAKY_RELU ? given->alpha : 0;
    variant_status status = set_output_type(&self);
    if (!status && dtype & INTEGER_TYPES)
        status = set_integer_epilogue(&self);
    status = status ? status : set_zero_point(&self, false);
    return status ? status : set_zero_point(&self, true);
}

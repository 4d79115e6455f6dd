/* One item of benchdnn's post-ops, scales or zero points, as a part of convrig's epilogue. */
#include "import/benchdnn.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FIELDS = 4 };

/* One of an item's entries, such as "sum:0.5:2". The fields that it lacks are empty. */
typedef struct {
    const char *fields[MOST_FIELDS];
} entry;

static entry next_entry(char **rest)
{
    char *text = strsep(rest, "+");
    entry found;
    for (int i = 0; i < MOST_FIELDS; i++)
        found.fields[i] = text ? strsep(&text, ":") : "";
    return found;
}

/* NaN if it is no number. Older versions mark with a star a value that is given at run time. */
static double number_or(const char *text, double unset)
{
    char *end;
    double value = strtod(text, &end);
    return !*text ? unset : end > text && !end[*end == '*'] ? value : NAN;
}

static bool is_for_whole_tensor(const char *policy)
{
    return benchdnn_is_among(" common host_scalar ", policy);
}

/* 0 if convrig lacks it. */
static uint64_t activation_in(const char *name, double alpha, double beta)
{
    static const named_value plain[] = {
        {"logistic", CONVRIG_SIGMOID}, {"logistic_dst", CONVRIG_SIGMOID},
        {"tanh", CONVRIG_TANH},        {"tanh_dst", CONVRIG_TANH},
        {"gelu_erf", CONVRIG_GELU},    {"gelu_tanh", CONVRIG_GELU_TANH},
        {"mish", CONVRIG_MISH},        {NULL, 0}};
    if (benchdnn_is_among(" relu relu_dst ", name) && fabs(alpha) <= LARGEST_LOGGED_SLOPE)
        return alpha == 0 ? CONVRIG_RELU : CONVRIG_LEAKY_RELU;
    if (benchdnn_is_among(" clip clip_v2 clip_v2_dst ", name) && alpha == 0 && beta == 6)
        return CONVRIG_RELU6;
    if (benchdnn_is_among(" bounded_relu brelu ", name) && alpha == 6)
        return CONVRIG_RELU6;
    if (benchdnn_is_among(" swish ", name) && alpha == 1)
        return CONVRIG_SILU;
    /* People write a sixth with as few as four digits. */
    if (benchdnn_is_among(" hardswish ", name) && fabs(alpha - 1.0 / 6) < 1e-4 && beta == 0.5)
        return CONVRIG_HARDSWISH;
    return name_value(plain, name);
}

/* Its fields are the algorithm, alpha, beta and a scale. */
static uint64_t read_eltwise(const entry *op, benchdnn_epilogue *into)
{
    const char *name = op->fields[0];
    name += strncasecmp(name, "eltwise_", strlen("eltwise_")) == 0 ? strlen("eltwise_") : 0;
    double alpha = number_or(op->fields[1], 0);
    uint64_t bit = activation_in(name, alpha, number_or(op->fields[2], 0));
    into->alpha = bit == CONVRIG_LEAKY_RELU ? (float)alpha + 0.0f : 0;
    return number_or(op->fields[3], 1) == 1 ? bit : 0;
}

/* Its fields are the algorithm, the operand's type, and a policy or a mask of axes. */
static uint64_t read_binary(const entry *op, bool adds, benchdnn_epilogue *into)
{
    const char *policy = op->fields[2];
    if (!*policy || is_for_whole_tensor(policy) ||
        benchdnn_is_among(" per_oc per_dim_1 0 2 ", policy))
        return adds ? CONVRIG_BIAS : CONVRIG_SCALE;
    if (!adds || !benchdnn_is_among(" per_tensor 15 31 ", policy))
        return 0;
    into->only_2d = strcmp(policy, "15") == 0;
    into->residual_type = benchdnn_type(op->fields[1]);
    into->residual_differs = !into->residual_type;
    return CONVRIG_RESIDUAL;
}

/* Its fields after the name are a scale, a zero point and a type. */
static uint64_t read_sum(const entry *op, benchdnn_epilogue *into)
{
    double scale = number_or(op->fields[1], 1);
    into->residual_zero_point = number_or(op->fields[2], 0);
    into->residual_type = benchdnn_type(op->fields[3]);
    into->residual_differs = scale != 1 || (*op->fields[3] && !into->residual_type);
    return isnan(scale) || isnan(into->residual_zero_point) ? 0 : CONVRIG_RESIDUAL;
}

const char *benchdnn_read_post_ops(char *item, benchdnn_epilogue *into)
{
    while (item) {
        entry op = next_entry(&item);
        const char *name = op.fields[0];
        uint64_t bit = benchdnn_is_among(" sum ", name)              ? read_sum(&op, into)
                       : benchdnn_is_among(" add binary_add ", name) ? read_binary(&op, true, into)
                       : benchdnn_is_among(" mul binary_mul ", name) ? read_binary(&op, false, into)
                                                                     : read_eltwise(&op, into);
        if (!bit)
            return "a post-op that convrig lacks";
        if (!epilogue_append(&into->needs, bit))
            return REASON_EPILOGUE_ORDER;
    }
    return NULL;
}

const char *benchdnn_read_scales(char *item, benchdnn_epilogue *into)
{
    while (item) {
        entry scale = next_entry(&item);
        const char *tensor = scale.fields[0], *policy = scale.fields[1];
        bool per_channel =
            benchdnn_is_among(" wei dst ", tensor) && benchdnn_is_among(" per_oc ", policy);
        if (!benchdnn_is_among(" src wei dst ", tensor) ||
            !(per_channel || is_for_whole_tensor(policy)))
            return "scales that are neither common nor per_oc";
        into->needs = CONVRIG_SCALE;
        into->scaled_last |= benchdnn_is_among(" dst ", tensor);
    }
    return NULL;
}

const char *benchdnn_read_output_scale(char *item, benchdnn_epilogue *into)
{
    const char *policy = next_entry(&item).fields[0];
    into->needs = benchdnn_is_among(" none ", policy) ? 0 : CONVRIG_SCALE;
    return benchdnn_is_among(" none common per_oc ", policy)
               ? NULL
               : "scales that are neither common nor per_oc";
}

const char *benchdnn_read_zero_points(char *item, benchdnn_epilogue *into)
{
    while (item) {
        entry point = next_entry(&item);
        double value = number_or(point.fields[2], NAN) + 0.0;
        bool of_output = benchdnn_is_among(" dst ", point.fields[0]);
        if (!is_for_whole_tensor(point.fields[1]) || isnan(value))
            return "zero points that are not one number for a tensor";
        if (of_output || benchdnn_is_among(" src ", point.fields[0]))
            *(of_output ? &into->zero_point_output : &into->zero_point_input) = value;
        else if (value != 0)
            return "a zero point for the weights";
    }
    return NULL;
}

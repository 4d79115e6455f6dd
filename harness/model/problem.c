#include "model/problem.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <convrig/layout.h>

#include <inttypes.h>

static bool dilated_size(int64_t filter, int64_t dilation, int64_t *size)
{
    return !__builtin_mul_overflow(filter - 1, dilation, size) &&
           !__builtin_add_overflow(*size, 1, size);
}

bool problem_same_padding(int64_t size, int64_t filter, int64_t stride, int64_t dilation,
                          int64_t *total)
{
    int64_t reach;
    if (!dilated_size(filter, dilation, &reach))
        return false;
    int64_t last_start = (size - 1) / stride * stride;
    *total = max64(reach - (size - last_start), 0);
    return true;
}

int64_t axis_reach(const conv_axis *axis)
{
    return (axis->filter - 1) * axis->dilation + 1;
}

bool problem_is_3d(const conv_problem *problem)
{
    conv_axis depth = problem->depth;
    depth.output = 1; /* which may not be inferred yet */
    return memcmp(&depth, &UNIT_AXIS, sizeof depth) != 0;
}

int problem_first_axis(const conv_problem *problem)
{
    return !problem_is_3d(problem);
}

static bool infer_transposed_axis(const char *name, conv_axis *axis, problem_part *culprit,
                                  error *err)
{
    if (axis->output_padding >= max64(axis->stride, axis->dilation)) {
        *culprit = PART_OUTPUT_PADDING;
        return error_fail(err,
                          "output_padding must be less than the stride or the dilation, but along "
                          "the %s it is %" PRId64 ", with stride %" PRId64 " and dilation %" PRId64,
                          name, axis->output_padding, axis->stride, axis->dilation);
    }
    int64_t full, reach, pads;
    if (!dilated_size(axis->filter, axis->dilation, &reach) ||
        __builtin_mul_overflow(axis->input - 1, axis->stride, &full) ||
        __builtin_add_overflow(full, reach, &full) ||
        __builtin_add_overflow(full, axis->output_padding, &full) ||
        __builtin_add_overflow(axis->pad_before, axis->pad_after, &pads))
        return error_fail(err, "the output's %s overflows 64 bits", name);
    axis->output = full - pads;
    if (axis->output > 0)
        return true;
    *culprit = PART_PAD;
    return error_fail(err,
                      "the padding leaves no output: a transposed convolution's padding crops, and "
                      "here takes %" PRId64 " from a %s of %" PRId64,
                      pads, name, full);
}

static bool infer_axis(const char *name, conv_axis *axis, error *err)
{
    int64_t padded, reach;
    if (__builtin_add_overflow(axis->pad_before, axis->pad_after, &padded))
        return error_fail(err, "the padding overflows 64 bits");
    if (__builtin_add_overflow(axis->input, padded, &padded) ||
        !dilated_size(axis->filter, axis->dilation, &reach))
        return error_fail(err, "the padded input's or the dilated filter's %s overflows 64 bits",
                          name);
    short_text dilated =
        text_short(" (%" PRId64 " at dilation %" PRId64 ")", axis->filter, axis->dilation);
    if (reach > padded)
        return error_fail(
            err,
            "the filter is larger than the padded input: its %s is %" PRId64 "%s, but the "
            "input's is %" PRId64 " (%" PRId64 " with padding)",
            name, reach, reach == axis->filter ? "" : dilated.text, axis->input, padded);
    axis->output = (padded - reach) / axis->stride + 1;
    return true;
}

/* With the first two axes padded to whole blocks, in fp64: more than any use of it needs. */
static bool check_size(const conv_problem *problem, tensor_id id, const char *what, error *err)
{
    int64_t dims[TENSOR_AXES], bytes;
    problem_dims(problem, id, dims);
    int64_t factors[] = {divide_up(dims[AXIS_OUTER], CONVRIG_C0),
                         divide_up(dims[AXIS_CHANNEL], CONVRIG_C0),
                         dims[AXIS_DEPTH],
                         dims[AXIS_ROW],
                         dims[AXIS_COLUMN],
                         sizeof(double[CONVRIG_C0][CONVRIG_C0])};
    if (!checked_product(factors, COUNT_OF(factors), &bytes))
        return error_fail(err, "the %s [%s] is too large: its size in bytes overflows 64 bits",
                          what, problem_join_axes(problem, dims, ", ").text);
    return true;
}

bool problem_complete(conv_problem *problem, problem_part *culprit, error *err)
{
    *culprit = PART_GROUPS;
    if (problem->c % problem->groups || problem->k % problem->groups) {
        bool input = problem->c % problem->groups;
        return error_fail(err, "%" PRId64 " groups do not divide the %" PRId64 " %s channels",
                          problem->groups, input ? problem->c : problem->k,
                          input ? "input" : "output");
    }
    *culprit = PART_INPUT;
    if (!check_size(problem, TENSOR_X, "input", err))
        return false;

    *culprit = PART_FILTER;
    static const char *const axis_names[SPATIAL_AXES] = {"depth", "height", "width"};
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis *axis = &problem->axes[i];
        if (axis->output_padding && !problem->transposed) {
            *culprit = PART_OUTPUT_PADDING;
            return error_fail(err, "only a transposed convolution has an output_padding; add "
                                   "`transposed: true`");
        }
        if (!(problem->transposed ? infer_transposed_axis(axis_names[i], axis, culprit, err)
                                  : infer_axis(axis_names[i], axis, err)))
            return false;
    }
    return check_size(problem, TENSOR_W, "filter", err) &&
           check_size(problem, TENSOR_Y, "output", err) &&
           (problem_flops(problem) >= 0 ||
            error_fail(err, "the case is too large: its count of operations overflows 64 bits"));
}

uint64_t problem_needs(const conv_problem *problem)
{
    return problem->direction | problem->dtype | problem->activation |
           (problem->bias ? CONVRIG_BIAS : 0) | (problem->groups > 1 ? CONVRIG_GROUPS : 0) |
           output_bit_for(problem->dtype, problem->output_dtype) |
           (problem->scale ? CONVRIG_SCALE : 0) | (problem->residual ? CONVRIG_RESIDUAL : 0) |
           (problem->zero_point_input || problem->zero_point_output ? CONVRIG_ZERO_POINTS : 0) |
           (problem_is_3d(problem) ? CONVRIG_3D : 0) |
           (problem->transposed ? CONVRIG_TRANSPOSED : 0);
}

void problem_set_needs(conv_problem *problem, uint64_t needs)
{
    problem->direction = needs & ALL_DIRECTIONS;
    problem->dtype = needs & ALL_DTYPES;
    problem->output_dtype = output_type_of(needs);
    problem->activation = needs & ALL_ACTIVATIONS;
    problem->bias = (needs & CONVRIG_BIAS) != 0;
    problem->scale = (needs & CONVRIG_SCALE) != 0;
    problem->residual = (needs & CONVRIG_RESIDUAL) != 0;
    problem->alpha = !(needs & CONVRIG_LEAKY_RELU) ? 0
                     : problem->alpha              ? problem->alpha
                                                   : DEFAULT_ALPHA;
    if (!(needs & CONVRIG_ZERO_POINTS))
        problem->zero_point_input = problem->zero_point_output = 0;
}

static bool is_zero_point_of(uint64_t type, double value)
{
    return value == 0 || (type & (CONVRIG_S8 | CONVRIG_U8) && value == rint(value) &&
                          value >= limits_of(type).lowest && value <= limits_of(type).largest);
}

bool problem_is_consistent(const conv_problem *problem)
{
    uint64_t needs = problem_needs(problem);
    if (!(limits_of(problem->dtype).outputs & problem->output_dtype) ||
        (problem->direction != CONVRIG_FORWARD &&
         needs & (CONVRIG_8_BIT | CONVRIG_SCALE | CONVRIG_RESIDUAL)))
        return false;
    if (problem->output_dtype == CONVRIG_S32
            ? problem->scale || problem->residual || problem->activation & ~CONVRIG_RELU
            : problem->dtype & INTEGER_TYPES && !problem->scale)
        return false;
    return is_zero_point_of(problem->dtype, problem->zero_point_input) &&
           is_zero_point_of(problem->output_dtype, problem->zero_point_output);
}

activation problem_activation(const conv_problem *problem)
{
    return activation_of(problem->activation, problem->alpha);
}

bool problem_is_quantized(const conv_problem *problem)
{
    return problem->output_dtype & CONVRIG_8_BIT;
}

double problem_output_for(const conv_problem *problem, double z)
{
    activation function = problem_activation(problem);
    double output = activate(&function, z);
    if (!problem_is_quantized(problem))
        return output;
    type_limits limits = limits_of(problem->output_dtype);
    return fmin(fmax(rint(output) + problem->zero_point_output, limits.lowest), limits.largest);
}

bool problem_equal(const conv_problem *a, const conv_problem *b)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): no member is NaN or -0 */
    return memcmp(a, b, sizeof *a) == 0;
}

void problem_dims(const conv_problem *problem, tensor_id id, int64_t dims[TENSOR_AXES])
{
    int64_t outer_filters = problem->transposed ? problem->c : problem->k;
    int64_t inner_filters = (problem->transposed ? problem->k : problem->c) / problem->groups;
    dims[AXIS_OUTER] = id == TENSOR_W ? outer_filters : tensor_is_per_channel(id) ? 1 : problem->n;
    dims[AXIS_CHANNEL] = id == TENSOR_W ? inner_filters : id == TENSOR_X ? problem->c : problem->k;
    for (int i = 0; i < SPATIAL_AXES; i++) {
        const conv_axis *axis = &problem->axes[i];
        const int64_t sizes[TENSOR_COUNT] = {
            [TENSOR_X] = axis->input,  [TENSOR_W] = axis->filter, [TENSOR_BIAS] = 1,
            [TENSOR_Y] = axis->output, [TENSOR_SCALE] = 1,        [TENSOR_RESIDUAL] = axis->output};
        dims[AXIS_DEPTH + i] = sizes[id];
    }
}

short_text problem_join_axes(const conv_problem *problem, const int64_t values[TENSOR_AXES],
                             const char *separator)
{
    const int64_t flat[] = {values[AXIS_OUTER], values[AXIS_CHANNEL], values[AXIS_ROW],
                            values[AXIS_COLUMN]};
    return problem_is_3d(problem) ? text_join(values, TENSOR_AXES, separator)
                                  : text_join(flat, COUNT_OF(flat), separator);
}

/* Negative on overflow, which problem_complete rules out. */
int64_t problem_flops(const conv_problem *problem)
{
    int64_t flops;
    bool fits = checked_product(
        (int64_t[]){2, problem->n, problem->k, problem->c / problem->groups}, 4, &flops);
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        int64_t windows = problem->transposed ? axis->input : axis->output;
        fits = fits && checked_product((int64_t[]){flops, windows, axis->filter}, 3, &flops);
    }
    return fits ? flops : -1;
}

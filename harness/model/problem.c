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
    int64_t dims[4], bytes;
    problem_dims(problem, id, dims);
    int64_t factors[] = {divide_up(dims[0], CONVRIG_C0), divide_up(dims[1], CONVRIG_C0), dims[2],
                         dims[3], sizeof(double[CONVRIG_C0][CONVRIG_C0])};
    if (!checked_product(factors, COUNT_OF(factors), &bytes))
        return error_fail(err, "the %s [%s] is too large: its size in bytes overflows 64 bits",
                          what, text_join(dims, 4, ", ").text);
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
    static const char *const axis_names[SPATIAL_AXES] = {"height", "width"};
    for (int i = 0; i < SPATIAL_AXES; i++)
        if (!infer_axis(axis_names[i], &problem->axes[i], err))
            return false;
    return check_size(problem, TENSOR_W, "filter", err) &&
           check_size(problem, TENSOR_Y, "output", err) &&
           (problem_flops(problem) >= 0 ||
            error_fail(err, "the case is too large: its count of operations overflows 64 bits"));
}

uint64_t problem_needs(const conv_problem *problem)
{
    return problem->direction | problem->dtype | problem->activation |
           (problem->bias ? CONVRIG_BIAS : 0) | (problem->groups > 1 ? CONVRIG_GROUPS : 0) |
           (problem->output_dtype != problem->dtype ? CONVRIG_F32_OUTPUT : 0);
}

void problem_set_needs(conv_problem *problem, uint64_t needs)
{
    problem->direction = needs & ALL_DIRECTIONS;
    problem->dtype = needs & ALL_DTYPES;
    problem->output_dtype = needs & CONVRIG_F32_OUTPUT ? CONVRIG_F32 : problem->dtype;
    problem->activation = needs & all_bits(activation_names);
    problem->bias = (needs & CONVRIG_BIAS) != 0;
}

bool problem_equal(const conv_problem *a, const conv_problem *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

void problem_dims(const conv_problem *problem, tensor_id id, int64_t dims[4])
{
    const int64_t all[TENSOR_COUNT][4] = {
        [TENSOR_X] = {problem->n, problem->c, problem->height.input, problem->width.input},
        [TENSOR_W] = {problem->k, problem->c / problem->groups, problem->height.filter,
                      problem->width.filter},
        [TENSOR_BIAS] = {1, problem->k, 1, 1},
        [TENSOR_Y] = {problem->n, problem->k, problem->height.output, problem->width.output},
    };
    memcpy(dims, all[id], sizeof all[id]);
}

/* Negative on overflow, which problem_complete rules out. */
int64_t problem_flops(const conv_problem *problem)
{
    int64_t flops;
    bool fits = checked_product(
        (int64_t[]){2, problem->n, problem->k, problem->c / problem->groups}, 4, &flops);
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++)
        fits = fits && checked_product((int64_t[]){flops, axis->output, axis->filter}, 3, &flops);
    return fits ? flops : -1;
}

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

static bool infer_axis(const char *axis, int64_t size, int64_t padding, int64_t filter,
                       int64_t stride, int64_t dilation, int64_t *output, error *err)
{
    int64_t padded, reach;
    if (__builtin_add_overflow(size, padding, &padded) || !dilated_size(filter, dilation, &reach))
        return error_fail(err, "the padded input's or the dilated filter's %s overflows 64 bits",
                          axis);
    if (reach > padded)
        return error_fail(
            err,
            "the filter is larger than the padded input: its %s is %" PRId64 "%s, but the "
            "input's is %" PRId64 " (%" PRId64 " with padding)",
            axis, reach,
            reach == filter
                ? ""
                : text_short(" (%" PRId64 " at dilation %" PRId64 ")", filter, dilation).text,
            size, padded);
    *output = (padded - reach) / stride + 1;
    return true;
}

/* With the first two axes padded to whole blocks, in fp64: more than any use of it needs. */
static bool check_size(const convrig_problem *problem, tensor_id id, const char *what, error *err)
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

bool problem_complete(convrig_problem *problem, problem_part *culprit, error *err)
{
    *culprit = PART_GROUPS;
    if (problem->c % problem->groups || problem->k % problem->groups) {
        bool input = problem->c % problem->groups;
        return error_fail(err, "%" PRId64 " groups do not divide the %" PRId64 " %s channels",
                          problem->groups, input ? problem->c : problem->k,
                          input ? "input" : "output");
    }
    problem->needs &= ~CONVRIG_GROUPS;
    problem->needs |= problem->groups > 1 ? CONVRIG_GROUPS : 0;

    *culprit = PART_INPUT;
    if (!check_size(problem, TENSOR_X, "input", err))
        return false;

    *culprit = PART_FILTER;
    int64_t pad_h, pad_w, flops;
    if (__builtin_add_overflow(problem->pad_top, problem->pad_bottom, &pad_h) ||
        __builtin_add_overflow(problem->pad_left, problem->pad_right, &pad_w))
        return error_fail(err, "the padding overflows 64 bits");
    if (!infer_axis("height", problem->h, pad_h, problem->r, problem->stride_h, problem->dilation_h,
                    &problem->p, err) ||
        !infer_axis("width", problem->w, pad_w, problem->s, problem->stride_w, problem->dilation_w,
                    &problem->q, err) ||
        !check_size(problem, TENSOR_W, "filter", err) ||
        !check_size(problem, TENSOR_Y, "output", err))
        return false;
    int64_t factors[] = {2,          problem->n, problem->k,
                         problem->p, problem->q, problem->c / problem->groups,
                         problem->r, problem->s};
    if (!checked_product(factors, COUNT_OF(factors), &flops))
        return error_fail(err, "the case is too large: its count of operations overflows 64 bits");
    return true;
}

void problem_dims(const convrig_problem *problem, tensor_id id, int64_t dims[4])
{
    const int64_t all[TENSOR_COUNT][4] = {
        [TENSOR_X] = {problem->n, problem->c, problem->h, problem->w},
        [TENSOR_W] = {problem->k, problem->c / problem->groups, problem->r, problem->s},
        [TENSOR_BIAS] = {1, problem->k, 1, 1},
        [TENSOR_Y] = {problem->n, problem->k, problem->p, problem->q},
    };
    memcpy(dims, all[id], sizeof all[id]);
}

int64_t problem_flops(const convrig_problem *problem)
{
    return 2 * problem->n * problem->k * problem->p * problem->q * (problem->c / problem->groups) *
           problem->r * problem->s;
}

double problem_bytes(const convrig_problem *problem)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        int64_t dims[4];
        problem_dims(problem, id, dims);
        if (problem_has(problem, id))
            bytes += (double)(dims[0] * dims[1] * dims[2] * dims[3]) *
                     (double)convrig_type_size(problem_tensor_type(problem, id));
    }
    return bytes;
}

const char *problem_dtype_name(const convrig_problem *problem)
{
    return name_of(dtype_names, convrig_input_type(problem));
}

const char *problem_direction_name(const convrig_problem *problem)
{
    return name_of(direction_names, problem->needs & ALL_DIRECTIONS);
}

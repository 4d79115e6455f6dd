/* cuda-direct: one thread for each output element, for every shape, type and direction. It is
 * the plain kernel that the others are compared with, and is not tuned. */
#include "common/gpu.h"
#include "common/options.h"
#include "direct/forward.cuh"

#include <convrig/half.h>

#include <stdio.h>

namespace
{

/* Returns the output that reads an input through a tap, given their distance, or -1 if none
 * does. */
__device__ int64_t reader_of(int64_t distance, int64_t stride, int64_t outputs)
{
    int64_t output = distance / stride;
    return distance >= 0 && output * stride == distance && output < outputs ? output : -1;
}

template <typename T>
__device__ float data_gradient(const convrig_problem &problem, const T *dy, const T *w, int64_t n,
                               int64_t c, int64_t row, int64_t column)
{
    int64_t group_channels = problem.c / problem.groups, group_filters = problem.k / problem.groups;
    int64_t first_filter = c / group_channels * group_filters, within = c % group_channels;
    float sum = 0;
    for (int64_t r = 0; r < problem.r; r++) {
        int64_t p =
            reader_of(row + problem.pad_top - r * problem.dilation_h, problem.stride_h, problem.p);
        if (p < 0)
            continue;
        for (int64_t s = 0; s < problem.s; s++) {
            int64_t q = reader_of(column + problem.pad_left - s * problem.dilation_w,
                                  problem.stride_w, problem.q);
            if (q < 0)
                continue;
            for (int64_t k = first_filter; k < first_filter + group_filters; k++) {
                T gradient = dy[convrig_y_offset(&problem, n, k, p, q)];
                T weight = w[convrig_w_offset(&problem, k, within, r, s)];
                sum += Element<T>::widen(gradient) * Element<T>::widen(weight);
            }
        }
    }
    return sum;
}

template <typename T>
__device__ float weight_gradient(const convrig_problem &problem, const T *x, const T *dy, int64_t k,
                                 int64_t c, int64_t r, int64_t s)
{
    int64_t channel = k / (problem.k / problem.groups) * (problem.c / problem.groups) + c;
    float sum = 0;
    for (int64_t n = 0; n < problem.n; n++) {
        for (int64_t p = 0; p < problem.p; p++) {
            int64_t row = p * problem.stride_h + r * problem.dilation_h - problem.pad_top;
            if (row < 0 || row >= problem.h)
                continue;
            for (int64_t q = 0; q < problem.q; q++) {
                int64_t column = q * problem.stride_w + s * problem.dilation_w - problem.pad_left;
                if (column < 0 || column >= problem.w)
                    continue;
                T input = x[convrig_x_offset(&problem, n, channel, row, column)];
                T gradient = dy[convrig_y_offset(&problem, n, k, p, q)];
                sum += Element<T>::widen(input) * Element<T>::widen(gradient);
            }
        }
    }
    return sum;
}

template <typename T, typename Out>
__global__ void backward_data_kernel(convrig_problem problem, int64_t count, const T *dy,
                                     const T *w, Out *dx)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, problem.c, problem.h, problem.w);
        dx[index] = Element<Out>::narrow(
            at.channel < problem.c
                ? data_gradient(problem, dy, w, at.n, at.channel, at.row, at.column)
                : 0.0f);
    }
}

template <typename T, typename Out>
__global__ void backward_weights_kernel(convrig_problem problem, int64_t count, const T *x,
                                        const T *dy, Out *dw)
{
    int64_t padded_filters = convrig_blocks(problem.k) * CONVRIG_C0;
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        int64_t k = index / CONVRIG_C0 % padded_filters,
                slice = index / CONVRIG_C0 / padded_filters;
        int64_t row = slice / problem.s, c = row / problem.r * CONVRIG_C0 + index % CONVRIG_C0;
        bool is_real = k < problem.k && c < problem.c / problem.groups;
        dw[index] = Element<Out>::narrow(
            is_real ? weight_gradient(problem, x, dy, k, c, row % problem.r, slice % problem.s)
                    : 0.0f);
    }
}

template <typename T, typename Out>
const char *launch_direction(const convrig_call *call)
{
    const convrig_problem &problem = *call->problem;
    const T *x = static_cast<const T *>(call->x), *w = static_cast<const T *>(call->w);
    const T *dy = static_cast<const T *>(call->y);
    /* Each count is the offset just past the output's end. */
    if (problem.needs & CONVRIG_BACKWARD_DATA) {
        int64_t count = convrig_x_offset(&problem, problem.n, 0, 0, 0);
        return launch(backward_data_kernel<T, Out>, item_grid(count), call->stream, problem, count,
                      dy, w, static_cast<Out *>(call->x));
    }
    if (problem.needs & CONVRIG_BACKWARD_WEIGHTS) {
        int64_t padded_channels = convrig_blocks(problem.c / problem.groups) * CONVRIG_C0;
        int64_t count = convrig_w_offset(&problem, 0, padded_channels, 0, 0);
        return launch(backward_weights_kernel<T, Out>, item_grid(count), call->stream, problem,
                      count, x, dy, static_cast<Out *>(call->w));
    }
    return launch_direct_forward<T, Out>(*call, call->y);
}

template <typename T>
const char *launch_for_inputs(const convrig_call *call)
{
    if (call->problem->needs & CONVRIG_F32_OUTPUT)
        return launch_direction<T, float>(call);
    return launch_direction<T, T>(call);
}

convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    gpu_limits gpu;
    if (const char *failure = options_parse(call->options, nullptr, 0))
        return failure_status(plan, CONVRIG_ERROR, failure);
    if (const char *failure = gpu_describe(&gpu))
        return failure_status(plan, CONVRIG_UNAVAILABLE, failure);
    snprintf(plan->note, sizeof plan->note, "one thread for each output");
    return CONVRIG_OK;
}

convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    uint64_t type = convrig_input_type(call->problem);
    const char *failure = type == CONVRIG_F32   ? launch_for_inputs<float>(call)
                          : type == CONVRIG_F16 ? launch_for_inputs<f16>(call)
                                                : launch_for_inputs<bf16>(call);
    return failure_status(plan, CONVRIG_ERROR, failure);
}

const convrig_backend backend = {
    CONVRIG_ABI_VERSION,
    "cuda-direct",
    CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA |
        CONVRIG_BACKWARD_WEIGHTS | CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_GROUPS |
        CONVRIG_F32_OUTPUT,
    CONVRIG_NC1HWC0,
    CONVRIG_CUDA,
    prepare,
    /* pack_weights */ nullptr,
    run,
    /* release */ nullptr,
    /* user */ nullptr,
};

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    return index == 0 ? &backend : nullptr;
}

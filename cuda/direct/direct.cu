/* cuda-direct: one thread for each output element, for every shape, type and direction. It is
 * the plain kernel that the others are compared with, and is not tuned. */
#include "common/fractal_z.cuh"
#include "common/gpu.h"
#include "common/options.h"
#include "common/plain_problem.h"
#include "direct/forward.cuh"

#include <convrig/half.h>

#include <stdio.h>
#include <utility>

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
__device__ SumOf<T> data_gradient(const convrig_problem &problem, const T *dy, const WeightOf<T> *w,
                                  const Position &at)
{
    int64_t group_channels = problem.c / problem.groups, group_filters = problem.k / problem.groups;
    int64_t first_filter = at.channel / group_channels * group_filters;
    int64_t within = at.channel % group_channels;
    int64_t padded_filters = convrig_blocks(problem.k) * CONVRIG_C0, pixels = problem.p * problem.q;
    SumOf<T> sum = 0;
    for (int64_t t = 0; t < problem.t; t++) {
        int64_t o = reader_of(at.depth + problem.pad_front - t * problem.dilation_d,
                              problem.stride_d, problem.o);
        if (o < 0)
            continue;
        const T *image = dy + convrig_blocked_offset(sizeof(T) == 1, problem.k, pixels,
                                                     at.n * problem.o + o, 0, 0);
        const auto *filters = w + convrig_w_offset_3d(&problem, 0, 0, t, 0, 0);
        for (int64_t r = 0; r < problem.r; r++) {
            int64_t p = reader_of(at.row + problem.pad_top - r * problem.dilation_h,
                                  problem.stride_h, problem.p);
            if (p < 0)
                continue;
            for (int64_t s = 0; s < problem.s; s++) {
                int64_t q = reader_of(at.column + problem.pad_left - s * problem.dilation_w,
                                      problem.stride_w, problem.q);
                if (q < 0)
                    continue;
                for (int64_t k = first_filter; k < first_filter + group_filters; k++) {
                    T gradient = element_at(image, pixels, k, p * problem.q + q);
                    auto weight = element_at(filters, problem.r * problem.s * padded_filters,
                                             within, (r * problem.s + s) * padded_filters + k);
                    sum += product(problem, gradient, weight);
                }
            }
        }
    }
    return sum;
}

template <typename T>
__device__ float weight_gradient(const convrig_problem &problem, const T *x, const T *dy,
                                 const Weight &at)
{
    int64_t channel = at.k / (problem.k / problem.groups) * (problem.c / problem.groups) + at.c;
    float sum = 0;
    for (int64_t slice = 0; slice < problem.n * problem.o; slice++) {
        int64_t n = slice / problem.o, o = slice % problem.o;
        int64_t depth = o * problem.stride_d + at.t * problem.dilation_d - problem.pad_front;
        if (depth < 0 || depth >= problem.d)
            continue;
        for (int64_t p = 0; p < problem.p; p++) {
            int64_t row = p * problem.stride_h + at.r * problem.dilation_h - problem.pad_top;
            if (row < 0 || row >= problem.h)
                continue;
            for (int64_t q = 0; q < problem.q; q++) {
                int64_t column =
                    q * problem.stride_w + at.s * problem.dilation_w - problem.pad_left;
                if (column < 0 || column >= problem.w)
                    continue;
                T input = x[convrig_x_offset_3d(&problem, n, channel, depth, row, column)];
                T gradient = dy[convrig_y_offset_3d(&problem, n, at.k, o, p, q)];
                sum += Element<T>::widen(input) * Element<T>::widen(gradient);
            }
        }
    }
    return sum;
}

/* It has an epilogue, or 8 bits, only as the forward direction of a transposed problem. */
template <typename T>
__global__ void backward_data_kernel(convrig_problem problem, int64_t count, const T *dy,
                                     const WeightOf<T> *w, Epilogue dx)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, dx.has_8_bits(), problem.c, problem.d, problem.h, problem.w);
        if (at.channel < problem.c)
            dx.store(index, at.channel, data_gradient(problem, dy, w, at));
        else
            dx.store_pad_lane(index);
    }
}

template <typename T>
__global__ void backward_weights_kernel(convrig_problem problem, int64_t count, const T *x,
                                        const T *dy, void *dw)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Weight at = locate_weight(problem, index);
        store_element(convrig_output_type(&problem), dw, index,
                      at.is_real ? weight_gradient(problem, x, dy, at) : 0.0f);
    }
}

template <typename T>
const char *launch_direction(const convrig_call &call)
{
    const convrig_problem &problem = *call.problem;
    const T *dy = static_cast<const T *>(call.y);
    /* Each count is the offset just past the output's end. */
    if (problem.needs & CONVRIG_BACKWARD_DATA) {
        Epilogue dx(call, call.x);
        int64_t count = convrig_blocked_offset(dx.has_8_bits(), problem.c, problem.h * problem.w,
                                               problem.n * problem.d, 0, 0);
        return launch(backward_data_kernel<T>, item_grid(count), call.stream, problem, count, dy,
                      static_cast<const WeightOf<T> *>(call.w), dx);
    }
    if constexpr (sizeof(T) > 1) {
        if (problem.needs & CONVRIG_BACKWARD_WEIGHTS) {
            int64_t count = fractal_z_elements(&problem);
            return launch(backward_weights_kernel<T>, item_grid(count), call.stream, problem, count,
                          static_cast<const T *>(call.x), dy, call.w);
        }
    }
    return launch_direct_forward<T>(call, call.y);
}

const char *launch_plain(const convrig_call &call)
{
    switch (convrig_input_type(call.problem)) {
    case CONVRIG_F16:
        return launch_direction<f16>(call);
    case CONVRIG_BF16:
        return launch_direction<bf16>(call);
    case CONVRIG_S8:
        return launch_direction<int8_t>(call);
    case CONVRIG_U8:
        return launch_direction<uint8_t>(call);
    case CONVRIG_E4M3:
        return launch_direction<e4m3>(call);
    case CONVRIG_E5M2:
        return launch_direction<e5m2>(call);
    default:
        return launch_direction<float>(call);
    }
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
    const convrig_problem problem = plain_problem(call->problem);
    convrig_call plain = *call;
    plain.problem = &problem;
    if (call->problem->needs & CONVRIG_TRANSPOSED)
        std::swap(plain.x, plain.y);
    return failure_status(plan, CONVRIG_ERROR, launch_plain(plain));
}

const convrig_backend backend = {
    CONVRIG_ABI_VERSION,
    "cuda-direct",
    CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_8_BIT | CONVRIG_FORWARD |
        CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_EPILOGUES | CONVRIG_GROUPS |
        CONVRIG_F32_OUTPUT | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS |
        CONVRIG_3D | CONVRIG_TRANSPOSED,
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

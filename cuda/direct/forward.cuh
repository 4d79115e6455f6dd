/* The forward convolution with one thread for each output. The tuner checks other kernels against
 * it. */
#ifndef CUDA_DIRECT_FORWARD_CUH
#define CUDA_DIRECT_FORWARD_CUH

#include "common/epilogue.cuh"
#include "common/launch.cuh"
#include "direct/operand.cuh"

#include <convrig/layout.h>

struct Position {
    int64_t n, channel, depth, row, column;
};

__device__ inline Position locate(int64_t index, bool is_8_bit, int64_t channels, int64_t depths,
                                  int64_t rows, int64_t columns)
{
    int64_t lanes = is_8_bit ? 2 * CONVRIG_C0 : CONVRIG_C0, blocks = ceil_div(channels, lanes);
    int64_t pixel = index / lanes, row = pixel / columns, plane = row / rows;
    int64_t slice = plane / blocks;
    return {slice / depths, plane % blocks * lanes + index % lanes, slice % depths, row % rows,
            pixel % columns};
}

template <typename T>
__device__ SumOf<T> forward_sum(const convrig_problem &problem, const T *x, const WeightOf<T> *w,
                                const Position &at)
{
    int64_t group_channels = problem.c / problem.groups;
    int64_t first_channel = at.channel / (problem.k / problem.groups) * group_channels;
    int64_t padded_filters = convrig_blocks(problem.k) * CONVRIG_C0;
    SumOf<T> sum = 0;
    for (int64_t t = 0; t < problem.t; t++) {
        int64_t depth = at.depth * problem.stride_d + t * problem.dilation_d - problem.pad_front;
        if (depth < 0 || depth >= problem.d)
            continue;
        const T *image = x + convrig_x_offset_3d(&problem, at.n, 0, depth, 0, 0);
        const auto *filters = w + convrig_w_offset_3d(&problem, 0, 0, t, 0, 0);
        for (int64_t r = 0; r < problem.r; r++) {
            int64_t row = at.row * problem.stride_h + r * problem.dilation_h - problem.pad_top;
            if (row < 0 || row >= problem.h)
                continue;
            for (int64_t s = 0; s < problem.s; s++) {
                int64_t column =
                    at.column * problem.stride_w + s * problem.dilation_w - problem.pad_left;
                if (column < 0 || column >= problem.w)
                    continue;
                for (int64_t c = 0; c < group_channels; c++) {
                    T input = element_at(image, problem.h * problem.w, first_channel + c,
                                         row * problem.w + column);
                    auto weight = element_at(filters, problem.r * problem.s * padded_filters, c,
                                             (r * problem.s + s) * padded_filters + at.channel);
                    sum += product(problem, input, weight);
                }
            }
        }
    }
    return sum;
}

template <typename T>
__global__ void forward_kernel(convrig_problem problem, int64_t count, const T *x,
                               const WeightOf<T> *w, Epilogue y)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, y.has_8_bits(), problem.k, problem.o, problem.p, problem.q);
        if (at.channel < problem.k)
            y.store(index, at.channel, forward_sum(problem, x, w, at));
        else
            y.store_pad_lane(index);
    }
}

template <typename T>
const char *launch_direct_forward(const convrig_call &call, void *y)
{
    const convrig_problem &problem = *call.problem;
    int64_t count = convrig_y_offset_3d(&problem, problem.n, 0, 0, 0, 0);
    return launch(forward_kernel<T>, item_grid(count), call.stream, problem, count,
                  static_cast<const T *>(call.x), static_cast<const WeightOf<T> *>(call.w),
                  Epilogue(call, y));
}

#endif

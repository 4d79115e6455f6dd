/* The forward convolution with one thread for each output. The tuner checks other kernels against
 * it. */
#ifndef CUDA_DIRECT_FORWARD_CUH
#define CUDA_DIRECT_FORWARD_CUH

#include "common/element.cuh"
#include "common/launch.cuh"

#include <convrig/layout.h>

struct Position {
    int64_t n, channel, depth, row, column;
};

__device__ inline Position locate(int64_t index, int64_t channels, int64_t depths, int64_t rows,
                                  int64_t columns)
{
    int64_t blocks = convrig_blocks(channels);
    int64_t pixel = index / CONVRIG_C0, row = pixel / columns, plane = row / rows;
    int64_t slice = plane / blocks;
    return {slice / depths, plane % blocks * CONVRIG_C0 + index % CONVRIG_C0, slice % depths,
            row % rows, pixel % columns};
}

template <typename T>
__device__ float forward_sum(const convrig_problem &problem, const T *x, const T *w,
                             const Position &at)
{
    int64_t group_channels = problem.c / problem.groups;
    int64_t first_channel = at.channel / (problem.k / problem.groups) * group_channels;
    float sum = 0;
    for (int64_t t = 0; t < problem.t; t++) {
        int64_t depth = at.depth * problem.stride_d + t * problem.dilation_d - problem.pad_front;
        if (depth < 0 || depth >= problem.d)
            continue;
        const T *image = x + convrig_x_offset_3d(&problem, at.n, 0, depth, 0, 0);
        const T *filters = w + convrig_w_offset_3d(&problem, 0, 0, t, 0, 0);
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
                    T input = image[convrig_x_offset(&problem, 0, first_channel + c, row, column)];
                    T weight = filters[convrig_w_offset(&problem, at.channel, c, r, s)];
                    sum += Element<T>::widen(input) * Element<T>::widen(weight);
                }
            }
        }
    }
    return sum;
}

template <typename T>
__device__ float with_epilogue(const convrig_problem &problem, const T *bias, int64_t channel,
                               float sum)
{
    if (bias)
        sum += Element<T>::widen(bias[channel]);
    return activated(problem.needs & CONVRIG_RELU, sum);
}

template <typename T, typename Out>
__global__ void forward_kernel(convrig_problem problem, int64_t count, const T *x, const T *w,
                               const T *bias, Out *y)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, problem.k, problem.o, problem.p, problem.q);
        y[index] = Element<Out>::narrow(
            at.channel < problem.k
                ? with_epilogue(problem, bias, at.channel, forward_sum(problem, x, w, at))
                : 0.0f);
    }
}

template <typename T, typename Out>
const char *launch_direct_forward(const convrig_call &call, void *y)
{
    const convrig_problem &problem = *call.problem;
    int64_t count = convrig_y_offset_3d(&problem, problem.n, 0, 0, 0, 0);
    return launch(forward_kernel<T, Out>, item_grid(count), call.stream, problem, count,
                  static_cast<const T *>(call.x), static_cast<const T *>(call.w),
                  static_cast<const T *>(call.bias), static_cast<Out *>(y));
}

#endif

/* The forward convolution with one thread for each output. The tuner checks other kernels against
 * it. */
#ifndef CUDA_DIRECT_FORWARD_CUH
#define CUDA_DIRECT_FORWARD_CUH

#include "common/element.cuh"
#include "common/launch.cuh"

#include <convrig/layout.h>

template <typename T>
__device__ float forward_sum(const convrig_problem &problem, const T *x, const T *w, int64_t n,
                             int64_t k, int64_t p, int64_t q)
{
    int64_t group_channels = problem.c / problem.groups;
    int64_t first_channel = k / (problem.k / problem.groups) * group_channels;
    float sum = 0;
    for (int64_t r = 0; r < problem.r; r++) {
        int64_t row = p * problem.stride_h + r * problem.dilation_h - problem.pad_top;
        if (row < 0 || row >= problem.h)
            continue;
        for (int64_t s = 0; s < problem.s; s++) {
            int64_t column = q * problem.stride_w + s * problem.dilation_w - problem.pad_left;
            if (column < 0 || column >= problem.w)
                continue;
            for (int64_t c = 0; c < group_channels; c++) {
                T input = x[convrig_x_offset(&problem, n, first_channel + c, row, column)];
                T weight = w[convrig_w_offset(&problem, k, c, r, s)];
                sum += Element<T>::widen(input) * Element<T>::widen(weight);
            }
        }
    }
    return sum;
}

struct Position {
    int64_t n, channel, row, column;
};

__device__ inline Position locate(int64_t index, int64_t channels, int64_t rows, int64_t columns)
{
    int64_t blocks = convrig_blocks(channels);
    int64_t pixel = index / CONVRIG_C0, row = pixel / columns, plane = row / rows;
    return {plane / blocks, plane % blocks * CONVRIG_C0 + index % CONVRIG_C0, row % rows,
            pixel % columns};
}

template <typename T, typename Out>
__global__ void forward_kernel(convrig_problem problem, int64_t count, const T *x, const T *w,
                               const T *bias, Out *y)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, problem.k, problem.p, problem.q);
        float sum = 0;
        if (at.channel < problem.k) {
            sum = forward_sum(problem, x, w, at.n, at.channel, at.row, at.column);
            if (bias)
                sum += Element<T>::widen(bias[at.channel]);
        }
        y[index] = Element<Out>::narrow(activated(problem.needs & CONVRIG_RELU, sum));
    }
}

template <typename T, typename Out>
const char *launch_direct_forward(const convrig_call &call, void *y)
{
    const convrig_problem &problem = *call.problem;
    int64_t count = convrig_y_offset(&problem, problem.n, 0, 0, 0);
    return launch(forward_kernel<T, Out>, item_grid(count), call.stream, problem, count,
                  static_cast<const T *>(call.x), static_cast<const T *>(call.w),
                  static_cast<const T *>(call.bias), static_cast<Out *>(y));
}

#endif

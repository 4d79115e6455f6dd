#include "tensor_core/output_check.cuh"

#include "direct/forward.cuh"

#include <convrig/half.h>

namespace
{

/* A tensor as [outer][block of channels][middle][row][16 lanes]. Lanes past the channels, and rows
 * past the real ones, are padding. */
struct BlockedShape {
    int64_t outer, channels, middle, rows, real_rows;
};

/* Returns -2, -1, 1 or 2. The values have no period, so a wrong offset changes the result. */
__device__ float small_integer(uint64_t key)
{
    key *= 0x9e3779b97f4a7c15;
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
    int bits = int(key >> 62);
    return float(bits < 2 ? bits - 2 : bits - 1);
}

template <typename T>
__global__ void fill_kernel(BlockedShape shape, int64_t count, uint64_t seed, T *tensor)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at = locate(index, shape.channels, 1, shape.middle, shape.rows);
        bool is_real = at.channel < shape.channels && at.column < shape.real_rows;
        tensor[index] = Element<T>::narrow(is_real ? small_integer((seed << 48) + index) : 0.0f);
    }
}

template <typename T>
const char *fill(const BlockedShape &shape, uint64_t seed, void *tensor, void *stream)
{
    int64_t count =
        shape.outer * convrig_blocks(shape.channels) * shape.middle * shape.rows * CONVRIG_C0;
    return launch(fill_kernel<T>, item_grid(count), stream, shape, count, seed,
                  static_cast<T *>(tensor));
}

template <typename T>
const char *expect_as(const convrig_call &call, void *expected)
{
    const convrig_problem &problem = *call.problem;
    int64_t padded_filters = convrig_blocks(problem.k) * CONVRIG_C0;
    TRY(fill<T>({problem.n, problem.c, problem.h * problem.w, 1, 1}, 1, call.x, call.stream));
    TRY(fill<T>({1, problem.c / problem.groups, problem.r * problem.s, padded_filters, problem.k},
                2, call.w, call.stream));
    if (call.bias)
        TRY(fill<T>({1, problem.k, 1, 1, 1}, 3, call.bias, call.stream));
    return problem.needs & CONVRIG_F32_OUTPUT ? launch_direct_forward<T, float>(call, expected)
                                              : launch_direct_forward<T, T>(call, expected);
}

const char *expect(const convrig_call *call, void *expected)
{
    return (call->problem->needs & CONVRIG_BF16 ? expect_as<bf16> : expect_as<f16>)(*call,
                                                                                    expected);
}

__global__ void compare_kernel(int64_t count, const uint4 *got, const uint4 *expected, int *differs)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        uint4 a = got[index], b = expected[index];
        if (a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w)
            *differs = 1;
    }
}

const char *compare_with(int *flag, const convrig_call &call, const void *expected, bool *equal)
{
    const convrig_problem *problem = call.problem;
    auto stream = static_cast<cudaStream_t>(call.stream);
    int64_t count = convrig_y_offset(problem, problem->n, 0, 0, 0) *
                    int64_t(convrig_type_size(convrig_output_type(problem))) / sizeof(uint4);
    TRY_CUDA(cudaMemsetAsync(flag, 0, sizeof *flag, stream));
    TRY(launch(compare_kernel, item_grid(count), stream, count, static_cast<const uint4 *>(call.y),
               static_cast<const uint4 *>(expected), flag));
    int differs = 1;
    TRY_CUDA(cudaMemcpyAsync(&differs, flag, sizeof differs, cudaMemcpyDeviceToHost, stream));
    TRY_CUDA(cudaStreamSynchronize(stream));
    *equal = !differs;
    return nullptr;
}

const char *compare(const convrig_call *call, const void *expected, bool *equal)
{
    void *flag;
    TRY_CUDA(cudaMalloc(&flag, sizeof(int)));
    const char *failure = compare_with(static_cast<int *>(flag), *call, expected, equal);
    return CUDA_FAILURE_AFTER(failure, cudaFree(flag));
}

} // namespace

const tune_check exact_output_check = {expect, compare};

#include "tensor_core/output_check.cuh"

#include "direct/forward.cuh"

#include <convrig/half.h>

namespace
{

/* A tensor as [outer][block of channels][middle][row][lanes]. Lanes past the channels, and rows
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

/* Small integers times `unit`. In u8 they are moved up by 2. */
__global__ void fill_kernel(BlockedShape shape, int64_t count, uint64_t seed, float unit,
                            uint64_t type, void *tensor)
{
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Position at =
            locate(index, type & CONVRIG_8_BIT, shape.channels, 1, shape.middle, shape.rows);
        bool is_real = at.channel < shape.channels && at.column < shape.real_rows;
        float value =
            unit * small_integer((seed << 48) + index) + (type == CONVRIG_U8 ? 2.0f : 0.0f);
        store_element(type, tensor, index, is_real ? value : 0.0f);
    }
}

const char *fill_inputs(const convrig_call &call)
{
    const convrig_problem *problem = call.problem;
    int64_t k = problem->k, padded_filters = convrig_blocks(k) * CONVRIG_C0;
    const struct {
        void *tensor;
        uint64_t type;
        BlockedShape shape;
        float unit;
    } inputs[] = {
        {call.x,
         convrig_input_type(problem),
         {problem->n, problem->c, problem->h * problem->w, 1, 1},
         1},
        {call.w,
         convrig_weight_type(problem),
         {1, problem->c / problem->groups, problem->r * problem->s, padded_filters, k},
         1},
        {call.bias, convrig_bias_type(problem), {1, k, 1, 1, 1}, 1},
        /* Small, so that few 8-bit outputs saturate. */
        {call.scale, CONVRIG_F32, {1, k, 1, 1, 1}, 0.25f},
        {call.residual,
         convrig_output_type(problem),
         {problem->n, k, problem->p * problem->q, 1, 1},
         1},
    };
    uint64_t seed = 0;
    for (const auto &[tensor, type, shape, unit] : inputs) {
        int64_t count = convrig_blocked_offset((type & CONVRIG_8_BIT) != 0, shape.channels,
                                               shape.middle * shape.rows, shape.outer, 0, 0);
        if (tensor)
            TRY(launch(fill_kernel, item_grid(count), call.stream, shape, count, ++seed, unit, type,
                       tensor));
    }
    return nullptr;
}

const char *expect(const convrig_call *call, void *expected)
{
    TRY(fill_inputs(*call));
    switch (convrig_input_type(call->problem)) {
    case CONVRIG_S8:
        return launch_direct_forward<int8_t>(*call, expected);
    case CONVRIG_U8:
        return launch_direct_forward<uint8_t>(*call, expected);
    case CONVRIG_BF16:
        return launch_direct_forward<bf16>(*call, expected);
    default:
        return launch_direct_forward<f16>(*call, expected);
    }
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
    int64_t count = convrig_y_offset_3d(problem, problem->n, 0, 0, 0, 0) *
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

const tune_check exact_output_check = {expect, compare, CONVRIG_ACTIVATIONS & ~CONVRIG_RELU};

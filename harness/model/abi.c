#include "model/abi.h"

#include "base/alloc.h"
#include "base/hash.h"

convrig_problem abi_problem(const conv_problem *problem)
{
    const conv_axis *depth = &problem->depth, *height = &problem->height, *width = &problem->width;
    return (convrig_problem){.needs = problem_needs(problem),
                             .n = problem->n,
                             .c = problem->c,
                             .k = problem->k,
                             .groups = problem->groups,
                             .d = depth->input,
                             .t = depth->filter,
                             .o = depth->output,
                             .stride_d = depth->stride,
                             .dilation_d = depth->dilation,
                             .pad_front = depth->pad_before,
                             .pad_back = depth->pad_after,
                             .output_padding_d = depth->output_padding,
                             .h = height->input,
                             .r = height->filter,
                             .p = height->output,
                             .stride_h = height->stride,
                             .dilation_h = height->dilation,
                             .pad_top = height->pad_before,
                             .pad_bottom = height->pad_after,
                             .output_padding_h = height->output_padding,
                             .w = width->input,
                             .s = width->filter,
                             .q = width->output,
                             .stride_w = width->stride,
                             .dilation_w = width->dilation,
                             .pad_left = width->pad_before,
                             .pad_right = width->pad_after,
                             .output_padding_w = width->output_padding,
                             .zero_point_input = (int64_t)problem->zero_point_input,
                             .zero_point_output = (int64_t)problem->zero_point_output,
                             .alpha = (float)problem->alpha};
}

uint64_t abi_bits(uint32_t version)
{
    static const uint64_t added_in[] = {
        [1] = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA |
              CONVRIG_BACKWARD_WEIGHTS | CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_GROUPS |
              CONVRIG_F32_OUTPUT,
        [2] = CONVRIG_3D | CONVRIG_TRANSPOSED | CONVRIG_SCALE | CONVRIG_RESIDUAL | CONVRIG_RELU6 |
              CONVRIG_LEAKY_RELU | CONVRIG_SIGMOID | CONVRIG_TANH | CONVRIG_SILU | CONVRIG_GELU |
              CONVRIG_GELU_TANH | CONVRIG_HARDSWISH | CONVRIG_MISH | CONVRIG_8_BIT |
              CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS,
    };
    _Static_assert(COUNT_OF(added_in) == CONVRIG_ABI_VERSION + 1, "each version has a row");
    return version ? added_in[version] | abi_bits(version - 1) : 0;
}

uint64_t abi_taken(uint64_t takes, uint32_t version)
{
    bool lists_every_bit = takes & ~abi_bits(CONVRIG_ABI_VERSION);
    return takes & abi_bits(lists_every_bit ? 1 : version);
}

uint64_t problem_stable_hash(uint64_t hash, const conv_problem *problem)
{
    convrig_problem plain = abi_problem(problem);
    return hash_bytes(hash, &plain,
                      plain.needs & ~abi_bits(1)
                          ? offsetof(convrig_problem, alpha) + sizeof plain.alpha
                          : offsetof(convrig_problem, pad_right) + sizeof(int64_t));
}

#include "model/abi.h"

#include "base/alloc.h"
#include "base/hash.h"

convrig_problem abi_problem(const conv_problem *problem)
{
    const conv_axis *rows = &problem->height, *columns = &problem->width;
    return (convrig_problem){
        problem_needs(problem), problem->n,          problem->c,        rows->input,
        columns->input,         problem->k,          rows->filter,      columns->filter,
        rows->output,           columns->output,     problem->groups,   rows->stride,
        columns->stride,        rows->dilation,      columns->dilation, rows->pad_before,
        rows->pad_after,        columns->pad_before, columns->pad_after};
}

uint64_t abi_bits(uint32_t version)
{
    static const uint64_t added_in[] = {
        [1] = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA |
              CONVRIG_BACKWARD_WEIGHTS | CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_GROUPS |
              CONVRIG_F32_OUTPUT,
    };
    _Static_assert(COUNT_OF(added_in) == CONVRIG_ABI_VERSION + 1, "each version has a row");
    return version ? added_in[version] | abi_bits(version - 1) : 0;
}

uint64_t problem_stable_hash(uint64_t hash, const conv_problem *problem)
{
    convrig_problem first = abi_problem(problem);
    return hash_bytes(hash, &first, offsetof(convrig_problem, pad_right) + sizeof first.pad_right);
}

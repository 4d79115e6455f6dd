#include "onednn/tensors.h"

#include <convrig/half.h>

#include <stdbool.h>

static bool is_3d(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_3D;
}

dnnl_format_tag_t channels_last(const convrig_problem *problem)
{
    return is_3d(problem) ? dnnl_ndhwc : dnnl_nhwc;
}

dnnl_data_type_t data_type(uint64_t type)
{
    static const struct {
        uint64_t ours;
        dnnl_data_type_t theirs;
    } types[] = {{CONVRIG_F32, dnnl_f32},      {CONVRIG_F16, dnnl_f16},
                 {CONVRIG_BF16, dnnl_bf16},    {CONVRIG_S32, dnnl_s32},
                 {CONVRIG_S8, dnnl_s8},        {CONVRIG_U8, dnnl_u8},
                 {CONVRIG_E4M3, dnnl_f8_e4m3}, {CONVRIG_E5M2, dnnl_f8_e5m2}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].ours == type)
            return types[i].theirs;
    return dnnl_data_type_undef;
}

dnnl_data_type_t type_of(const convrig_problem *problem, uint64_t direction_that_writes_it)
{
    if (problem->needs & direction_that_writes_it)
        return data_type(convrig_output_type(problem));
    bool is_w = direction_that_writes_it == CONVRIG_BACKWARD_WEIGHTS;
    return data_type(is_w ? convrig_weight_type(problem) : convrig_input_type(problem));
}

size_list with_axes(const convrig_problem *problem, size_list list, int64_t depth, int64_t height,
                    int64_t width)
{
    if (is_3d(problem))
        list.of[list.count++] = depth;
    list.of[list.count++] = height;
    list.of[list.count++] = width;
    return list;
}

dnnl_status_t describe_x(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *x)
{
    size_list list = with_axes(problem, (size_list){2, {problem->n, problem->c}}, problem->d,
                               problem->h, problem->w);
    return dnnl_memory_desc_create_with_tag(x, list.count, list.of,
                                            type_of(problem, CONVRIG_BACKWARD_DATA), layout);
}

dnnl_status_t describe_y(const convrig_problem *problem, dnnl_format_tag_t layout,
                         dnnl_memory_desc_t *y)
{
    size_list list = with_axes(problem, (size_list){2, {problem->n, problem->k}}, problem->o,
                               problem->p, problem->q);
    return dnnl_memory_desc_create_with_tag(y, list.count, list.of,
                                            type_of(problem, CONVRIG_FORWARD), layout);
}

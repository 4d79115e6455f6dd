/* What each direction does with the tensors. The harness knows of directions through this table. */
#include "model/problem.h"

#include "base/alloc.h"
#include "base/numbers.h"

static const direction_roles all_roles[] = {
    {.direction = CONVRIG_FORWARD,
     .data = TENSOR_X,
     .filter = TENSOR_W,
     .output = TENSOR_Y,
     .summed = DIM_CHANNELS,
     .across_filters = DIM_FILTERS,
     .names = {"x", "w", "bias", "y"}},
    {.direction = CONVRIG_BACKWARD_DATA,
     .data = TENSOR_Y,
     .filter = TENSOR_W,
     .output = TENSOR_X,
     .summed = DIM_FILTERS,
     .across_filters = DIM_CHANNELS,
     .names = {"dx", "w", "bias", "dy"}},
    {.direction = CONVRIG_BACKWARD_WEIGHTS,
     .data = TENSOR_X,
     .filter = TENSOR_Y,
     .output = TENSOR_W,
     .summed = DIM_IMAGES,
     .across_filters = DIM_FILTERS,
     .names = {"x", "dw", "bias", "dy"}},
};

const direction_roles *problem_roles(const convrig_problem *problem)
{
    size_t i = COUNT_OF(all_roles) - 1;
    while (i > 0 && !(problem->needs & all_roles[i].direction))
        i--;
    return &all_roles[i];
}

bool tensor_spans(tensor_id id, conv_dim along)
{
    static const bool spans[TENSOR_COUNT][DIM_COUNT] = {
        [TENSOR_X] = {[DIM_IMAGES] = true, [DIM_GROUPS] = true, [DIM_CHANNELS] = true},
        [TENSOR_W] = {[DIM_GROUPS] = true, [DIM_FILTERS] = true, [DIM_CHANNELS] = true},
        [TENSOR_BIAS] = {[DIM_GROUPS] = true, [DIM_FILTERS] = true},
        [TENSOR_Y] = {[DIM_IMAGES] = true, [DIM_GROUPS] = true, [DIM_FILTERS] = true},
    };
    return spans[id][along];
}

conv_dim tensor_outer_dim(tensor_id id)
{
    return id == TENSOR_W ? DIM_FILTERS : DIM_IMAGES;
}

int64_t problem_size(const convrig_problem *problem, conv_dim along)
{
    const int64_t all[DIM_COUNT] = {problem->n, problem->groups, problem->k / problem->groups,
                                    problem->c / problem->groups};
    return all[along];
}

void problem_set_size(convrig_problem *problem, conv_dim along, int64_t size)
{
    int64_t sizes[DIM_COUNT];
    for (conv_dim each = 0; each < DIM_COUNT; each++)
        sizes[each] = each == along ? size : problem_size(problem, each);
    problem->n = sizes[DIM_IMAGES];
    problem->groups = sizes[DIM_GROUPS];
    problem->k = problem->groups * sizes[DIM_FILTERS];
    problem->c = problem->groups * sizes[DIM_CHANNELS];
}

axis_view problem_view(const convrig_problem *problem, tensor_id id, conv_dim along)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    axis_view view = {1, problem_size(problem, along), dims[2] * dims[3]};
    for (conv_dim each = 0; each < DIM_COUNT; each++)
        if (each != along && tensor_spans(id, each))
            *(each < along ? &view.outers : &view.inners) *= problem_size(problem, each);
    return view;
}

bool problem_has(const convrig_problem *problem, tensor_id id)
{
    return id != TENSOR_BIAS || problem->needs & CONVRIG_BIAS;
}

bool problem_reads(const convrig_problem *problem, tensor_id id)
{
    return problem_has(problem, id) && id != problem_output(problem);
}

tensor_id problem_output(const convrig_problem *problem)
{
    return problem_roles(problem)->output;
}

uint64_t problem_tensor_type(const convrig_problem *problem, tensor_id id)
{
    return id == problem_output(problem) ? convrig_output_type(problem)
                                         : convrig_input_type(problem);
}

const char *problem_tensor_name(const convrig_problem *problem, tensor_id id)
{
    return problem_roles(problem)->names[id];
}

int64_t problem_reduction(const convrig_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t dims[4];
    problem_dims(problem, roles->filter, dims);
    return problem_size(problem, roles->summed) * dims[2] * dims[3];
}

/* The outputs along one axis for which no tap falls on padding, or 1. */
static int64_t clear_outputs(int64_t outputs, int64_t stride, int64_t before, int64_t after)
{
    return max64(outputs - divide_up(before, stride) - divide_up(after, stride), 1);
}

int64_t problem_shortest_reduction(const convrig_problem *p)
{
    const direction_roles *roles = problem_roles(p);
    int64_t one_tap = problem_size(p, roles->summed);
    if (roles->filter != TENSOR_Y)
        return one_tap;
    return one_tap * clear_outputs(p->p, p->stride_h, p->pad_top, p->pad_bottom) *
           clear_outputs(p->q, p->stride_w, p->pad_left, p->pad_right);
}

/* What each direction does with the tensors. The harness knows of directions through this table. */
#include "problem/problem.h"

#include "base/alloc.h"
#include "base/numbers.h"

static const direction_roles all_roles[] = {
    {.direction = CONVRIG_FORWARD,
     .data = TENSOR_X,
     .filter = TENSOR_W,
     .output = TENSOR_Y,
     .summed = EXTENT_CHANNELS,
     .across_filters = EXTENT_FILTERS,
     .names = {"x", "w", "bias", "y"}},
    {.direction = CONVRIG_BACKWARD_DATA,
     .data = TENSOR_Y,
     .filter = TENSOR_W,
     .output = TENSOR_X,
     .summed = EXTENT_FILTERS,
     .across_filters = EXTENT_CHANNELS,
     .names = {"dx", "w", "bias", "dy"}},
    {.direction = CONVRIG_BACKWARD_WEIGHTS,
     .data = TENSOR_X,
     .filter = TENSOR_Y,
     .output = TENSOR_W,
     .summed = EXTENT_IMAGES,
     .across_filters = EXTENT_FILTERS,
     .names = {"x", "dw", "bias", "dy"}},
};

const direction_roles *problem_roles(const convrig_problem *problem)
{
    size_t i = COUNT_OF(all_roles) - 1;
    while (i > 0 && !(problem->needs & all_roles[i].direction))
        i--;
    return &all_roles[i];
}

bool tensor_spans(tensor_id id, extent along)
{
    static const bool spans[TENSOR_COUNT][EXTENT_COUNT] = {
        [TENSOR_X] = {[EXTENT_IMAGES] = true, [EXTENT_GROUPS] = true, [EXTENT_CHANNELS] = true},
        [TENSOR_W] = {[EXTENT_GROUPS] = true, [EXTENT_FILTERS] = true, [EXTENT_CHANNELS] = true},
        [TENSOR_BIAS] = {[EXTENT_GROUPS] = true, [EXTENT_FILTERS] = true},
        [TENSOR_Y] = {[EXTENT_IMAGES] = true, [EXTENT_GROUPS] = true, [EXTENT_FILTERS] = true},
    };
    return spans[id][along];
}

extent tensor_outer_extent(tensor_id id)
{
    return id == TENSOR_W ? EXTENT_FILTERS : EXTENT_IMAGES;
}

int64_t problem_extent(const convrig_problem *problem, extent along)
{
    const int64_t all[EXTENT_COUNT] = {problem->n, problem->groups, problem->k / problem->groups,
                                       problem->c / problem->groups};
    return all[along];
}

void problem_set_extent(convrig_problem *problem, extent along, int64_t size)
{
    int64_t sizes[EXTENT_COUNT];
    for (extent each = 0; each < EXTENT_COUNT; each++)
        sizes[each] = each == along ? size : problem_extent(problem, each);
    problem->n = sizes[EXTENT_IMAGES];
    problem->groups = sizes[EXTENT_GROUPS];
    problem->k = problem->groups * sizes[EXTENT_FILTERS];
    problem->c = problem->groups * sizes[EXTENT_CHANNELS];
}

axis_view problem_view(const convrig_problem *problem, tensor_id id, extent along)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    axis_view view = {1, problem_extent(problem, along), dims[2] * dims[3]};
    for (extent each = 0; each < EXTENT_COUNT; each++)
        if (each != along && tensor_spans(id, each))
            *(each < along ? &view.outers : &view.inners) *= problem_extent(problem, each);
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
    return problem_extent(problem, roles->summed) * dims[2] * dims[3];
}

/* The outputs along one axis for which no tap falls on padding, or 1. */
static int64_t clear_outputs(int64_t outputs, int64_t stride, int64_t before, int64_t after)
{
    return max64(outputs - divide_up(before, stride) - divide_up(after, stride), 1);
}

int64_t problem_shortest_reduction(const convrig_problem *p)
{
    const direction_roles *roles = problem_roles(p);
    int64_t one_tap = problem_extent(p, roles->summed);
    if (roles->filter != TENSOR_Y)
        return one_tap;
    return one_tap * clear_outputs(p->p, p->stride_h, p->pad_top, p->pad_bottom) *
           clear_outputs(p->q, p->stride_w, p->pad_left, p->pad_right);
}

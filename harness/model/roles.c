#include "model/roles.h"

#include "base/numbers.h"

const direction_roles *problem_roles(const conv_problem *problem)
{
    return named_row(direction_names, problem->direction)->facts;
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

int64_t problem_size(const conv_problem *problem, conv_dim along)
{
    const int64_t all[DIM_COUNT] = {problem->n, problem->groups, problem->k / problem->groups,
                                    problem->c / problem->groups};
    return all[along];
}

void problem_set_size(conv_problem *problem, conv_dim along, int64_t size)
{
    int64_t sizes[DIM_COUNT];
    for (conv_dim each = 0; each < DIM_COUNT; each++)
        sizes[each] = each == along ? size : problem_size(problem, each);
    problem->n = sizes[DIM_IMAGES];
    problem->groups = sizes[DIM_GROUPS];
    problem->k = problem->groups * sizes[DIM_FILTERS];
    problem->c = problem->groups * sizes[DIM_CHANNELS];
}

axis_view problem_view(const conv_problem *problem, tensor_id id, conv_dim along)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    axis_view view = {1, problem_size(problem, along), dims[2] * dims[3]};
    for (conv_dim each = 0; each < DIM_COUNT; each++)
        if (each != along && tensor_spans(id, each))
            *(each < along ? &view.outers : &view.inners) *= problem_size(problem, each);
    return view;
}

bool problem_has(const conv_problem *problem, tensor_id id)
{
    return id != TENSOR_BIAS || problem->bias;
}

bool problem_reads(const conv_problem *problem, tensor_id id)
{
    return problem_has(problem, id) && id != problem_output(problem);
}

tensor_id problem_output(const conv_problem *problem)
{
    return problem_roles(problem)->output;
}

uint64_t problem_tensor_type(const conv_problem *problem, tensor_id id)
{
    return id == problem_output(problem) ? problem->output_dtype : problem->dtype;
}

const char *problem_tensor_name(const conv_problem *problem, tensor_id id)
{
    return problem_roles(problem)->names[id];
}

double problem_bytes(const conv_problem *problem)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        int64_t dims[4];
        problem_dims(problem, id, dims);
        if (problem_has(problem, id))
            bytes += (double)(dims[0] * dims[1] * dims[2] * dims[3]) *
                     (double)convrig_type_size(problem_tensor_type(problem, id));
    }
    return bytes;
}

int64_t problem_reduction(const conv_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t dims[4];
    problem_dims(problem, roles->filter, dims);
    return problem_size(problem, roles->summed) * dims[2] * dims[3];
}

/* The outputs along one axis for which no tap falls on padding, or 1. */
static int64_t clear_outputs(const conv_axis *axis)
{
    return max64(axis->output - divide_up(axis->pad_before, axis->stride) -
                     divide_up(axis->pad_after, axis->stride),
                 1);
}

int64_t problem_shortest_reduction(const conv_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t terms = problem_size(problem, roles->summed);
    for (int i = 0; roles->filter == TENSOR_Y && i < SPATIAL_AXES; i++)
        terms *= clear_outputs(&problem->axes[i]);
    return terms;
}

#include "model/roles.h"

#include "base/numbers.h"

const direction_roles *problem_roles(const conv_problem *problem)
{
    if (problem->transposed && problem->direction == CONVRIG_BACKWARD_WEIGHTS)
        return &transposed_backward_weights;
    return named_row(direction_names, problem->direction)->facts;
}

bool tensor_spans(tensor_id id, conv_dim along)
{
    static const bool spans[TENSOR_COUNT][DIM_COUNT] = {
        [TENSOR_X] = {[DIM_IMAGES] = true, [DIM_GROUPS] = true, [DIM_CHANNELS] = true},
        [TENSOR_W] = {[DIM_GROUPS] = true, [DIM_FILTERS] = true, [DIM_CHANNELS] = true},
        [TENSOR_BIAS] = {[DIM_GROUPS] = true, [DIM_FILTERS] = true},
        [TENSOR_Y] = {[DIM_IMAGES] = true, [DIM_GROUPS] = true, [DIM_FILTERS] = true},
        [TENSOR_SCALE] = {[DIM_GROUPS] = true, [DIM_FILTERS] = true},
        [TENSOR_RESIDUAL] = {[DIM_IMAGES] = true, [DIM_GROUPS] = true, [DIM_FILTERS] = true},
    };
    return spans[id][along];
}

conv_dim tensor_outer_dim(const conv_problem *problem, tensor_id id)
{
    return id != TENSOR_W ? DIM_IMAGES : problem->transposed ? DIM_CHANNELS : DIM_FILTERS;
}

conv_dim tensor_channel_dim(const conv_problem *problem, tensor_id id)
{
    return id == TENSOR_X || (id == TENSOR_W && !problem->transposed) ? DIM_CHANNELS : DIM_FILTERS;
}

void tensor_plane_at(const conv_problem *problem, tensor_id id, const int64_t at[DIM_COUNT],
                     int64_t plane[2])
{
    const conv_dim dims[2] = {tensor_outer_dim(problem, id), tensor_channel_dim(problem, id)};
    int grouped = id != TENSOR_W;
    for (int axis = 0; axis < 2; axis++)
        plane[axis] = tensor_spans(id, dims[axis]) ? at[dims[axis]] : 0;
    plane[grouped] += at[DIM_GROUPS] * problem_size(problem, dims[grouped]);
}

void tensor_plane_indices(const conv_problem *problem, tensor_id id, int64_t outer, int64_t channel,
                          int64_t at[DIM_COUNT])
{
    conv_dim outer_dim = tensor_outer_dim(problem, id),
             channel_dim = tensor_channel_dim(problem, id);
    conv_dim grouped = id == TENSOR_W ? outer_dim : channel_dim;
    memset(at, 0, DIM_COUNT * sizeof *at);
    at[outer_dim] = outer;
    at[channel_dim] = channel;
    at[DIM_GROUPS] = at[grouped] / problem_size(problem, grouped);
    at[grouped] %= problem_size(problem, grouped);
}

tensor_id problem_padded_tensor(const conv_problem *problem)
{
    return problem->transposed ? TENSOR_Y : TENSOR_X;
}

conv_axis problem_window_axis(const conv_problem *problem, int axis)
{
    const conv_axis *own = &problem->axes[axis];
    if (!problem->transposed)
        return *own;
    return (conv_axis){own->output,
                       own->filter,
                       own->input,
                       own->stride,
                       own->dilation,
                       own->pad_before,
                       own->pad_after - own->output_padding};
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

static int64_t pixels_of(const conv_problem *problem, tensor_id id)
{
    int64_t dims[TENSOR_AXES];
    problem_dims(problem, id, dims);
    return dims[AXIS_DEPTH] * dims[AXIS_ROW] * dims[AXIS_COLUMN];
}

axis_view problem_view(const conv_problem *problem, tensor_id id, conv_dim along)
{
    axis_view view = {1, problem_size(problem, along), pixels_of(problem, id)};
    conv_dim innermost = tensor_channel_dim(problem, id);
    for (conv_dim each = 0; each < DIM_COUNT; each++) {
        bool outside = along == innermost || (each != innermost && each < along);
        if (each != along && tensor_spans(id, each))
            *(outside ? &view.outers : &view.inners) *= problem_size(problem, each);
    }
    return view;
}

int64_t problem_elements(const conv_problem *problem, tensor_id id)
{
    axis_view view = problem_view(problem, id, DIM_GROUPS);
    return view.outers * view.length * view.inners;
}

bool problem_has(const conv_problem *problem, tensor_id id)
{
    return id == TENSOR_BIAS    ? problem->bias
           : id == TENSOR_SCALE ? problem->scale
                                : id != TENSOR_RESIDUAL || problem->residual;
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
    const convrig_problem of_type = {.needs = problem->dtype};
    if (id == problem_output(problem) || id == TENSOR_RESIDUAL)
        return problem->output_dtype;
    if (tensor_is_per_channel(id))
        return id == TENSOR_SCALE ? CONVRIG_F32 : convrig_bias_type(&of_type);
    return id == TENSOR_W ? convrig_weight_type(&of_type) : problem->dtype;
}

double problem_zero_point(const conv_problem *problem, tensor_id id)
{
    return id == TENSOR_X                            ? problem->zero_point_input
           : id == TENSOR_Y || id == TENSOR_RESIDUAL ? problem->zero_point_output
                                                     : 0;
}

uint64_t problem_narrow_type(const conv_problem *problem)
{
    if (!(problem->dtype & FP8_TYPES))
        return problem->dtype;
    return problem->output_dtype == CONVRIG_F32 ? CONVRIG_F16 : problem->output_dtype;
}

const char *problem_tensor_name(const conv_problem *problem, tensor_id id)
{
    return problem_roles(problem)->names[id];
}

double problem_bytes(const conv_problem *problem)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        if (problem_has(problem, id))
            bytes += (double)problem_elements(problem, id) *
                     (double)convrig_type_size(problem_tensor_type(problem, id));
    return bytes;
}

int64_t problem_reduction(const conv_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    return problem_size(problem, roles->summed) * pixels_of(problem, roles->filter);
}

/* The window's positions along one axis at which no tap falls on padding, or 1. */
static int64_t clear_windows(conv_axis axis)
{
    return max64(axis.output - divide_up(axis.pad_before, axis.stride) -
                     divide_up(max64(axis.pad_after, 0), axis.stride),
                 1);
}

int64_t problem_shortest_reduction(const conv_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    int64_t terms = problem_size(problem, roles->summed);
    for (int i = 0; roles->output == TENSOR_W && i < SPATIAL_AXES; i++)
        terms *= clear_windows(problem_window_axis(problem, i));
    return terms;
}

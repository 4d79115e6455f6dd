#include "session/traits/variants.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "model/roles.h"

void problem_list_add(problem_list *list, conv_problem problem)
{
    for (conv_axis *axis = problem.axes; axis < problem.axes + SPATIAL_AXES; axis++) {
        if (axis->input < 1)
            return;
        int64_t most = problem.transposed ? max64(axis->stride, axis->dilation) - 1 : 0;
        axis->output_padding = min64(axis->output_padding, most);
    }
    if (!problem_is_consistent(&problem) ||
        !problem_complete(&problem, &(problem_part){0}, &(error){0}))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (problem_equal(&list->items[i], &problem))
            return;
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = problem;
}

/* The least that gives the axis its output. */
static int64_t input_needed(const conv_axis *axis)
{
    return (axis->output - 1) * axis->stride + axis_reach(axis) - axis->pad_before -
           axis->pad_after;
}

/* Inputs past the last window stay, as far as the stride allows. */
static void fit_input(conv_axis *axis, const conv_axis *original)
{
    int64_t unread = original->input - input_needed(original);
    axis->input = input_needed(axis) + min64(unread, axis->stride - 1);
}

void problem_list_add_window(problem_list *list, const conv_problem *original, conv_problem changed)
{
    conv_problem fitted = changed;
    for (int i = 0; !changed.transposed && i < SPATIAL_AXES; i++)
        fit_input(&fitted.axes[i], &original->axes[i]);
    problem_list_add(list, fitted);
    problem_list_add(list, changed);
}

static const conv_dim dims[] = {[SIZE_IMAGES] = DIM_IMAGES,
                                [SIZE_CHANNELS] = DIM_CHANNELS,
                                [SIZE_FILTERS] = DIM_FILTERS,
                                [SIZE_GROUPS] = DIM_GROUPS};

static int axis_of(size_id which)
{
    return (int)(which == SIZE_TAPS ? SIZE_COLUMNS : which) - SIZE_SLICES;
}

int64_t size_of(const conv_problem *problem, size_id which)
{
    if (which < SIZE_SLICES)
        return problem_size(problem, dims[which]);
    conv_axis axis = problem_window_axis(problem, axis_of(which));
    return which == SIZE_TAPS ? axis.filter : axis.output;
}

bool has_size(const conv_problem *problem, size_id which)
{
    return which == SIZE_GROUPS ? problem->groups > 1
                                : which != SIZE_SLICES || problem_is_3d(problem);
}

conv_problem with_size(conv_problem problem, size_id which, int64_t size)
{
    if (which < SIZE_SLICES) {
        problem_set_size(&problem, dims[which], size);
        return problem;
    }
    conv_axis *axis = &problem.axes[axis_of(which)], original = *axis;
    *(which == SIZE_TAPS   ? &axis->filter
      : problem.transposed ? &axis->input
                           : &axis->output) = size;
    if (problem.transposed)
        axis->output += (axis->input - original.input) * axis->stride + axis_reach(axis) -
                        axis_reach(&original);
    else
        fit_input(axis, &original);
    return problem;
}

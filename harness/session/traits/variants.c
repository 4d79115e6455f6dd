#include "session/traits/variants.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "model/roles.h"

void problem_list_add(problem_list *list, conv_problem problem)
{
    if (problem.height.input < 1 || problem.width.input < 1 ||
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
    return (axis->output - 1) * axis->stride + (axis->filter - 1) * axis->dilation + 1 -
           axis->pad_before - axis->pad_after;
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
    for (int i = 0; i < SPATIAL_AXES; i++)
        fit_input(&fitted.axes[i], &original->axes[i]);
    problem_list_add(list, fitted);
    problem_list_add(list, changed);
}

static const conv_dim dims[] = {[SIZE_IMAGES] = DIM_IMAGES,
                                [SIZE_CHANNELS] = DIM_CHANNELS,
                                [SIZE_FILTERS] = DIM_FILTERS,
                                [SIZE_GROUPS] = DIM_GROUPS};

int64_t size_of(const conv_problem *problem, size_id which)
{
    if (which < SIZE_ROWS)
        return problem_size(problem, dims[which]);
    const conv_axis *axis = &problem->axes[which != SIZE_ROWS];
    return which == SIZE_TAPS ? axis->filter : axis->output;
}

conv_problem with_size(conv_problem problem, size_id which, int64_t size)
{
    if (which < SIZE_ROWS) {
        problem_set_size(&problem, dims[which], size);
        return problem;
    }
    conv_axis *axis = &problem.axes[which != SIZE_ROWS], original = *axis;
    *(which == SIZE_TAPS ? &axis->filter : &axis->output) = size;
    fit_input(axis, &original);
    return problem;
}

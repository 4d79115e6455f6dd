#include "check/taps.h"

#include "base/numbers.h"

bool taps_see_padding(const conv_problem *problem, const int64_t at[TENSOR_AXES])
{
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis axis = problem_window_axis(problem, i);
        int64_t first = at[AXIS_DEPTH + i] * axis.stride - axis.pad_before;
        if (first < 0 || first + axis_reach(&axis) > axis.input)
            return true;
    }
    return false;
}

/* 0, 1, or 2 for more. */
static int taps_reaching(const conv_axis *axis, int64_t position)
{
    int64_t padded = position + axis->pad_before;
    int64_t first = max64(divide_up(padded - axis_reach(axis) + 1, axis->stride), 0);
    int count = 0;
    for (int64_t window = min64(padded / axis->stride, axis->output - 1);
         window >= first && count < 2; window--)
        count += (padded - window * axis->stride) % axis->dilation == 0;
    return count;
}

bool taps_overlap(const conv_problem *problem, const int64_t at[TENSOR_AXES])
{
    int count = 1;
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis axis = problem_window_axis(problem, i);
        count *= taps_reaching(&axis, at[AXIS_DEPTH + i]);
    }
    return count > 1;
}

int64_t taps_count_overlaps(const conv_problem *problem)
{
    int64_t reached = 1, reached_once = 1;
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis axis = problem_window_axis(problem, i);
        int64_t positions[3] = {0};
        for (int64_t position = 0; position < axis.input; position++)
            positions[taps_reaching(&axis, position)]++;
        reached *= positions[1] + positions[2];
        reached_once *= positions[1];
    }
    return reached - reached_once;
}

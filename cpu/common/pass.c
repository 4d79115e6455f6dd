#include "common/pass.h"

#include "common/axis.h"

#include <convrig/layout.h>

static pass_axis forward_axis(axis along)
{
    return (pass_axis){.inputs = along.inputs,
                       .outputs = along.outputs,
                       .taps = along.taps,
                       .origin = -along.pad,
                       .stride = along.stride,
                       .dilation = along.dilation,
                       .tap_step = 1,
                       .target_step = 1,
                       .target_size = along.outputs};
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The taps are listed last first, so that their inputs rise as they do in a forward pass. */
static pass_axis backward_axis(axis along, int64_t phase)
{
    int64_t stride = along.stride, divisor = common_divisor(stride, along.dilation);
    int64_t last = along.taps - 1, reach = phase + along.pad - last * along.dilation;
    for (; last >= 0 && reach % stride; last--)
        reach += along.dilation;
    return (pass_axis){.inputs = along.outputs,
                       .outputs = ceil_div(along.inputs - phase, stride),
                       .taps = ceil_div(last + 1, stride / divisor),
                       .origin = reach / stride,
                       .stride = 1,
                       .dilation = along.dilation / divisor,
                       .first_tap = last,
                       .tap_step = -stride / divisor,
                       .first_target = phase,
                       .target_step = stride,
                       .target_size = along.inputs};
}

static int64_t phases(axis along)
{
    return min(along.stride, along.inputs);
}

int64_t pass_count(const convrig_problem *problem)
{
    if (!(problem->needs & CONVRIG_BACKWARD_DATA))
        return 1;
    return phases(depth_of(problem)) * phases(height_of(problem)) * phases(width_of(problem));
}

pass pass_at(const convrig_problem *problem, int64_t index)
{
    const axis deep = depth_of(problem), down = height_of(problem), across = width_of(problem);
    if (!(problem->needs & CONVRIG_BACKWARD_DATA))
        return (pass){problem->n,         problem->groups,    problem->c,          problem->k,
                      forward_axis(deep), forward_axis(down), forward_axis(across)};
    int64_t row = index / phases(across);
    return (pass){problem->n,
                  problem->groups,
                  problem->k,
                  problem->c,
                  backward_axis(deep, row / phases(down)),
                  backward_axis(down, row % phases(down)),
                  backward_axis(across, index % phases(across))};
}

static pass_axis copying_axis(int64_t size)
{
    return forward_axis((axis){size, size, .taps = 1, .stride = 1, .dilation = 1});
}

pass pass_over_dy(const convrig_problem *problem)
{
    return (pass){problem->n,
                  problem->groups,
                  problem->k,
                  problem->k,
                  copying_axis(problem->o),
                  copying_axis(problem->p),
                  copying_axis(problem->q)};
}

filter_tap pass_tap(const pass *shape, int64_t tap)
{
    const pass_axis *deep = &shape->deep, *down = &shape->down, *across = &shape->across;
    int64_t row = tap / across->taps;
    return (filter_tap){deep->first_tap + row / down->taps * deep->tap_step,
                        down->first_tap + row % down->taps * down->tap_step,
                        across->first_tap + tap % across->taps * across->tap_step};
}

int64_t pass_weight_offset(const convrig_problem *problem, int64_t filter, int64_t channel,
                           filter_tap at)
{
    if (!(problem->needs & CONVRIG_BACKWARD_DATA))
        return convrig_w_offset_3d(problem, filter, channel, at.t, at.r, at.s);
    int64_t channels = problem->c / problem->groups, filters = problem->k / problem->groups;
    return convrig_w_offset_3d(problem, filter / channels * filters + channel, filter % channels,
                               at.t, at.r, at.s);
}

#include "im2col/pass.h"

#include "common/numbers.h"

static pass_axis forward_axis(int64_t inputs, int64_t outputs, int64_t taps, int64_t pad,
                              int64_t stride, int64_t dilation)
{
    return (pass_axis){inputs, outputs, taps, -pad, stride, dilation, 0, 1, 0, 1, outputs};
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

static pass_axis backward_axis(const pass_axis *forward, int64_t phase)
{
    int64_t stride = forward->stride, divisor = common_divisor(stride, forward->dilation);
    int64_t first = 0, reach = phase - forward->origin;
    for (; first < forward->taps && reach % stride; first++)
        reach -= forward->dilation;
    return (pass_axis){.inputs = forward->outputs,
                       .outputs = ceil_div(forward->inputs - phase, stride),
                       .taps = ceil_div(forward->taps - first, stride / divisor),
                       .origin = reach / stride,
                       .stride = 1,
                       .dilation = -forward->dilation / divisor,
                       .first_tap = first,
                       .tap_step = stride / divisor,
                       .first_target = phase,
                       .target_step = stride,
                       .target_size = forward->inputs};
}

int64_t pass_count(const convrig_problem *problem)
{
    return problem->needs & CONVRIG_BACKWARD_DATA
               ? min(problem->stride_h, problem->h) * min(problem->stride_w, problem->w)
               : 1;
}

pass pass_at(const convrig_problem *problem, int64_t index)
{
    pass_axis down = forward_axis(problem->h, problem->p, problem->r, problem->pad_top,
                                  problem->stride_h, problem->dilation_h);
    pass_axis across = forward_axis(problem->w, problem->q, problem->s, problem->pad_left,
                                    problem->stride_w, problem->dilation_w);
    if (!(problem->needs & CONVRIG_BACKWARD_DATA))
        return (pass){problem->n, problem->groups, problem->c, problem->k, down, across};
    int64_t phases_across = min(problem->stride_w, problem->w);
    down = backward_axis(&down, index / phases_across);
    across = backward_axis(&across, index % phases_across);
    return (pass){problem->n, problem->groups, problem->k, problem->c, down, across};
}

pass pass_over_dy(const convrig_problem *problem)
{
    pass_axis down = forward_axis(problem->p, problem->p, 1, 0, 1, 1);
    pass_axis across = forward_axis(problem->q, problem->q, 1, 0, 1, 1);
    return (pass){problem->n, problem->groups, problem->k, problem->k, down, across};
}

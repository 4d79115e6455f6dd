/* Kernels that are right in unusual ways. None may ever fail. */
#include "zoo.h"

#include <stdlib.h>

static void winograd(const convrig_call *call, int tile, bool narrow)
{
    winograd_convolve(call, tile, narrow, call->problem->c / call->problem->groups);
}

static void winograd_2(const convrig_call *call, plan_state *state)
{
    winograd(call, 2, false);
}

static void winograd_4(const convrig_call *call, plan_state *state)
{
    winograd(call, 4, false);
}

static void winograd_6(const convrig_call *call, plan_state *state)
{
    winograd(call, 6, false);
}

static void narrow_winograd(const convrig_call *call, plan_state *state)
{
    winograd(call, 4, true);
}

/* Keeps its own copy of the weights, uses every byte of its workspace, and writes -0 for zero. */
static void keep_weights(const convrig_call *call, plan_state *state)
{
    state->kept = state->kept ? state->kept : malloc(w_bytes(call->problem));
    if (state->kept)
        memcpy(state->kept, call->w, w_bytes(call->problem));
}

static void use_every_freedom(const convrig_call *call, plan_state *state)
{
    convrig_call packed = *call;
    packed.w = state->kept;
    memset(call->workspace, 1, ((const specimen *)call->user)->workspace_bytes);
    plain_convolve(&packed, state);
    uint64_t type = convrig_output_type(call->problem);
    for (int64_t i = 0, count = y_elements(call->problem); i < count; i++)
        if (convrig_load(type, call->y, i) == 0)
            convrig_store(type, call->y, i, -0.0f);
}

const specimen right_specimens[] = {
    {"right-plain", .extras = CONVRIG_RELU},
    {"right-gradient", .extras = BOTH_GRADIENTS},
    {"right-reversed-sum", .sum = sum_reversed},
    {"right-pairwise-sum", .sum = sum_pairwise},
    {"right-split-sum", .sum = sum_split},
    {"right-tensor-core", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .sum = sum_tensor_core},
    {"right-every-freedom", .workspace_bytes = 1001, .pack = keep_weights,
     .run = use_every_freedom},
    {"right-tf32", .dtypes = CONVRIG_F32, .math = CONVRIG_MATH_TF32, .sum = sum_tf32_truncated},
    {"right-late-bias", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .math = CONVRIG_MATH_LATE_BIAS,
     .finish = finish_late_bias},
    {"right-narrow-sum", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .math = CONVRIG_MATH_NARROW_SUM,
     .sum = sum_narrow},
    {"right-unordered", .math = CONVRIG_MATH_UNORDERED, .sum = sum_from_a_moving_start},
    {"right-winograd-2", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_2},
    {"right-winograd-4", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_4},
    {"right-winograd-6", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_6},
    {"right-narrow-winograd", .dtypes = CONVRIG_F16 | CONVRIG_BF16,
     .math = CONVRIG_MATH_TRANSFORM | CONVRIG_MATH_NARROW_SUM, .takes = winograd_takes,
     .run = narrow_winograd},
    {0},
};

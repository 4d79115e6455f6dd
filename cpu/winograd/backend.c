/* cpu-winograd: 3x3 filters at stride 1. See winograd.h. */
#include "common/options.h"
#include "direct/direct.h"
#include "winograd/winograd.h"

#include <stdlib.h>

/* With fewer input channels, the transforms cost more than they save. */
enum { MIN_CHANNELS = 8 };

typedef struct {
    bool transforms;
    winograd_state winograd;
    direct_state direct;
} either_state;

static bool has_its_shape(const convrig_problem *problem)
{
    return problem->r == 3 && problem->s == 3 && problem->stride_h == 1 && problem->stride_w == 1 &&
           problem->dilation_h == 1 && problem->dilation_w == 1;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options, ISA_OPTIONS "," CACHE_OPTIONS ",transform=always", plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    if (!has_its_shape(call->problem))
        return plan_note(plan, CONVRIG_UNSUPPORTED, "takes 3x3 filters at stride 1, undilated");
    either_state *state = plan->state = malloc(sizeof *state);
    if (!state)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    state->transforms =
        call->problem->c >= MIN_CHANNELS || option_is_set(call->options, "transform=always");
    convrig_status status = state->transforms ? winograd_prepare(&state->winograd, call, set, plan)
                                              : direct_prepare(&state->direct, call, set, plan);
    if (status != CONVRIG_OK)
        free(state);
    return status;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    const either_state *state = plan->state;
    if (state->transforms)
        winograd_pack(&state->winograd, call);
    else
        direct_pack(&state->direct, call);
    return CONVRIG_OK;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const either_state *state = plan->state;
    if (state->transforms)
        winograd_run(&state->winograd, call);
    else
        direct_run(&state->direct, call);
    return CONVRIG_OK;
}

static void release(convrig_plan *plan)
{
    either_state *state = plan->state;
    if (state->transforms)
        winograd_free(&state->winograd);
    else
        direct_free(&state->direct);
    free(state);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "cpu-winograd",
        .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BIAS |
                 CONVRIG_RELU | CONVRIG_F32_OUTPUT,
        .layout = CONVRIG_NC1HWC0,
        .memory = CONVRIG_HOST,
        .prepare = prepare,
        .pack_weights = pack_weights,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}

/* cpu-direct: a register-blocked direct convolution in NC1HWC0. See plan.h. */
#include "common/options.h"
#include "direct/direct.h"

#include <stdlib.h>

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options, ISA_OPTIONS "," CACHE_OPTIONS, plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    plan->state = malloc(sizeof(direct_state));
    if (!plan->state)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    convrig_status status = direct_prepare(plan->state, call, set, plan);
    if (status != CONVRIG_OK)
        free(plan->state);
    return status;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    direct_pack(plan->state, call);
    return CONVRIG_OK;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    direct_run(plan->state, call);
    return CONVRIG_OK;
}

static void release(convrig_plan *plan)
{
    direct_free(plan->state);
    free(plan->state);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "cpu-direct",
        .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_EPILOGUES |
                 CONVRIG_GROUPS | CONVRIG_F32_OUTPUT | CONVRIG_3D | CONVRIG_TRANSPOSED,
        .layout = CONVRIG_NC1HWC0,
        .memory = CONVRIG_HOST,
        .prepare = prepare,
        .pack_weights = pack_weights,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}

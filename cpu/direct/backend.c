/* cpu-direct: a register-blocked direct convolution in NC1HWC0. See plan.h. */
#include "common/memory.h"
#include "common/options.h"
#include "direct/depthwise.h"
#include "direct/direct.h"

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options, ISA_OPTIONS "," CACHE_OPTIONS, plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    convrig_status status = method_prepare(&depthwise_method, call, set, 0, plan);
    return status == CONVRIG_UNSUPPORTED ? method_prepare(&direct_method, call, set, 0, plan)
                                         : status;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {METHOD_BACKEND, .name = "cpu-direct",
                                            .takes = DIRECT_FORWARD_TAKES, .prepare = prepare};
    return index == 0 ? &backend : NULL;
}

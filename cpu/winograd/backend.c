/* cpu-winograd: 3x3 filters at stride 1. See winograd.h. */
#include "common/memory.h"
#include "common/options.h"
#include "direct/direct.h"
#include "winograd/winograd.h"

/* With fewer input channels, the transforms cost more than they save. */
enum { MIN_CHANNELS = 8 };

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options, ISA_OPTIONS "," CACHE_OPTIONS ",transform=always", plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    const convrig_problem *problem = call->problem;
    if (problem->r != 3 || problem->s != 3 || problem->stride_h * problem->stride_w > 1 ||
        problem->dilation_h * problem->dilation_w > 1)
        return plan_note(plan, CONVRIG_UNSUPPORTED, "takes 3x3 filters at stride 1, undilated");
    bool transforms =
        problem->c >= MIN_CHANNELS || option_is_set(call->options, "transform=always");
    return method_prepare(transforms ? &winograd_4x4_method : &direct_method, call, set, 0, plan);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {METHOD_BACKEND, .name = "cpu-winograd",
                                            .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 |
                                                     CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_RELU |
                                                     CONVRIG_F32_OUTPUT,
                                            .prepare = prepare};
    return index == 0 ? &backend : NULL;
}

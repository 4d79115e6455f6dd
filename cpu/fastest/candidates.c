#include "fastest/candidates.h"

#include "common/options.h"
#include "direct/depthwise.h"
#include "direct/direct.h"
#include "gradient/gradient.h"
#include "im2col/im2col.h"
#include "winograd/winograd.h"

static const method *const methods[] = {
    &depthwise_method,     &winograd_method,          &direct_bf16_method, &direct_method,
    &bf16_gradient_method, &winograd_gradient_method, &gradient_method,    &im2col_method};
enum { LAST_METHOD = sizeof methods / sizeof(method *) - 1 };

int candidate_variants(candidate of)
{
    return methods[of.method]->variants;
}

convrig_status candidate_prepare(candidate of, const convrig_call *call, isa set,
                                 convrig_plan *plan)
{
    if (call->problem->needs & ~methods[of.method]->takes)
        return CONVRIG_UNSUPPORTED;
    convrig_status status = method_prepare(methods[of.method], call, set, of.variant, plan);
    if (status != CONVRIG_OK || !plan->math || !option_is_set(call->options, "math=strict"))
        return status;
    method_release(plan);
    return CONVRIG_UNSUPPORTED;
}

/* im2col takes everything, and is a candidate only where there is no other. Nor can any method
 * compete with the depthwise one on its own layers. */
static int last_method_after(candidate found, const convrig_problem *problem)
{
    if (found.variant < 0)
        return LAST_METHOD;
    return methods[found.method] == &depthwise_method && is_depthwise(problem) ? found.method
                                                                               : LAST_METHOD - 1;
}

convrig_status candidate_next(candidate *at, const convrig_call *call, isa set, convrig_plan *plan)
{
    const int last = last_method_after(*at, call->problem);
    for (; at->method <= last; *at = (candidate){at->method + 1, -1})
        while (++at->variant < methods[at->method]->variants) {
            convrig_status status = candidate_prepare(*at, call, set, plan);
            if (status != CONVRIG_UNSUPPORTED)
                return status;
        }
    return CONVRIG_UNSUPPORTED;
}

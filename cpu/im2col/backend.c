/* cpu-im2col: im2col and OpenBLAS's sgemm, tile by tile, in NC1HWC0. See pass.h and tiling.h. */
#include "common/memory.h"
#include "common/options.h"
#include "direct/depthwise.h"
#include "im2col/im2col.h"

/* A depthwise layer has no matrix product, and would use each gathered value only once. So the
 * depthwise kernel multiplies its patches where they lie, if the weights may be packed beforehand.
 */
static bool multiplies_in_place(const convrig_call *call)
{
    return is_depthwise(call->problem) && !(call->problem->needs & ~depthwise_method.takes) &&
           !option_is_set(call->options, "pack=in-run");
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options,
                       "isa=portable,isa=avx2,isa=avx512,isa=neon,pack=in-run," CACHE_OPTIONS,
                       plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    if (multiplies_in_place(call) &&
        method_prepare(&depthwise_method, call, set, 0, plan) == CONVRIG_OK)
        return CONVRIG_OK;
    return method_prepare(&im2col_method, call, set, 0, plan);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {METHOD_BACKEND, .name = "cpu-im2col",
                                            .takes = IM2COL_TAKES, .prepare = prepare};
    return index == 0 ? &backend : NULL;
}

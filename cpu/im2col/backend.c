/* cpu-im2col: im2col and OpenBLAS's sgemm, tile by tile, in NC1HWC0. See pass.h and tiling.h. */
#include "common/memory.h"
#include "common/options.h"
#include "im2col/im2col.h"

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options,
                       "isa=portable,isa=avx2,isa=avx512,isa=neon,pack=in-run," CACHE_OPTIONS,
                       plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    return method_prepare(&im2col_method, call, set, 0, plan);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {METHOD_BACKEND, .name = "cpu-im2col",
                                            .takes = IM2COL_TAKES, .prepare = prepare};
    return index == 0 ? &backend : NULL;
}

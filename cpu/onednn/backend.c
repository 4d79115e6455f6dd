/* onednn: the library that the CPU backends are measured against. It works in NHWC, the only one of
 * convrig's layouts for which oneDNN generates kernels on both AVX2 and AVX-512. */
#include "common/options.h"
#include "onednn/choose.h"

#include <oneapi/dnnl/dnnl_debug.h>

#include <omp.h>
#include <stdlib.h>

static convrig_status report(dnnl_status_t status, convrig_plan *plan)
{
    return status == dnnl_success
               ? CONVRIG_OK
               : plan_note(plan, CONVRIG_ERROR, "oneDNN says %s", dnnl_status2str(status));
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    if (!options_check(call->options, "tune=on,tune=off", plan))
        return CONVRIG_ERROR;
    convolution *chosen = malloc(sizeof *chosen);
    if (!chosen)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    omp_set_num_threads(call->threads);
    int tried;
    dnnl_status_t status = convolution_choose(chosen, call->problem, dnnl_nhwc, dnnl_nhwc,
                                              !option_is_set(call->options, "tune=off"), &tried);
    if (status != dnnl_success) {
        free(chosen);
        return status == dnnl_unimplemented
                   ? plan_note(plan, CONVRIG_UNSUPPORTED,
                               "oneDNN has no kernel for this type and shape on this processor")
                   : report(status, plan);
    }
    plan->state = chosen;
    plan->workspace_bytes = chosen->scratchpad_bytes;
    const dnnl_version_t *version = dnnl_version();
    return plan_note(plan, CONVRIG_OK, "%s, best of %d; oneDNN %d.%d.%d", chosen->name, tried,
                     version->major, version->minor, version->patch);
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    omp_set_num_threads(call->threads);
    return report(convolution_pack(plan->state, call), plan);
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    omp_set_num_threads(call->threads);
    return report(convolution_run(plan->state, call), plan);
}

static void release(convrig_plan *plan)
{
    convolution_destroy(plan->state);
    free(plan->state);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "onednn",
        .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD |
                 CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_BIAS | CONVRIG_RELU |
                 CONVRIG_GROUPS | CONVRIG_F32_OUTPUT,
        .layout = CONVRIG_NHWC,
        .memory = CONVRIG_HOST,
        .prepare = prepare,
        .pack_weights = pack_weights,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}

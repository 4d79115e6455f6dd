/* onednn: the library that the CPU backends are measured against. It works in NHWC, the only one of
 * convrig's layouts for which oneDNN generates kernels on both AVX2 and AVX-512. */
#include "common/options.h"
#include "onednn/choose.h"

#include <convrig/epilogue.h>

#include <oneapi/dnnl/dnnl_debug.h>

#include <omp.h>
#include <stdlib.h>

static convrig_status report(dnnl_status_t status, convrig_plan *plan)
{
    return status == dnnl_success
               ? CONVRIG_OK
               : plan_note(plan, CONVRIG_ERROR, "oneDNN says %s", dnnl_status2str(status));
}

static convrig_status explain_no_choice(dnnl_status_t status, convrig_plan *plan)
{
    if (status == dnnl_unimplemented)
        return plan_note(plan, CONVRIG_UNSUPPORTED,
                         "oneDNN has no kernel for this type and shape on this processor");
    if (status == dnnl_last_impl_reached)
        return plan_note(plan, CONVRIG_UNSUPPORTED, "oneDNN has fewer candidates for this case");
    return report(status, plan);
}

/* onednn.known.yaml matches on the start and the end of this note. */
static convrig_status name_algorithm(const choice *made, convrig_plan *plan)
{
    const dnnl_version_t *version = dnnl_version();
    return plan_note(plan, CONVRIG_OK, "%s, %s of %d; oneDNN %d.%d.%d", made->winner.name,
                     made->is_faulty ? "first faulty" : "best", made->tried ? made->tried : 1,
                     version->major, version->minor, version->patch);
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    if (!options_check(call->options,
                       "tune=on,tune=off,candidate=1,candidate=2,candidate=3,candidate=4,"
                       "candidate=5,candidate=6",
                       plan))
        return CONVRIG_ERROR;
    choice *made = malloc(sizeof *made);
    if (!made)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    omp_set_num_threads(call->threads);
    dnnl_format_tag_t layout = channels_last(call->problem);
    dnnl_status_t status = convolution_choose(made, call->problem, layout, layout,
                                              candidate_asked_for(call->options, MAX_CANDIDATES));
    if (status != dnnl_success) {
        free(made);
        return explain_no_choice(status, plan);
    }
    plan->state = made;
    plan->workspace_bytes = made->winner.scratchpad_bytes;
    return name_algorithm(made, plan);
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    const choice *made = plan->state;
    omp_set_num_threads(call->threads);
    return *made->overrun ? CONVRIG_OK : report(convolution_pack(&made->winner, call), plan);
}

/* An overrun is reported here and not by `prepare`, whose failures leave a row no algorithm. */
static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const choice *made = plan->state;
    if (*made->overrun)
        return plan_note(plan, CONVRIG_ERROR, "oneDNN's %s %s", made->winner.name, made->overrun);
    omp_set_num_threads(call->threads);
    return report(convolution_run(&made->winner, call), plan);
}

static void release(convrig_plan *plan)
{
    choice *made = plan->state;
    convolution_destroy(&made->winner);
    free(made);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "onednn",
        .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_8_BIT | CONVRIG_FORWARD |
                 CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_EPILOGUES |
                 CONVRIG_GROUPS | CONVRIG_F32_OUTPUT | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT |
                 CONVRIG_ZERO_POINTS | CONVRIG_3D | CONVRIG_TRANSPOSED,
        .layout = CONVRIG_NHWC,
        .memory = CONVRIG_HOST,
        .prepare = prepare,
        .pack_weights = pack_weights,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}

/* cudnn-5d: what cuDNN costs a user whose tensors are in NC1HWC0. Every call converts its inputs to
 * NHWC and its output back. Only weights that are an input are converted once, untimed. */
#include "common/failure.h"
#include "common/tensor_types.h"
#include "cudnn/kernels.h"
#include "cudnn/nhwc.h"

#include <stdlib.h>
#include <string.h>

/* The workspace holds x, y and any residual in NHWC, and then cuDNN's own. */
typedef struct {
    convrig_problem problem;
    convrig_plan nhwc_plan;
    image_shape x, y;
    void *weights;
} blocked_state;

/* cuDNN's tensor-core engines want 8 channels at a time, or 4 in a stem, or 16 of 8 bits. The pad
 * lanes supply them at no cost. In a grouped problem they would shift the groups. */
static int64_t channels_for_cudnn(const convrig_problem *problem)
{
    int64_t multiple = problem->groups > 1              ? 1
                       : problem->needs & CONVRIG_8_BIT ? 16
                       : problem->c <= 4                ? 4
                                                        : 8;
    return (problem->c + multiple - 1) / multiple * multiple;
}

static size_t aligned_bytes(image_shape shape)
{
    size_t bytes = (size_t)(shape.images * shape.pixels * shape.channels * shape.element_bytes);
    return (bytes + CUDNN_BACKEND_ALIGNMENT - 1) / CUDNN_BACKEND_ALIGNMENT *
           CUDNN_BACKEND_ALIGNMENT;
}

static size_t converted_bytes(const blocked_state *state)
{
    size_t like_y = state->problem.needs & CONVRIG_RESIDUAL ? 2 : 1;
    return aligned_bytes(state->x) + like_y * aligned_bytes(state->y);
}

static convrig_status set_up(blocked_state *state, const convrig_call *call, convrig_plan *plan)
{
    convrig_problem *problem = &state->problem;
    *problem = *call->problem;
    problem->c = channels_for_cudnn(call->problem);
    tensor_types types = tensor_types_of(problem);
    state->x = (image_shape){problem->n * problem->d, problem->h * problem->w, problem->c,
                             (int)convrig_type_size(types.x)};
    state->y = (image_shape){problem->n * problem->o, problem->p * problem->q, problem->k,
                             (int)convrig_type_size(types.y)};

    convrig_call nhwc_call = *call;
    nhwc_call.problem = problem;
    convrig_status status = nhwc_prepare(&nhwc_call, &state->nhwc_plan);
    memcpy(plan->note, state->nhwc_plan.note, sizeof plan->note);
    if (status != CONVRIG_OK)
        return status;
    plan->math = state->nhwc_plan.math;
    plan->workspace_bytes = converted_bytes(state) + state->nhwc_plan.workspace_bytes;

    int64_t weights =
        problem->k * problem->t * problem->r * problem->s * (problem->c / problem->groups);
    cudaError_t error = cudaMalloc(&state->weights, (size_t)weights * convrig_type_size(types.w));
    return failure_status(plan, CONVRIG_ERROR, cuda_failure(error, "allocating NHWC weights"));
}

static void release(convrig_plan *plan)
{
    blocked_state *state = plan->state;
    if (state->weights)
        warn_of(CUDA_FAILURE(cudaFree(state->weights)));
    if (state->nhwc_plan.state)
        nhwc_release(&state->nhwc_plan);
    free(state);
    plan->state = NULL;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    plan->state = calloc(1, sizeof(blocked_state));
    if (!plan->state)
        return failure_status(plan, CONVRIG_ERROR, "out of host memory");
    convrig_status status = set_up(plan->state, call, plan);
    if (status != CONVRIG_OK)
        release(plan);
    return status;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    blocked_state *state = plan->state;
    return failure_status(plan, CONVRIG_ERROR,
                          convert_weights(&state->problem, call->w, state->weights, call->stream));
}

static const char *convert_and_run(blocked_state *state, const convrig_call *call)
{
    convrig_call nhwc_call = *call;
    nhwc_call.problem = &state->problem;
    nhwc_call.w = state->weights;
    nhwc_call.x = call->workspace;
    nhwc_call.y = (char *)nhwc_call.x + aligned_bytes(state->x);
    nhwc_call.workspace =
        state->nhwc_plan.workspace_bytes ? (char *)call->workspace + converted_bytes(state) : NULL;
    if (call->residual) {
        nhwc_call.residual = (char *)nhwc_call.y + aligned_bytes(state->y);
        TRY(convert_to_nhwc(state->y, call->residual, nhwc_call.residual, call->stream));
    }
    uint64_t needs = state->problem.needs;
    if (!(needs & CONVRIG_BACKWARD_DATA))
        TRY(convert_to_nhwc(state->x, call->x, nhwc_call.x, call->stream));
    if (!(needs & CONVRIG_FORWARD))
        TRY(convert_to_nhwc(state->y, call->y, nhwc_call.y, call->stream));
    if (nhwc_run(&nhwc_call, &state->nhwc_plan) != CONVRIG_OK)
        return state->nhwc_plan.note;
    if (needs & CONVRIG_BACKWARD_DATA)
        return convert_to_nc1hwc0(state->x, nhwc_call.x, call->x, call->stream);
    if (needs & CONVRIG_BACKWARD_WEIGHTS)
        return convert_weight_gradient(&state->problem, nhwc_call.w, call->w, call->stream);
    return convert_to_nc1hwc0(state->y, nhwc_call.y, call->y, call->stream);
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    return failure_status(plan, CONVRIG_ERROR, convert_and_run(plan->state, call));
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "cudnn-5d",
        .takes = CUDNN_BACKEND_TAKES,
        .layout = CONVRIG_NC1HWC0,
        .memory = CONVRIG_CUDA,
        .prepare = prepare,
        .pack_weights = pack_weights,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}

/* cuDNN in its own fast layout, on the fastest of its plans. */
#include "cudnn/nhwc.h"

#include "common/failure.h"
#include "common/gpu.h"
#include "common/options.h"
#include "common/tune.h"
#include "cudnn/kernels.h"
#include "cudnn/plans.h"
#include "cudnn/window.h"

#include <convrig/half.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const convrig_problem *problem;
    plan_list list;
    char (*names)[32]; /* of the plans' engines */
    tune_result tuned;
} nhwc_state;

static const char *parse_policy(const char *text, plan_policy *policy)
{
    backend_option options[] = {{"math", "strict"}, {"plans", "all"}};
    TRY(options_parse(text, options, sizeof options / sizeof *options));
    const char *math = options[0].value;
    policy->allow_tf32 = strcmp(math, "tf32") == 0;
    if (!policy->allow_tf32 && strcmp(math, "strict") != 0)
        return fail("math is strict or tf32, not '%s'", math);
    int max_plans = 0;
    if (strcmp(options[1].value, "all") != 0)
        TRY(option_count(&options[1], &max_plans));
    policy->max_plans = max_plans ? (size_t)max_plans : SIZE_MAX;
    return NULL;
}

static const char *name_of(const void *state, size_t candidate)
{
    return ((const nhwc_state *)state)->names[candidate];
}

static size_t sums_bytes(const convrig_problem *problem)
{
    int64_t count = problem->n * problem->o * problem->p * problem->q * problem->k;
    return (size_t)count * convrig_type_size(unfused_type(problem));
}

/* Sums of integers that y is too narrow for lie in the workspace, after cuDNN's part. */
static bool sums_lie_apart(const cudnn_plan *plan, const convrig_problem *problem)
{
    return !plan->fused && problem->needs & CONVRIG_8_BIT_OUTPUT;
}

static size_t start_of_sums(const cudnn_plan *plan)
{
    return (plan->workspace_bytes + CUDNN_BACKEND_ALIGNMENT - 1) / CUDNN_BACKEND_ALIGNMENT *
           CUDNN_BACKEND_ALIGNMENT;
}

static size_t workspace_bytes(const void *opaque, size_t candidate)
{
    const nhwc_state *state = opaque;
    const cudnn_plan *plan = &state->list.plans[candidate];
    return sums_lie_apart(plan, state->problem) ? start_of_sums(plan) + sums_bytes(state->problem)
                                                : plan->workspace_bytes;
}

static const char *run_candidate(void *state, size_t candidate, const convrig_call *call)
{
    const cudnn_plan *plan = &((nhwc_state *)state)->list.plans[candidate];
    const convrig_problem *problem = call->problem;
    convrig_call to_cudnn = *call;
    if (sums_lie_apart(plan, problem))
        to_cudnn.y = (char *)call->workspace + start_of_sums(plan);
    if (problem->needs & CONVRIG_FORWARD && window_of(problem).crops_y)
        TRY_CUDA(cudaMemsetAsync(to_cudnn.y, 0, sums_bytes(problem), call->stream));
    TRY(graph_execute(plan->plan, plan->fused, &to_cudnn));
    if (problem->needs & CONVRIG_EPILOGUES & ~plan->fused)
        return apply_epilogue(call, to_cudnn.y);
    return NULL;
}

static void describe_choice(const nhwc_state *state, const convrig_problem *problem,
                            convrig_plan *plan)
{
    const cudnn_plan *chosen = &state->list.plans[state->tuned.winner];
    uint64_t steps = problem->needs & CONVRIG_EPILOGUES;
    const char *how = chosen->fused ? " with fused " : steps ? " then " : "";
    const char *epilogue = steps == (CONVRIG_BIAS | CONVRIG_RELU) ? "bias and ReLU"
                           : steps == CONVRIG_BIAS                ? "bias"
                           : steps == CONVRIG_RELU                ? "ReLU"
                           : steps                                ? "epilogue"
                                                                  : "";
    size_t version = cudnn.GetVersion();
    plan->workspace_bytes = workspace_bytes(state, state->tuned.winner);
    plan->math = chosen->math;
    snprintf(plan->note, sizeof plan->note, "cuDNN %zu.%zu.%zu %s%s%s, plan %zu of %zu%.150s",
             version / 10000, version / 100 % 100, version % 100,
             name_of(state, state->tuned.winner), how, epilogue, state->tuned.winner + 1,
             state->list.count, state->tuned.remarks);
}

static const char *forget_plans(nhwc_state *state)
{
    const char *failure = plans_free(&state->list);
    free(state->names);
    *state = (nhwc_state){0};
    return failure;
}

static const char *find_and_tune(nhwc_state *state, plan_policy policy, const convrig_call *call)
{
    state->problem = call->problem;
    TRY(plans_find(&state->list, call->problem, policy));
    if (state->list.count == 0)
        return NULL;
    state->names = calloc(state->list.count, sizeof *state->names);
    if (!state->names)
        return "out of host memory";
    for (size_t i = 0; i < state->list.count; i++)
        snprintf(state->names[i], sizeof state->names[i], "engine %lld",
                 (long long)state->list.plans[i].engine);
    tune_job job = {.candidates = state->list.count,
                    .state = state,
                    .name = name_of,
                    .workspace_bytes = workspace_bytes,
                    .run = run_candidate};
    return tune(&job, call, &state->tuned);
}

static convrig_status choose(nhwc_state *state, plan_policy policy, const convrig_call *call,
                             convrig_plan *plan)
{
    const char *failure = find_and_tune(state, policy, call);
    /* A finalised plan may still refuse to run. If all do, try more plans from cuDNN's ranking. */
    while (state->tuned.none_usable && state->list.count == policy.max_plans) {
        policy.max_plans *= 2;
        failure = forget_plans(state);
        failure = failure ? failure : find_and_tune(state, policy, call);
    }
    if (failure)
        return failure_status(plan, CONVRIG_ERROR, failure);
    if (state->list.count == 0) {
        const char *refusal = state->list.last_refusal;
        failure = fail("cuDNN has no plan for it%s%s", *refusal ? ": " : "", refusal);
        return failure_status(plan, CONVRIG_UNSUPPORTED, failure);
    }
    describe_choice(state, call->problem, plan);
    return CONVRIG_OK;
}

convrig_status nhwc_prepare(const convrig_call *call, convrig_plan *plan)
{
    plan_policy policy = {0};
    const char *failure = parse_policy(call->options, &policy);
    if (failure)
        return failure_status(plan, CONVRIG_ERROR, failure);
    gpu_limits gpu;
    failure = gpu_describe(&gpu);
    if (!failure)
        failure = cudnn_start();
    if (failure)
        return failure_status(plan, CONVRIG_UNAVAILABLE, failure);

    plan->state = calloc(1, sizeof(nhwc_state));
    if (!plan->state)
        return failure_status(plan, CONVRIG_ERROR, "out of host memory");
    convrig_status status = choose(plan->state, policy, call, plan);
    if (status != CONVRIG_OK)
        nhwc_release(plan);
    return status;
}

convrig_status nhwc_run(const convrig_call *call, convrig_plan *plan)
{
    nhwc_state *state = plan->state;
    return failure_status(plan, CONVRIG_ERROR, run_candidate(state, state->tuned.winner, call));
}

void nhwc_release(convrig_plan *plan)
{
    nhwc_state *state = plan->state;
    warn_of(forget_plans(state));
    free(state);
    plan->state = NULL;
}

#include "cudnn/plans.h"

#include "common/failure.h"
#include "cudnn/window.h"

#include <convrig/half.h>

#include <stdio.h>
#include <stdlib.h>

/* Later releases may know more notes than this build's header does. */
enum { MAX_NOTES = 64 };

typedef struct {
    plan_list *list;
    const convrig_problem *problem;
    plan_policy policy;
    uint64_t fused;
    descriptor graph;
} plan_search;

static bool has_note(uint64_t notes, cudnnBackendNumericalNote_t note)
{
    return notes >> note & 1;
}

static cudnnStatus_t read_engine(descriptor_pool *pool, descriptor config, int64_t *index,
                                 uint64_t *notes)
{
    descriptor engine;
    TRY_STATUS(descriptor_create(pool, CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine));
    TRY_STATUS(descriptor_get(config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                              &engine));
    TRY_STATUS(descriptor_get(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, index));
    cudnnBackendNumericalNote_t listed[MAX_NOTES];
    int64_t count = 0;
    TRY_STATUS(cudnn.BackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                         CUDNN_TYPE_NUMERICAL_NOTE, MAX_NOTES, &count, listed));
    *notes = 0;
    for (int64_t i = 0; i < count; i++)
        if (listed[i] < CUDNN_NUMERICAL_NOTE_TYPE_COUNT)
            *notes |= UINT64_C(1) << listed[i];
    return CUDNN_STATUS_SUCCESS;
}

static uint32_t declared_math(const plan_search *search, uint64_t notes)
{
    const convrig_problem *problem = search->problem;
    bool f32_inputs = problem->needs & CONVRIG_F32;
    uint32_t math = 0;
    /* cuDNN has no note for TF32, but tensor cores take f32 inputs only as TF32. */
    if (f32_inputs && has_note(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE))
        math |= CONVRIG_MATH_TF32;
    if (has_note(notes, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION))
        math |= CONVRIG_MATH_NARROW_SUM;
    /* No note gives the precision of the transformed operands, so assume that they are as narrow as
     * the inputs. */
    if (has_note(notes, CUDNN_NUMERICAL_NOTE_WINOGRAD) || has_note(notes, CUDNN_NUMERICAL_NOTE_FFT))
        math |= CONVRIG_MATH_TRANSFORM | (f32_inputs ? 0 : CONVRIG_MATH_NARROW_SUM);
    if (has_note(notes, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC))
        math |= CONVRIG_MATH_UNORDERED;
    /* Clamps give the same result before and after a rounding. */
    const uint64_t clamps = CONVRIG_RELU | CONVRIG_RELU6;
    if (problem->needs & CONVRIG_EPILOGUES & ~clamps && !search->fused &&
        convrig_type_size(unfused_type(problem)) < 4)
        math |= CONVRIG_MATH_LATE_BIAS;
    /* No note says how cuDNN computes a smooth activation, or how many bits its fp8 sums keep. */
    if (search->fused & CONVRIG_ACTIVATIONS & ~(clamps | CONVRIG_LEAKY_RELU))
        math |= CONVRIG_MATH_APPROX;
    if (problem->needs & (CONVRIG_E4M3 | CONVRIG_E5M2))
        math |= CONVRIG_MATH_FP8_SUM;
    return math;
}

/* For a step whose failure only means that cuDNN cannot do it this way. */
static bool refused(plan_list *list, cudnnStatus_t status, const char *what)
{
    const char *failure = cudnn_failure(status, what);
    if (failure)
        snprintf(list->last_refusal, sizeof list->last_refusal, "%s", failure);
    return failure != NULL;
}

static bool is_unsupported(cudnnStatus_t status)
{
    return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
}

static cudnnStatus_t finish_plan(descriptor_pool *pool, descriptor config, descriptor *plan)
{
    /* Recent releases deprecate the handle here, but earlier ones require it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    const attribute attributes[] = {
        {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &cudnn.handle},
        {CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &config},
        {0},
    };
#pragma GCC diagnostic pop
    return descriptor_build(pool, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, attributes, plan);
}

static cudnnStatus_t add_plan(const plan_search *search, descriptor config)
{
    plan_list *list = search->list;
    cudnn_plan plan = {.fused = search->fused};
    uint64_t notes;
    TRY_STATUS(read_engine(&list->pool, config, &plan.engine, &notes));
    plan.math = declared_math(search, notes);
    /* Inputs converted to a narrower type lose range as well, which no math bit allows. */
    if (has_note(notes, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
        (plan.math & CONVRIG_MATH_TF32 && !search->policy.allow_tf32))
        return CUDNN_STATUS_SUCCESS;
    /* The heuristics suggest configurations that turn out not to fit or not to compile. */
    if (refused(list, finish_plan(&list->pool, config, &plan.plan), "finishing a plan"))
        return CUDNN_STATUS_SUCCESS;
    int64_t bytes;
    TRY_STATUS(descriptor_get(plan.plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                              &bytes));
    plan.workspace_bytes = (size_t)bytes;
    cudnn_plan *plans = realloc(list->plans, (list->count + 1) * sizeof *plans);
    if (!plans)
        return CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
    plans[list->count++] = plan;
    list->plans = plans;
    return CUDNN_STATUS_SUCCESS;
}

static bool is_full(const plan_search *search)
{
    return search->list->count >= search->policy.max_plans;
}

/* `room` is an upper bound: cuDNN may return fewer results. */
static cudnnStatus_t add_results(const plan_search *search, descriptor heuristics,
                                 descriptor *configs, int64_t room)
{
    for (int64_t i = 0; i < room; i++)
        TRY_STATUS(descriptor_create(&search->list->pool, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                                     &configs[i]));
    int64_t count = 0;
    TRY_STATUS(cudnn.BackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                         CUDNN_TYPE_BACKEND_DESCRIPTOR, room, &count, configs));
    for (int64_t i = 0; i < count && !is_full(search); i++)
        TRY_STATUS(add_plan(search, configs[i]));
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t add_suggestions(plan_search *search, cudnnBackendHeurMode_t mode)
{
    descriptor_pool *pool = &search->list->pool;
    if (!search->graph) {
        descriptor graph;
        TRY_STATUS(graph_build(pool, search->problem, search->fused, &graph));
        search->graph = graph;
    }
    const attribute attributes[] = {
        {CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &search->graph},
        {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode},
        {0},
    };
    descriptor heuristics;
    TRY_STATUS(
        descriptor_build(pool, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, attributes, &heuristics));
    int64_t room = 0;
    TRY_STATUS(cudnn.BackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                         CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &room, NULL));
    if (room == 0)
        return CUDNN_STATUS_SUCCESS;
    descriptor *configs = calloc((size_t)room, sizeof *configs);
    if (!configs)
        return CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
    cudnnStatus_t status = add_results(search, heuristics, configs, room);
    free(configs);
    return status;
}

const char *plans_find(plan_list *list, const convrig_problem *problem, plan_policy policy)
{
    static const cudnnBackendHeurMode_t modes[] = {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK};
    const conv_window window = window_of(problem);
    if (window.is_empty) {
        snprintf(list->last_refusal, sizeof list->last_refusal,
                 "no tap reaches y, and cuDNN takes no empty tensor");
        return NULL;
    }
    /* Fewer engines can fuse the epilogue, so a separate step may win even where fusion works. */
    plan_search searches[] = {{list, problem, policy, problem->needs & CONVRIG_EPILOGUES, NULL},
                              {list, problem, policy, 0, NULL}};
    /* The part of y that cuDNN is not shown needs the epilogue too. */
    size_t first = searches[0].fused && !window.crops_y && graph_can_fuse(problem) ? 0 : 1;
    /* The fallback list is a last resort. It is not meant to be fast, and some of its engines take
     * seconds to compile. */
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes && list->count == 0; mode++) {
        for (size_t i = first; i < 2 && !is_full(&searches[i]); i++) {
            cudnnStatus_t status = add_suggestions(&searches[i], modes[mode]);
            if (is_unsupported(status))
                refused(list, status, "planning");
            else
                TRY(cudnn_failure(status, "planning"));
        }
    }
    return NULL;
}

const char *plans_free(plan_list *list)
{
    free(list->plans);
    return descriptor_pool_free(&list->pool, NULL);
}

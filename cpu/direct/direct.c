#include "direct/direct.h"

#include "common/mirror.h"
#include "common/options.h"
#include "common/parallel.h"
#include "direct/fold.h"
#include "direct/item.h"
#include "direct/phases.h"
#include "direct/planner.h"

#include <stdio.h>
#include <stdlib.h>

enum { VARIANTS = 4 };

typedef struct {
    convrig_problem layer; /* as a forward problem */
    int64_t phases;
    direct_plan *plans;
    packed_weights *weights; /* of each phase */
    float *packed;           /* what those point into */
} direct_state;

static void release(void *state)
{
    direct_state *self = state;
    free(self->plans);
    free(self->weights);
    free(self->packed);
    free(self);
}

static bool allocate_weights(direct_state *self)
{
    int64_t floats = 0;
    for (int64_t i = 0; i < self->phases; i++)
        floats += weights_floats(&self->plans[i]);
    if (floats <= MAX_PACKED_FLOATS)
        self->packed = allocate_packed((size_t)floats * sizeof(float));
    float *next = self->packed;
    for (int64_t i = 0; next && i < self->phases; next += weights_floats(&self->plans[i++]))
        self->weights[i] = weights_place(&self->plans[i], next);
    return self->packed;
}

static convrig_status name_algorithm(const direct_state *self, isa set, convrig_plan *plan)
{
    const direct_plan *made = self->plans;
    const char *streamed = made->stream ? ", streamed" : "";
    char phases[32] = "", folded[32] = "";
    if (made->fold > 1)
        snprintf(folded, sizeof folded, ", folded by %ld", (long)made->fold);
    if (self->phases > 1)
        snprintf(phases, sizeof phases, " in %ld phases", (long)self->phases);
    return plan_note(plan, CONVRIG_OK,
                     "direct, %s%s; %ld chunks of %ld pixels by %ld spans%s%s%s%s", isa_name(set),
                     micro_kernel_suffix(made->micro), (long)made->cut.chunks,
                     (long)split_max_pixels(&made->cut), (long)made->cut.spans,
                     made->long_slices ? ", long slices" : "", phases, folded, streamed);
}

static convrig_status allocate_phases(direct_state *self, const plan_request *request,
                                      convrig_plan *plan)
{
    self->phases = phase_count(&self->layer, fold_for(&self->layer, request->kernels->lanes));
    if (self->phases > MAX_PHASES)
        return plan_note(plan, CONVRIG_UNSUPPORTED, "its stride has over %d phases", MAX_PHASES);
    self->plans = calloc((size_t)self->phases, sizeof *self->plans);
    self->weights = calloc((size_t)self->phases, sizeof *self->weights);
    return self->plans && self->weights ? CONVRIG_OK
                                        : plan_note(plan, CONVRIG_ERROR, "out of memory");
}

static convrig_status finish_plan(direct_state *self, isa set, convrig_plan *plan)
{
    if (!allocate_weights(self))
        return plan_note(plan, CONVRIG_UNSUPPORTED,
                         "its packed weights would exceed 1 GiB, or the memory");
    plan->workspace_bytes = (size_t)(self->plans->threads * self->plans->scratch.size);
    plan->math = self->plans->micro->format == TERMS_BF16_PAIRS ? CONVRIG_MATH_FLUSH : 0;
    return name_algorithm(self, set, plan);
}

/* The dot products are so quick that their sums should stay in registers for as long as they can.
 */
static plan_request request_for(const convrig_call *call, isa set, uint64_t dot_products,
                                int variant)
{
    const micro_kernel *micro =
        micro_kernel_for(set, convrig_input_type(call->problem), dot_products);
    return (plan_request){.kernels = kernels_for(set),
                          .micro = micro,
                          .caches = caches_for(call->options),
                          .threads = call->threads,
                          .long_slices = variant >= 2 || variant != (micro->format != TERMS_F32),
                          .other_chunks = variant == 2,
                          .other_stores = variant == 3};
}

static bool are_alike(const direct_plan *a, const direct_plan *b)
{
    return a->slice_channels == b->slice_channels && slice_taps(a) == slice_taps(b) &&
           a->cut.chunks == b->cut.chunks && a->cut.spans == b->cut.spans && a->stream == b->stream;
}

static convrig_status prepare_with(uint64_t dot_products, const convrig_call *call, isa set,
                                   int variant, convrig_plan *plan)
{
    direct_state *self = plan->state = calloc(1, sizeof *self);
    if (!self)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    self->layer = forward_problem(call->problem);
    const plan_request request = request_for(call, set, dot_products, variant);
    convrig_status status = allocate_phases(self, &request, plan);
    direct_plan earlier[VARIANTS];
    for (int i = 0; i <= variant && status == CONVRIG_OK; i++) {
        const plan_request each = request_for(call, set, dot_products, i);
        plan_phases(self->plans, &self->layer, &each);
        earlier[i] = *self->plans;
    }
    for (int i = 0; i < variant && status == CONVRIG_OK; i++)
        if (are_alike(&earlier[i], self->plans))
            status = CONVRIG_UNSUPPORTED;
    if (status == CONVRIG_OK)
        status = finish_plan(self, set, plan);
    if (status != CONVRIG_OK)
        release(self);
    return status;
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    return prepare_with(isa_dot_products(call->options, set) & INTEGERS, call, set, variant, plan);
}

static convrig_status prepare_bf16(const convrig_call *call, isa set, int variant,
                                   convrig_plan *plan)
{
    if (!(isa_dot_products(call->options, set) & CONVRIG_BF16))
        return CONVRIG_UNSUPPORTED;
    return prepare_with(CONVRIG_BF16, call, set, variant, plan);
}

static void pack_weights(const void *state, const convrig_call *call)
{
    const direct_state *self = state;
    const convrig_call forward = forward_call(call, &self->layer);
    for (int64_t i = 0; i < self->phases; i++)
        weights_pack(&self->weights[i], &self->plans[i], &forward);
}

typedef struct {
    const direct_state *state;
    const convrig_call *call;
} job;

/* An item runs all its phases, since they read the same inputs and their outputs interleave. */
static void run_item(const void *context, int64_t index, range part, int thread)
{
    const job *whole = context;
    const direct_state *state = whole->state;
    char *scratch = (char *)whole->call->workspace + thread * state->plans->scratch.size;
    for (int64_t i = 0; i < state->phases; i++) {
        item at = {.plan = &state->plans[i],
                   .weights = &state->weights[i],
                   .call = whole->call,
                   .scratch = scratch};
        item_run(&at, index, part);
    }
}

static void run(const void *state, const convrig_call *given)
{
    const direct_state *self = state;
    const convrig_call forward = forward_call(given, &self->layer), *call = &forward;
    const direct_plan *plan = self->plans;
    run_tapered(run_item, &(job){self, call}, split_items(&plan->cut), plan->taper.halvings,
                plan->threads);
}

const method direct_method = {DIRECT_TAKES, VARIANTS, prepare, pack_weights, run, release};
const method direct_bf16_method = {DIRECT_TAKES & ~(CONVRIG_F32 | CONVRIG_F16 | INTEGERS),
                                   VARIANTS,
                                   prepare_bf16,
                                   pack_weights,
                                   run,
                                   release};

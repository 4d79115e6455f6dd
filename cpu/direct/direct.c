#include "direct/direct.h"

#include "common/options.h"
#include "common/parallel.h"
#include "direct/item.h"

#include <convrig/half.h>
#include <convrig/layout.h>

convrig_status direct_prepare(direct_state *self, const convrig_call *call, isa set,
                              convrig_plan *plan)
{
    const direct_plan *made = &self->plan;
    self->plan =
        direct_plan_for(call->problem, kernels_for(set), caches_for(call->options), call->threads);
    if (!weights_allocate(&self->weights, made))
        return plan_note(plan, CONVRIG_UNSUPPORTED,
                         "its packed weights would exceed 1 GiB, or the memory");
    plan->workspace_bytes = (size_t)(made->threads * made->scratch.size);
    if (made->depthwise)
        return plan_note(plan, CONVRIG_OK, "depthwise, %s; %ld chunks of %ld rows%s", isa_name(set),
                         (long)made->cut.chunks, (long)split_most_pixels(&made->cut),
                         made->stream ? ", streamed" : "");
    return plan_note(plan, CONVRIG_OK, "direct, %s; %ld chunks of %ld pixels by %ld spans%s",
                     isa_name(set), (long)made->cut.chunks, (long)split_most_pixels(&made->cut),
                     (long)made->cut.spans, made->stream ? ", streamed" : "");
}

typedef struct {
    const direct_state *state;
    const convrig_call *call;
} job;

/* Rounds 16-bit outputs, and zeroes the pad lanes. */
static void finish_blocks(const item *at, range filters)
{
    const convrig_problem *problem = &at->plan->problem;
    uint64_t type = convrig_output_type(problem);
    for (int64_t k = filters.begin; k < filters.end; k += CONVRIG_C0)
        if (type != CONVRIG_F32 || k + CONVRIG_C0 > problem->k)
            at->plan->kernels->narrow(type,
                                      (char *)at->call->y + convrig_y_offset(problem, 0, k, 0, 0) *
                                                                (int64_t)convrig_type_size(type),
                                      at->sorted.y_offsets, at->pixels, sums_of(at, k),
                                      at->sum_offsets, problem->k - k);
}

static item start_item(const job *whole, range pixels, int64_t first_filter, int thread)
{
    const direct_plan *plan = &whole->state->plan;
    char *scratch = (char *)whole->call->workspace + thread * plan->scratch.size;
    item at = {.plan = plan,
               .weights = &whole->state->weights,
               .call = whole->call,
               .scratch = scratch,
               .pixels = length(pixels),
               .sorted = {.x_offsets = (int64_t *)(scratch + plan->scratch.x_offsets),
                          .y_offsets = (int64_t *)(scratch + plan->scratch.y_offsets),
                          .runs = (pixel_run *)(scratch + plan->scratch.runs)}};
    sort_pixels(&plan->problem, pixels, &at.sorted);
    if (convrig_output_type(&plan->problem) == CONVRIG_F32) {
        at.sums = whole->call->y;
        at.sum_offsets = at.sorted.y_offsets;
        at.sum_block_stride = plan->problem.p * plan->problem.q * CONVRIG_C0;
    } else {
        at.sums = (float *)(scratch + plan->scratch.sums);
        at.sum_offsets = evenly_spaced(&at, plan->scratch.sum_offsets, CONVRIG_C0);
        at.sum_block_stride = at.pixels * CONVRIG_C0;
        at.first_sum_block = first_filter / CONVRIG_C0;
    }
    return at;
}

static void run_item(const void *context, int64_t index, int thread)
{
    const job *whole = context;
    const direct_plan *plan = &whole->state->plan;
    range filters = split_filters(&plan->cut, index);
    item at = start_item(whole, split_pixels(&plan->cut, index), filters.begin, thread);
    sum_panels(&at, filters);
    finish_blocks(&at, filters);
    if (plan->stream)
        plan->kernels->fence();
}

static void run_depthwise_item(const void *context, int64_t index, int thread)
{
    (void)thread;
    const job *whole = context;
    const direct_state *state = whole->state;
    state->plan.kernels->depthwise(
        &(depthwise_rows){whole->call, split_pixels(&state->plan.cut, index), state->weights.w,
                          state->weights.bias, state->plan.fetch_x, state->plan.stream});
}

void direct_run(const direct_state *self, const convrig_call *call)
{
    run_items(self->plan.depthwise ? run_depthwise_item : run_item, &(job){self, call},
              split_items(&self->plan.cut), self->plan.threads);
}

#include "direct/direct.h"

#include "common/options.h"
#include "common/parallel.h"
#include "direct/item.h"
#include "direct/planner.h"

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
                         (long)made->cut.chunks, (long)split_max_pixels(&made->cut),
                         made->stream ? ", streamed" : "");
    return plan_note(plan, CONVRIG_OK, "direct, %s; %ld chunks of %ld pixels by %ld spans%s",
                     isa_name(set), (long)made->cut.chunks, (long)split_max_pixels(&made->cut),
                     (long)made->cut.spans, made->stream ? ", streamed" : "");
}

typedef struct {
    const direct_state *state;
    const convrig_call *call;
} job;

/* Rounds a 16-bit output, and zeroes the pad lanes. */
static void finish_block(const item *at, int64_t filter)
{
    const convrig_problem *problem = &at->plan->problem;
    uint64_t type = convrig_output_type(problem);
    int64_t plane = problem->p * problem->q;
    for (int64_t n = at->pixels.begin / plane; n * plane < at->pixels.end; n++) {
        range in_image = {max(at->pixels.begin - n * plane, 0),
                          min(at->pixels.end - n * plane, plane)};
        int64_t y = convrig_y_offset(problem, n, filter, 0, in_image.begin);
        at->plan->kernels->narrow(type, (char *)at->call->y + y * (int64_t)convrig_type_size(type),
                                  sums_of(at, filter) + sum_offset(&at->sorted, n, in_image.begin),
                                  length(in_image), problem->k - filter);
    }
}

/* Returns the eighths of `whole` that `part` names, cut at multiples of `unit`. */
static range eighths_of(range whole, range part, int64_t unit)
{
    int64_t units = length(whole) / unit;
    return (range){whole.begin + units * part.begin / WHOLE_ITEM * unit,
                   part.end == WHOLE_ITEM ? whole.end
                                          : whole.begin + units * part.end / WHOLE_ITEM * unit};
}

static item start_item(const job *whole, int64_t index, range part, int thread)
{
    const direct_plan *plan = &whole->state->plan;
    char *scratch = (char *)whole->call->workspace + thread * plan->scratch.size;
    item at = {.plan = plan,
               .weights = &whole->state->weights,
               .call = whole->call,
               .scratch = scratch,
               .pixels = split_pixels(&plan->cut, index),
               .filters = split_filters(&plan->cut, index),
               .sorted = {.x_offsets = (int64_t *)(scratch + plan->scratch.x_offsets),
                          .y_offsets = (int64_t *)(scratch + plan->scratch.y_offsets),
                          .runs = (pixel_run *)(scratch + plan->scratch.runs)}};
    range *tapered = plan->taper.by_filters ? &at.filters : &at.pixels;
    *tapered = eighths_of(*tapered, part, plan->taper.unit);
    int64_t plane = plan->problem.p * plan->problem.q * CONVRIG_C0;
    if (convrig_output_type(&plan->problem) == CONVRIG_F32) {
        at.sums = whole->call->y;
        at.sum_block_stride = plane;
        at.sorted.sum_image_stride = convrig_blocks(plan->problem.k) * plane;
    } else {
        at.sums = (float *)(scratch + plan->scratch.sums);
        at.sum_block_stride = length(at.pixels) * CONVRIG_C0;
        at.first_sum_block = at.filters.begin / CONVRIG_C0;
        at.sorted.sum_image_stride = plane;
        at.sorted.sum_origin = at.pixels.begin * CONVRIG_C0;
    }
    return at;
}

static void run_item(const void *context, int64_t index, range part, int thread)
{
    item at = start_item(context, index, part, thread);
    if (!length(at.pixels) || !length(at.filters))
        return;
    const convrig_problem *problem = &at.plan->problem;
    if (at.plan->inputs == INPUTS_COMPACT)
        sum_compact(&at);
    else
        sum_panels(&at);
    for (int64_t k = at.filters.begin; k < at.filters.end; k += CONVRIG_C0)
        if (convrig_output_type(problem) != CONVRIG_F32 || k + CONVRIG_C0 > problem->k)
            finish_block(&at, k);
    if (at.plan->stream)
        at.plan->kernels->fence();
}

static void run_depthwise_item(const void *context, int64_t index, int thread)
{
    (void)thread;
    const job *whole = context;
    const direct_state *state = whole->state;
    state->plan.kernels->depthwise(
        &(depthwise_rows){whole->call, split_pixels(&state->plan.cut, index), state->weights.w,
                          state->weights.bias, state->plan.prefetch_x, state->plan.stream});
}

void direct_run(const direct_state *self, const convrig_call *call)
{
    const direct_plan *plan = &self->plan;
    if (plan->depthwise)
        run_items(run_depthwise_item, &(job){self, call}, split_items(&plan->cut), plan->threads);
    else
        run_tapered(run_item, &(job){self, call}, split_items(&plan->cut), plan->taper.halvings,
                    plan->threads);
}

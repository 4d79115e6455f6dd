#include "direct/direct.h"

#include "common/options.h"
#include "common/parallel.h"
#include "direct/runs.h"

#include <convrig/half.h>
#include <convrig/layout.h>

convrig_status direct_prepare(direct_state *self, const convrig_call *call, isa set,
                              convrig_plan *plan)
{
    const direct_plan *made = &self->plan;
    self->plan =
        direct_plan_for(call->problem, kernels_for(set), caches_for(call->options), call->threads);
    if (!weights_allocate(&self->weights, made)) {
        weights_free(&self->weights);
        return plan_note(plan, CONVRIG_UNSUPPORTED, "no memory for the packed weights");
    }
    plan->workspace_bytes = (size_t)(made->threads * made->scratch.size);
    return plan_note(plan, CONVRIG_OK, "%s, %s; %ld chunks of %ld pixels by %ld spans%s",
                     made->depthwise ? "depthwise" : "direct", isa_name(set),
                     (long)made->cut.chunks, (long)direct_chunk_pixels(made), (long)made->cut.spans,
                     made->stream ? ", streamed" : "");
}

typedef struct {
    const direct_state *state;
    const convrig_call *call;
} job;

/* One item on its way. */
typedef struct {
    const direct_plan *plan;
    const packed_weights *weights;
    const convrig_call *call;
    char *scratch;
    int64_t pixels;
    sorted_pixels sorted;
    /* Where the sums go: y itself if that is f32. */
    float *sums;
    const int64_t *sum_offsets;
    int64_t sum_block_stride, first_sum_block;
} item;

static float *sums_of(const item *at, int64_t filter)
{
    return at->sums + (filter / CONVRIG_C0 - at->first_sum_block) * at->sum_block_stride +
           filter % CONVRIG_C0;
}

static const int64_t *evenly_spaced(const item *at, int64_t place, int64_t stride)
{
    int64_t *offsets = (int64_t *)(at->scratch + place);
    for (int64_t i = 0; i < at->pixels; i++)
        offsets[i] = i * stride;
    return offsets;
}

/* Gives each run its steps of the slice, and returns the slice's rows of the weights. */
static range list_steps(const item *at, range channels, range slice)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t taps = problem->r * problem->s, plane = problem->h * problem->w * CONVRIG_C0;
    int64_t down = problem->dilation_h * problem->w * CONVRIG_C0;
    int64_t across = problem->dilation_w * CONVRIG_C0;
    step *space = (step *)(at->scratch + at->plan->scratch.steps);
    for (pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++, space += length(slice))
        run->steps = run->steps_end = space;

    int64_t block = channels.begin / CONVRIG_C0 + slice.begin / taps;
    int64_t r = slice.begin % taps / problem->s, s = slice.begin % problem->s;
    range rows = {0, 0};
    for (int64_t i = slice.begin; i < slice.end; i++) {
        int64_t first = larger(block * CONVRIG_C0, channels.begin);
        int64_t terms = smaller((block + 1) * CONVRIG_C0, channels.end) - first;
        int64_t term = (first - channels.begin) * taps + (r * problem->s + s) * terms;
        rows = (range){i == slice.begin ? term : rows.begin, term + terms};
        for (pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++)
            if (r >= run->rows.begin && r < run->rows.end && s >= run->columns.begin &&
                s < run->columns.end)
                *run->steps_end++ =
                    (step){block * plane + first % CONVRIG_C0 + (r - run->rows.begin) * down +
                               (s - run->columns.begin) * across,
                           term, terms};
        s = s + 1 < problem->s ? s + 1 : 0;
        r = s ? r : r + 1 < problem->r ? r + 1 : 0;
        block += !r && !s;
    }
    return rows;
}

/* Copies the slice's 16-bit inputs as f32, and points the steps at the copy. */
static const float *widen_slice(const item *at)
{
    const direct_plan *plan = at->plan;
    float *wide = (float *)(at->scratch + plan->scratch.wide_x);
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        plan->kernels->widen(convrig_input_type(&plan->problem), at->call->x,
                             at->sorted.x_offsets + run->pixels.begin, length(run->pixels),
                             run->steps, run->steps_end,
                             wide + run->pixels.begin * plan->wide_stride, plan->wide_stride);
        int64_t offset = 0;
        for (step *each = run->steps; each < run->steps_end; offset += each++->terms)
            each->x = offset;
    }
    return wide;
}

/* `shared` has all that does not depend on the run. */
static void multiply_runs(const item *at, const product *shared)
{
    product next = *shared;
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        bool last = run + 1 == at->sorted.runs_end;
        next.pixels = length(run->pixels);
        next.x_offsets = shared->x_offsets + run->pixels.begin;
        next.y_offsets = at->sum_offsets + run->pixels.begin;
        next.steps = run->steps;
        next.steps_end = run->steps_end;
        next.next_w = shared->next_w + run->pixels.begin * next.next_w_rate / 8 * CONVRIG_C0;
        next.next_x = last ? shared->next_x : next.x_offsets[next.pixels];
        next.next_y = last ? shared->next_y : next.y_offsets[next.pixels];
        at->plan->kernels->multiply(&next);
    }
}

/* These panels all read the same channels. */
static void multiply_panels(const item *at, const packed_panel *begin, const packed_panel *end)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    range channels = begin->shape.channels;
    int64_t taps = problem->r * problem->s, lanes = plan->kernels->lanes;
    int64_t steps = (convrig_blocks(channels.end) - channels.begin / CONVRIG_C0) * taps;
    bool narrow = !(problem->needs & CONVRIG_F32);
    product next = {.x = at->call->x,
                    .x_offsets =
                        narrow ? evenly_spaced(at, plan->scratch.wide_offsets, plan->wide_stride)
                               : at->sorted.x_offsets,
                    .y_block_stride = at->sum_block_stride};
    for (int64_t first = 0; first < steps; first += plan->slice_steps) {
        range slice = {first, smaller(first + plan->slice_steps, steps)};
        range rows = list_steps(at, channels, slice);
        bool last = slice.end == steps;
        if (narrow)
            next.x = widen_slice(at);
        next.step_terms = length(rows) == length(slice) * CONVRIG_C0 ? CONVRIG_C0
                          : steps == taps                            ? length(channels)
                                                                     : 0;
        next.relu = last && problem->needs & CONVRIG_RELU;
        next.next_x =
            last ? next.x_offsets[at->pixels - 1] + problem->stride_w * CONVRIG_C0 -
                       first / taps * problem->h * problem->w * CONVRIG_C0
                 : next.x_offsets[0] + length(slice) / taps * problem->h * problem->w * CONVRIG_C0;
        for (const packed_panel *each = begin; each < end; each++) {
            int64_t filter = each->shape.first_filter, width = each->shape.vectors * lanes;
            next.w = each->w;
            next.vectors = each->shape.vectors;
            next.y = sums_of(at, filter);
            next.bias = first == 0 ? at->weights->bias + filter : NULL;
            next.stream = plan->stream && first == 0 && last && width % CONVRIG_C0 == 0 &&
                          filter + width <= problem->k;
            next.fetch_x = plan->knob == 2 || (plan->knob && each == begin && !narrow);
            next.next_w = each + 1 < end ? each[1].w + rows.begin * each[1].shape.vectors * lanes
                          : last         ? begin->w
                                         : begin->w + rows.end * begin->shape.vectors * lanes;
            next.next_w_rate =
                parts(plan->knob2 * 8 * length(rows) * width / CONVRIG_C0, at->pixels);
            next.next_y = at->sum_offsets[0] +
                          (each + 1 < end ? sums_of(at, each[1].shape.first_filter)
                                          : sums_of(at, begin->shape.first_filter)) -
                          next.y;
            multiply_runs(at, &next);
        }
    }
}

static void multiply_depthwise(const item *at, const packed_panel *block)
{
    const convrig_problem *problem = &at->plan->problem;
    uint64_t type = convrig_input_type(problem);
    int64_t filter = block->shape.first_filter;
    depthwise_product next = {.x_type = type,
                              .x = (const char *)at->call->x +
                                   convrig_x_offset(problem, 0, filter, 0, 0) *
                                       (int64_t)convrig_type_size(type),
                              .x_row_step = problem->dilation_h * problem->w * CONVRIG_C0,
                              .x_column_step = problem->dilation_w * CONVRIG_C0,
                              .w_row_step = problem->s * CONVRIG_C0,
                              .y = sums_of(at, filter),
                              .bias = at->weights->bias + filter,
                              .relu = problem->needs & CONVRIG_RELU,
                              .stream = at->plan->stream && filter + CONVRIG_C0 <= problem->k};
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        next.pixels = length(run->pixels);
        next.x_offsets = at->sorted.x_offsets + run->pixels.begin;
        next.y_offsets = at->sum_offsets + run->pixels.begin;
        next.rows = length(run->rows);
        next.columns = length(run->columns);
        next.w = block->w + (next.rows > 0 && next.columns > 0
                                 ? (run->rows.begin * problem->s + run->columns.begin) * CONVRIG_C0
                                 : 0);
        at->plan->kernels->depthwise(&next);
    }
}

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
    range units = split_panels(&plan->cut, index);
    const packed_panel *panels = whole->state->weights.panels, *last = panels + plan->panels;
    const packed_panel *begin = panels + units.begin * plan->unit_panels;
    const packed_panel *end = panels + smaller(units.end * plan->unit_panels, plan->panels);
    range filters = {begin->shape.first_filter,
                     end < last ? end->shape.first_filter : plan->problem.k};
    item at = start_item(whole, split_pixels(&plan->cut, index), filters.begin, thread);
    for (const packed_panel *next = begin; begin < end; begin = next) {
        do
            next++;
        while (next < end && next->shape.channels.begin == begin->shape.channels.begin &&
               next->shape.channels.end == begin->shape.channels.end);
        if (plan->depthwise)
            multiply_depthwise(&at, begin);
        else
            multiply_panels(&at, begin, next);
    }
    finish_blocks(&at, filters);
    if (plan->stream)
        plan->kernels->fence();
}

void direct_run(const direct_state *self, const convrig_call *call)
{
    run_items(run_item, &(job){self, call}, split_items(&self->plan.cut), self->plan.threads);
}

/* The loops around the micro-kernel: slices, panels and runs. */
#include "direct/item.h"

#include <convrig/half.h>

/* Gives each run its steps of the slice, and returns the slice's rows of the weights. */
static range list_steps(const item *at, range channels, range slice)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t taps = problem->r * problem->s, plane = problem->h * problem->w * CONVRIG_C0;
    int64_t down = problem->dilation_h * problem->w * CONVRIG_C0;
    int64_t across = problem->dilation_w * CONVRIG_C0;
    bool join_taps = problem->needs & CONVRIG_F32 && problem->dilation_w == 1;
    step *space = (step *)(at->scratch + at->plan->scratch.steps);
    for (pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++, space += length(slice))
        run->steps = run->steps_end = space;

    range rows = {0, 0};
    for (int64_t i = slice.begin; i < slice.end; i++) {
        int64_t block = channels.begin / CONVRIG_C0 + i / taps, tap = i % taps;
        int64_t r = tap / problem->s, s = tap % problem->s;
        int64_t first = larger(block * CONVRIG_C0, channels.begin);
        int64_t terms = smaller((block + 1) * CONVRIG_C0, channels.end) - first;
        int64_t term = (first - channels.begin) * taps + tap * terms;
        rows = (range){i == slice.begin ? term : rows.begin, term + terms};
        for (pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
            if (!within(run->rows, r) || !within(run->columns, s))
                continue;
            int64_t pixel = (r - run->rows.begin) * down + (s - run->columns.begin) * across;
            if (join_taps && terms < CONVRIG_C0 && s > run->columns.begin && i > slice.begin)
                run->steps_end[-1].taps++;
            else
                *run->steps_end++ =
                    (step){block * plane + pixel + first % CONVRIG_C0, term, terms, 1};
        }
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

/* `job` has all that does not depend on the run, and what follows the last run. */
static void multiply_runs(const item *at, product job)
{
    const int64_t *x_offsets = job.x_offsets, last_x = job.next_x, last_y = job.next_y;
    const float *next_w = job.next_w;
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        bool last = run + 1 == at->sorted.runs_end;
        job.pixels = length(run->pixels);
        job.x_offsets = x_offsets + run->pixels.begin;
        job.y_offsets = at->sum_offsets + run->pixels.begin;
        job.steps = run->steps;
        job.steps_end = run->steps_end;
        job.next_w = next_w + run->pixels.begin * job.next_w_rate / 8 * CONVRIG_C0;
        job.next_x = last ? last_x : job.x_offsets[job.pixels];
        job.next_y = last ? last_y : job.y_offsets[job.pixels];
        at->plan->kernels->multiply(&job);
    }
}

/* `job` has all that does not depend on the panel. */
static void multiply_slice(const item *at, range filters, range rows, product job)
{
    const direct_plan *plan = at->plan;
    const panel first = first_panel(plan, filters);
    bool last = rows.end == length(first.channels) * plan->problem.r * plan->problem.s;
    job.relu = last && plan->problem.needs & CONVRIG_RELU;
    for (panel each = first, next; each.vectors; each = next, job.fetch_x = false) {
        next = next_panel(plan, filters, &each);
        job.w = weights_of(at->weights, plan, &each);
        job.vectors = each.vectors;
        for (int v = 0; v < each.vectors; v++)
            job.y[v] = sums_of(at, each.filters.begin + v * plan->kernels->lanes);
        job.bias = rows.begin == 0 ? at->weights->bias + each.filters.begin : NULL;
        job.stream = plan->stream && (each.filters.begin | each.filters.end) % CONVRIG_C0 == 0;

        const panel *coming = next.vectors ? &next : &first;
        int64_t coming_row = next.vectors ? rows.begin : last ? 0 : rows.end;
        job.next_y = at->sum_offsets[0] + (sums_of(at, coming->filters.begin) - job.y[0]);
        job.next_w = weights_of(at->weights, plan, coming) + coming_row * coming->width;
        job.next_w_rate = plan->fetch_w ? fetch_rate(length(rows) * coming->width, at->pixels) : 0;
        multiply_runs(at, job);
    }
}

/* The panels of these filters all read the same channels. */
static void multiply_channels(const item *at, range filters, range channels)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    int64_t taps = problem->r * problem->s, plane = problem->h * problem->w * CONVRIG_C0;
    int64_t steps = (convrig_blocks(channels.end) - channels.begin / CONVRIG_C0) * taps;
    bool narrow = !(problem->needs & CONVRIG_F32);
    product job = {.x = at->call->x,
                   .x_offsets = at->sorted.x_offsets,
                   .block_stride = plan->pointwise && !narrow ? plane : 0,
                   .fetch_x = plan->fetch_x && !narrow,
                   .fetch_y = plan->fetch_y};
    if (narrow)
        job.x_offsets = evenly_spaced(at, plan->scratch.wide_offsets, plan->wide_stride);
    for (int64_t first = 0; first < steps; first += plan->slice_steps) {
        range slice = {first, smaller(first + plan->slice_steps, steps)};
        range rows = list_steps(at, channels, slice);
        if (narrow)
            job.x = widen_slice(at);
        job.step_terms = length(rows) == length(slice) * CONVRIG_C0 ? CONVRIG_C0
                         : steps == taps                            ? length(channels)
                                                                    : 0;
        /* The next slice's first pixel, or the next chunk's. */
        job.next_x = slice.end < steps ? job.x_offsets[0] + length(slice) / taps * plane
                                       : job.x_offsets[at->pixels - 1] +
                                             problem->stride_w * CONVRIG_C0 - first / taps * plane;
        multiply_slice(at, filters, rows, job);
    }
}

void sum_panels(const item *at, range filters)
{
    for (panel each = first_panel(at->plan, filters); each.vectors;) {
        const panel first = each;
        while (each.vectors && each.channels.begin == first.channels.begin &&
               each.channels.end == first.channels.end)
            each = next_panel(at->plan, filters, &each);
        multiply_channels(at, (range){first.filters.begin, each.filters.begin}, first.channels);
    }
}

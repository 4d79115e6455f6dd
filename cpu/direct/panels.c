/* The loops around the micro-kernel: slices, panels and runs. */
#include "direct/item.h"

static int64_t run_work(const pixel_run *run)
{
    return length(run->pixels) * (run->steps_end - run->steps);
}

/* The caller sets the fields of `job` that all runs have in common. Its next_x and next_y say what
 * to prefetch during the last run. */
static void multiply_runs(const item *at, product *job, int64_t work)
{
    const int64_t *x_offsets = job->x_offsets, last_x = job->next_x, last_y = job->next_y;
    const prefetch_range upcoming = job->upcoming;
    range done = {0, 0};
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        if (run->steps == run->steps_end && !job->bias && !job->relu && !job->fused)
            continue;
        bool last = run + 1 == at->sorted.runs_end;
        done = (range){done.end, done.end + run_work(run)};
        job->pixels = length(run->pixels);
        job->x_offsets = x_offsets + run->pixels.begin;
        job->y_offsets = at->sorted.y_offsets + run->pixels.begin;
        job->steps = run->steps;
        job->steps_end = run->steps_end;
        job->pointwise = at->plan->pointwise && run->steps < run->steps_end;
        job->upcoming = prefetch_part(upcoming, done, work);
        job->next_x = last ? last_x : job->x_offsets[job->pixels];
        job->next_y = last ? last_y : job->y_offsets[job->pixels];
        at->plan->kernels->multiply(job);
    }
    job->x_offsets = x_offsets;
    job->next_x = last_x;
}

/* Returns the offset in x to prefetch during the slice's last tile. It is in the next slice, or
 * else in the next chunk. */
static int64_t x_after(const item *at, const product *job, const slice *now, const slice *next)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t depth_blocks = problem->dilation_d * convrig_blocks(problem->c);
    int64_t blocks_before = now->channels.begin / CONVRIG_C0 + now->depths.begin * depth_blocks;
    int64_t next_blocks = next->channels.begin / CONVRIG_C0 + next->depths.begin * depth_blocks;
    if (length(next->terms))
        return job->x_offsets[0] + (next_blocks - blocks_before) * job->block_stride;
    return job->x_offsets[length(at->pixels) - 1] + problem->stride_w * CONVRIG_C0 -
           blocks_before * job->block_stride;
}

static void multiply_slice(item *at, range filters, const slice *now, const slice *after)
{
    const direct_plan *plan = at->plan;
    bool last = !length(after->terms);
    product job = gather_inputs(at, now);
    job.relu = last && plan->problem.needs & CONVRIG_RELU;
    job.prefetch_y = plan->prefetch_y;
    job.next_x = x_after(at, &job, now, after);
    int64_t work = 0;
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++)
        work += run_work(run);

    const panel first = first_panel(plan, filters);
    for (panel each = first, next; each.vectors; each = next, job.prefetch_x = false) {
        next = next_panel(plan, filters, &each);
        set_panel(&job, at, &each);
        if (now->terms.begin > 0)
            job.bias = NULL;
        if (last)
            set_epilogue(&job, at, &each);

        const panel *upcoming = next.vectors ? &next : &first;
        range terms = next.vectors ? now->terms
                      : last       ? (range){0, length(now->terms)}
                                   : after->terms;
        job.next_y = at->sorted.y_offsets[0] + (sums_of(at, upcoming->filters.begin) - job.y[0]);
        job.upcoming = (prefetch_range){0};
        if (plan->prefetch_w)
            job.upcoming = prefetch_floats(weights_of(at->weights, plan, upcoming) +
                                               terms.begin * upcoming->width,
                                           length(terms) * upcoming->width);
        multiply_runs(at, &job, work);
    }
}

/* The panels of these filters all read the same channels. */
static void multiply_channels(item *at, range filters, range channels)
{
    for (slice each = first_slice(at->plan, channels), next; length(each.terms); each = next) {
        next = next_slice(at->plan, channels, &each);
        multiply_slice(at, filters, &each, &next);
    }
}

void sum_panels(item *at)
{
    const direct_plan *plan = at->plan;
    if (plan->problem.groups == 1) {
        multiply_channels(at, at->filters, (range){0, plan->problem.c});
        return;
    }
    for (panel each = first_panel(plan, at->filters); each.vectors;) {
        const panel first = each;
        while (each.vectors && each.channels.begin == first.channels.begin &&
               each.channels.end == first.channels.end)
            each = next_panel(plan, at->filters, &each);
        multiply_channels(at, (range){first.filters.begin, each.filters.begin}, first.channels);
    }
}

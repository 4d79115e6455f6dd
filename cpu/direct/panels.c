/* The loops around the micro-kernel: slices, panels and runs. */
#include "direct/item.h"

static int64_t run_work(const pixel_run *run)
{
    return length(run->pixels) * (run->steps_end - run->steps);
}

/* What a run's integer sums gain beside their products. That is the bias in the first slice. In the
 * first of each window it is also the correction for the taps that the run has inside the image. */
static void start_integers(const item *at, const panel *of, const slice *now, const pixel_run *run,
                           uint32_t *start)
{
    const convrig_problem *problem = &at->plan->problem;
    const int64_t first = of->filters.begin, width = of->width;
    if (now->terms.begin == 0)
        memcpy(start, at->weights->bias + first, (size_t)width * sizeof *start);
    else
        memset(start, 0, (size_t)width * sizeof *start);
    if (!at->weights->corrections || now->channels.begin != of->channels.begin)
        return;
    for (int64_t r = run->rows.begin; r < run->rows.end; r++)
        for (int64_t s = run->columns.begin; s < run->columns.end; s++) {
            const filter_tap tap = {now->depths.begin, now->rows.begin + r, now->columns.begin + s};
            const uint32_t *correction = corrections_at(at->weights, problem, tap) + first;
            for (int64_t f = 0; f < width; f++)
                start[f] += correction[f];
        }
}

/* The caller sets the fields of `job` that all runs have in common. Its next_x and next_y say what
 * to prefetch during the last run. */
static void multiply_runs(const item *at, const panel *of, const slice *now, product *job,
                          int64_t work)
{
    const int64_t *x_offsets = job->x_offsets, last_x = job->next_x, last_y = job->next_y;
    const prefetch_range upcoming = job->upcoming;
    range done = {0, 0};
    _Alignas(CACHE_LINE) uint32_t start[MAX_PANEL_VECTORS * CONVRIG_C0];
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        if (run->steps == run->steps_end && job->adds && !job->relu && !job->fused)
            continue;
        if (sums_integers(at->plan)) {
            start_integers(at, of, now, run, start);
            job->bias = (const float *)start;
        }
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
        at->plan->micro->multiply(job);
    }
    job->x_offsets = x_offsets;
    job->next_x = last_x;
}

/* Returns the offset in x to prefetch during the slice's last tile. It is in the next slice, or
 * else in the next chunk. */
static int64_t x_after(const item *at, const product *job, const slice *now, const slice *next)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t block = at->sorted.x_pixel;
    int64_t depth_blocks =
        problem->dilation_d * ceil_div(problem->c, block * at->plan->micro->term_values);
    int64_t blocks_before = now->channels.begin / block + now->depths.begin * depth_blocks;
    int64_t next_blocks = next->channels.begin / block + next->depths.begin * depth_blocks;
    if (length(next->terms))
        return job->x_offsets[0] + (next_blocks - blocks_before) * job->block_stride;
    return job->x_offsets[length(at->pixels) - 1] + problem->stride_w * block -
           blocks_before * job->block_stride;
}

static void multiply_slice(item *at, range filters, const slice *now, const slice *after)
{
    const direct_plan *plan = at->plan;
    bool last = !length(after->terms);
    product job = gather_inputs(at, now);
    job.adds = now->terms.begin > 0;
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
        multiply_runs(at, &each, now, &job, work);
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
        multiply_channels(at, at->filters, first_panel(plan, at->filters).channels);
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

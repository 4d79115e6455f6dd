/* A slice's inputs, read in place or widened. */
#include "direct/item.h"

/* Returns the problem with its filter cut down to the slice's taps. */
static convrig_problem under_window(convrig_problem problem, const slice *of)
{
    problem.pad_front -= of->depths.begin * problem.dilation_d;
    problem.pad_back -= (problem.t - of->depths.end) * problem.dilation_d;
    problem.t = 1;
    problem.r = length(of->rows);
    problem.s = length(of->columns);
    problem.pad_top -= of->rows.begin * problem.dilation_h;
    problem.pad_left -= of->columns.begin * problem.dilation_w;
    return problem;
}

/* Gives each run one step for each of its taps that is inside the image. */
static void list_steps(const item *at, const slice *of, int64_t block_stride)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t block = at->sorted.x_pixel;
    int64_t down = problem->dilation_h * problem->w * block, across = problem->dilation_w * block;
    int64_t first = of->channels.begin / block * block_stride + of->channels.begin % block;
    step *next = (step *)(at->scratch + at->plan->scratch.steps);
    for (pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        run->steps = next;
        for (int64_t r = run->rows.begin; r < run->rows.end; r++)
            for (int64_t s = run->columns.begin; s < run->columns.end; s++)
                *next++ =
                    (step){first + (r - run->rows.begin) * down + (s - run->columns.begin) * across,
                           slice_term(of, of->rows.begin + r, of->columns.begin + s),
                           length(of->channels)};
        run->steps_end = next;
    }
}

/* Copies the inputs, and points the steps at the copy. */
static product widen(const item *at, product narrow)
{
    const direct_plan *plan = at->plan;
    float *wide = (float *)(at->scratch + plan->scratch.copy);
    for (const pixel_run *run = at->sorted.runs; run < at->sorted.runs_end; run++) {
        narrow.pixels = length(run->pixels);
        narrow.x_offsets = at->sorted.x_offsets + run->pixels.begin;
        narrow.steps = run->steps;
        narrow.steps_end = run->steps_end;
        plan->kernels->widen(input_from(at, at->call->x), &narrow,
                             wide + run->pixels.begin * plan->scratch.copy_stride,
                             plan->scratch.copy_stride);
        int64_t offset = 0;
        for (step *each = run->steps; each < run->steps_end; offset += each++->terms)
            each->x = offset;
    }
    int64_t *offsets = (int64_t *)(at->scratch + plan->scratch.copy_offsets);
    list_offsets(offsets, length(at->pixels), 0, plan->scratch.copy_stride);
    return (product){.x = wide, .x_offsets = offsets, .block_stride = CONVRIG_C0};
}

product gather_inputs(item *at, const slice *of)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    const filter_tap first = {of->depths.begin, of->rows.begin, of->columns.begin};
    if (!at->sorted.runs_end || memcmp(&first, &at->window, sizeof first) != 0) {
        at->window = first;
        convrig_problem window = under_window(*problem, of);
        sort_pixels(&window, at->pixels, &at->sorted);
    }
    product job = {.x = at->call->x,
                   .x_offsets = at->sorted.x_offsets,
                   .block_stride = problem->h * problem->w * at->sorted.x_pixel,
                   .prefetch_x = plan->prefetch_x};
    list_steps(at, of, job.block_stride);
    return plan->inputs == INPUTS_WIDENED ? widen(at, job) : job;
}

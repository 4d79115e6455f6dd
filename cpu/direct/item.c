#include "direct/item.h"

#include "common/parallel.h"

#include <convrig/half.h>

/* Copies a block of sums to y, rounds them, and zeroes the pad lanes. */
static void finish_block(const item *at, int64_t filter)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    const output_strides *from = &at->sorted.sums, *to = &plan->y;
    uint64_t type = convrig_output_type(problem);
    int64_t plane = problem->p * problem->q;
    int64_t evenly_apart = to->row == problem->q * to->pixel ? plane : problem->q;
    finished_sums job = {.sum_step = from->pixel,
                         .y_step = to->pixel,
                         .filters = problem->k - filter,
                         .stream = plan->stream};
    for (int64_t pixel = at->pixels.begin; pixel < at->pixels.end; pixel += job.pixels) {
        int64_t image = pixel / plane, p = pixel % plane / problem->q, q = pixel % problem->q;
        int64_t sum = image_offset(problem, from, image) + p * from->row + q * from->pixel;
        int64_t y = image_offset(problem, to, image) + filter / CONVRIG_C0 * to->block +
                    p * to->row + q * to->pixel;
        job.sums = sums_of(at, filter) + sum;
        job.y = (char *)at->call->y + y * (int64_t)convrig_type_size(type);
        job.pixels = min(at->pixels.end - pixel, evenly_apart - pixel % evenly_apart);
        plan->kernels->narrow(type, &job);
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

/* Staged sums are [block][pixel of the chunk][16]. */
static output_strides staged_sums(const convrig_problem *problem, range pixels)
{
    int64_t row = problem->q * CONVRIG_C0, image = problem->p * row;
    return (output_strides){.first = -pixels.begin * CONVRIG_C0,
                            .batch = problem->o * image,
                            .depth = image,
                            .block = length(pixels) * CONVRIG_C0,
                            .row = row,
                            .pixel = CONVRIG_C0};
}

static void start_item(item *at, int64_t index, range part)
{
    const direct_plan *plan = at->plan;
    at->pixels = split_pixels(&plan->cut, index);
    at->filters = split_filters(&plan->cut, index);
    range *tapered = plan->taper.by_filters ? &at->filters : &at->pixels;
    *tapered = eighths_of(*tapered, part, plan->taper.unit);
    at->sorted =
        (sorted_pixels){.x_offsets = (int64_t *)(at->scratch + plan->scratch.x_offsets),
                        .y_offsets = (int64_t *)(at->scratch + plan->scratch.y_offsets),
                        .runs = (pixel_run *)(at->scratch + plan->scratch.runs),
                        .sums = plan->staged ? staged_sums(&plan->problem, at->pixels) : plan->y};
    at->sums = plan->staged ? (float *)(at->scratch + plan->scratch.sums) : at->call->y;
}

void item_run(item *at, int64_t index, range part)
{
    const direct_plan *plan = at->plan;
    start_item(at, index, part);
    if (!length(at->pixels) || !length(at->filters))
        return;
    if (plan->inputs == INPUTS_COMPACT)
        sum_compact(at);
    else
        sum_panels(at);
    for (int64_t k = at->filters.begin; k < at->filters.end; k += CONVRIG_C0)
        if (plan->staged || k + CONVRIG_C0 > plan->problem.k)
            finish_block(at, k);
    if (plan->stream)
        plan->kernels->fence();
}

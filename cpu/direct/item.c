#include "direct/item.h"

#include "common/parallel.h"

#include <convrig/half.h>

/* `offset` is that of the first pixel's output. */
static void finish_block(const item *at, int64_t filter, const float *sums, int64_t offset,
                         int64_t pixels)
{
    const direct_plan *plan = at->plan;
    const epilogue steps = from_filter(epilogue_of(at->weights, at->call), filter);
    plan->kernels->finish_block(&steps,
                                &(block_of_sums){sums, at->call->y, offset, plan->y.pixel, pixels,
                                                 plan->phase.filters - filter, plan->stream});
}

/* Finishes a block of staged sums into y. */
static void unstage_block(const item *at, int64_t filter)
{
    const convrig_problem *problem = &at->plan->problem;
    const output_strides *to = &at->plan->y;
    int64_t lanes = block_lanes(convrig_output_type(problem));
    int64_t plane = problem->p * problem->q;
    int64_t evenly_apart = to->row == problem->q * to->pixel ? plane : problem->q;
    for (int64_t pixel = at->pixels.begin, count; pixel < at->pixels.end; pixel += count) {
        int64_t y = image_offset(problem, to, pixel / plane) + filter / lanes * to->block +
                    filter % lanes + pixel % plane / problem->q * to->row +
                    pixel % problem->q * to->pixel;
        count = min(at->pixels.end - pixel, evenly_apart - pixel % evenly_apart);
        const float *sums = sums_of(at, filter) + (pixel - at->pixels.begin) * CONVRIG_C0;
        finish_block(at, filter, sums, y, count);
    }
}

/* Copies folded sums to their places in y, a row at a time. */
static void unfold_sums(const item *at)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    uint64_t type = convrig_output_type(problem);
    folded_sums job = {.fold = plan->fold, .filters = plan->phase.filters, .stream = plan->stream};
    for (int64_t pixel = at->pixels.begin, count; pixel < at->pixels.end; pixel += count) {
        int64_t row = pixel / problem->q, q = pixel % problem->q;
        int64_t y = image_offset(problem, &plan->y, row / problem->p) +
                    row % problem->p * plan->y.row + q * plan->y.pixel;
        count = min(at->pixels.end - pixel, problem->q - q);
        job.sums = at->sums + (pixel - at->pixels.begin) * CONVRIG_C0;
        job.y = plan->fused ? NULL : (float *)at->call->y + y;
        job.outputs = min(count * plan->fold, plan->phase.across.target_size - q * plan->fold);
        if (plan->fused)
            for (int64_t j = 0; j < job.fold; j++)
                finish_block(at, 0, job.sums + j * job.filters, y + j * block_lanes(type),
                             ceil_div(job.outputs - j, job.fold));
        else
            plan->kernels->unfold(&job);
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

static output_strides in_words(output_strides of, uint64_t type)
{
    int64_t values = 4 / (int64_t)convrig_type_size(type);
    return (output_strides){of.first / values, of.batch / values, of.depth / values,
                            of.block / values, of.row / values,   of.pixel / values};
}

static int64_t in_plan_order(const direct_plan *plan, int64_t index)
{
    if (!plan->depth_first)
        return index;
    int64_t images = output_images(&plan->problem), chunk = index / plan->cut.spans;
    return (chunk % images * (plan->cut.chunks / images) + chunk / images) * plan->cut.spans;
}

static void start_item(item *at, int64_t index, range part)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    at->pixels = split_pixels(&plan->cut, in_plan_order(plan, index));
    at->filters = split_filters(&plan->cut, index);
    range *tapered = plan->taper.by_filters ? &at->filters : &at->pixels;
    *tapered = eighths_of(*tapered, part, plan->taper.unit);
    at->sorted =
        (sorted_pixels){.x_offsets = (int64_t *)(at->scratch + plan->scratch.x_offsets),
                        .y_offsets = (int64_t *)(at->scratch + plan->scratch.y_offsets),
                        .runs = (pixel_run *)(at->scratch + plan->scratch.runs),
                        .x_pixel = plan->micro->block_terms,
                        .x_image = ceil_div(problem->c, block_lanes(convrig_input_type(problem))) *
                                   problem->h * problem->w * plan->micro->block_terms,
                        .sums = plan->staged ? staged_sums(problem, at->pixels)
                                             : in_words(plan->y, convrig_output_type(problem))};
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
    if (plan->fold > 1)
        unfold_sums(at);
    else if (plan->staged)
        for (int64_t k = at->filters.begin; k < at->filters.end; k += CONVRIG_C0)
            unstage_block(at, k);
    if (plan->stream)
        plan->kernels->fence();
}

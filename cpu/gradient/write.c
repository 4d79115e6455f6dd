#include "gradient/write.h"

#include "gradient/cut.h"

#include <convrig/half.h>

#include <string.h>

static char *weight_at(const gradient_plan *plan, void *w, int64_t offset)
{
    return (char *)w + offset * (int64_t)convrig_type_size(convrig_output_type(&plan->problem));
}

/* `w` is the first weight of one block of channels, under one tap. */
static void write_pad_filters(const gradient_plan *plan, const dw_part *part, void *w)
{
    const convrig_problem *problem = &plan->problem;
    char *first = weight_at(plan, w, problem->k * CONVRIG_C0);
    char *end = weight_at(plan, w, round_up(problem->k, CONVRIG_C0) * CONVRIG_C0);
    if (part->groups.end == problem->groups && part->filters.end == plan->filters)
        memset(first, 0, (size_t)(end - first));
}

static void write_tap(const gradient_plan *plan, const dw_part *part, const float *sums, void *w,
                      int64_t tap, int64_t channel)
{
    const convrig_problem *problem = &plan->problem;
    w = weight_at(plan, w,
                  tap_offset(plan, tap) + convrig_w_offset_3d(problem, 0, channel, 0, 0, 0));
    /* Whole groups follow one another in dw. */
    int64_t groups = length(part->filters) == plan->filters ? length(part->groups) : 1;
    for (int64_t group = part->groups.begin; group < part->groups.end; group += groups) {
        filter_store filters = {
            .sums = sums + sum_offset(plan, part, group, tap, channel, part->filters.begin),
            .groups = groups,
            .filters = length(part->filters),
            .channels = min(part->channels.end - channel, CONVRIG_C0),
            .group_stride = plan->sums.group,
            .filter_stride = plan->sums.filter,
            .channel_stride = plan->sums.channel,
            .w = weight_at(plan, w, (group * plan->filters + part->filters.begin) * CONVRIG_C0)};
        if (plan->filters == 1) { /* the inner loop should be the long one */
            filters.groups = 1;
            filters.filters = groups;
            filters.filter_stride = filters.group_stride;
        }
        plan->kernels->store(convrig_output_type(problem), &filters);
    }
    write_pad_filters(plan, part, w);
}

static void write_points(const gradient_plan *plan, const dw_part *part, const float *sums, void *w,
                         int64_t point, int64_t channel)
{
    const convrig_problem *problem = &plan->problem;
    int64_t tap_stride = convrig_w_offset_3d(problem, 0, 0, 0, 0, 1);
    w = weight_at(plan, w, convrig_w_offset_3d(problem, 0, channel, point / TILE_POINTS, 0, 0));
    for (int64_t group = part->groups.begin; group < part->groups.end; group++) {
        const point_store points = {
            .sums = sums + sum_offset(plan, part, group, point, channel, part->filters.begin),
            .filters = length(part->filters),
            .channels = min(part->channels.end - channel, CONVRIG_C0),
            .point_stride = plan->sums.tap,
            .filter_stride = plan->sums.filter,
            .tap_stride = tap_stride,
            .w = weight_at(plan, w, (group * plan->filters + part->filters.begin) * CONVRIG_C0)};
        plan->kernels->store_taps(convrig_output_type(problem), &points);
    }
    for (int64_t tap = 0; tap < problem->r * problem->s; tap++)
        write_pad_filters(plan, part, weight_at(plan, w, tap * tap_stride));
}

void write_part(const gradient_plan *plan, const dw_part *part, const float *sums, void *w)
{
    bool points = plan->path == WINOGRAD_PATH;
    for (int64_t tap = part->taps.begin; tap < part->taps.end; tap += points ? TILE_POINTS : 1)
        for (int64_t c = part->channels.begin; c < part->channels.end; c += CONVRIG_C0)
            (points ? write_points : write_tap)(plan, part, sums, w, tap, c);
}

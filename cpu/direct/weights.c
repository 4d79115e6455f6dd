#include "direct/weights.h"

#include "common/mirror.h"
#include "common/parallel.h"
#include "direct/fold.h"

#include <convrig/half.h>

int64_t weights_floats(const direct_plan *plan)
{
    return round_up(plan->problem.k, CONVRIG_C0) * (plan->filter_terms + (plan->fused ? 3 : 1));
}

packed_weights weights_place(const direct_plan *plan, float *memory)
{
    int64_t filters = round_up(plan->problem.k, CONVRIG_C0);
    float *bias = memory + filters * plan->filter_terms;
    return plan->fused ? (packed_weights){memory, bias, bias + filters, bias + 2 * filters}
                       : (packed_weights){memory, bias};
}

typedef struct {
    const packed_weights *weights;
    const direct_plan *plan;
    const convrig_call *call;
    convrig_problem plain; /* whose weights they are */
} packing;

/* Finds the layer's own tap that is at a place in filter k of the plan. False if there is none. */
static bool find_tap(const packing *job, int64_t k, filter_tap place, filter_tap *tap)
{
    const direct_plan *plan = job->plan;
    *tap =
        pass_tap(&plan->phase, (place.t * plan->problem.r + place.r) * plan->problem.s + place.s);
    if (plan->fold > 1)
        tap->s = unfolded_column(job->call->problem, &plan->phase.across, place.s,
                                 k / plan->phase.filters);
    return within((range){0, job->plain.s}, tap->s);
}

/* The weights were allocated as zeros. Those of other groups' channels, and of filters past the
 * last, stay zero. */
static void pack_slice(const packing *job, const panel *shape, const slice *of, int64_t k)
{
    const convrig_problem *problem = &job->plan->problem;
    uint64_t type = convrig_input_type(problem);
    int64_t channels = problem->c / problem->groups;
    int64_t group_start = k / (problem->k / problem->groups) * channels;
    range own = {max(of->channels.begin, group_start),
                 min(of->channels.end, group_start + channels)};
    int64_t filter = k % job->plan->phase.filters;
    float *column = weights_of(job->weights, job->plan, shape) + (k - shape->filters.begin);
    for (int64_t t = of->depths.begin; t < of->depths.end; t++)
        for (int64_t r = of->rows.begin; r < of->rows.end; r++)
            for (int64_t s = of->columns.begin; s < of->columns.end; s++) {
                filter_tap tap;
                if (!find_tap(job, k, (filter_tap){t, r, s}, &tap))
                    continue;
                for (int64_t c = own.begin, term = slice_term(of, t, r, s) + c - of->channels.begin;
                     c < own.end; c++, term++)
                    column[term * shape->width] =
                        convrig_load(type, job->call->w,
                                     pass_weight_offset(&job->plain, filter, c - group_start, tap));
            }
}

static void pack_panel(const packing *job, const panel *shape)
{
    const direct_plan *plan = job->plan;
    if (plan->depthwise) {
        for (int64_t k = shape->filters.begin; k < shape->filters.end; k++)
            pack_slice(job, shape,
                       &(slice){.channels = {k, k + 1},
                                .depths = {0, plan->problem.t},
                                .rows = {0, plan->problem.r},
                                .columns = {0, plan->problem.s}},
                       k);
        return;
    }
    for (slice each = first_slice(plan, shape->channels); length(each.terms);
         each = next_slice(plan, shape->channels, &each))
        for (int64_t k = shape->filters.begin; k < shape->filters.end; k++)
            pack_slice(job, shape, &each, k);
}

/* The items with the same span of filters take turns to pack its panels. */
static void pack_item(const void *context, int64_t item, int thread)
{
    (void)thread;
    const packing *job = context;
    const split *cut = &job->plan->cut;
    range filters = split_filters(cut, item);
    int64_t turn = 0;
    for (panel each = first_panel(job->plan, filters); each.vectors;
         each = next_panel(job->plan, filters, &each)) {
        if (turn++ % cut->chunks == item / cut->spans)
            pack_panel(job, &each);
    }
}

void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call)
{
    int64_t chunks = min(plan->cut.chunks, split_max_blocks(&plan->cut) * CONVRIG_C0);
    if (pass_taps(&plan->phase))
        run_items(pack_item, &(packing){self, plan, call, plain_problem(call->problem)},
                  chunks * plan->cut.spans, plan->threads);
    for (int64_t k = 0; plan->fused && k < plan->phase.filters; k++)
        self->scale[k] = call->scale ? ((const float *)call->scale)[k] : 1;
    float *bias = plan->fused ? self->late_bias : self->bias;
    for (int64_t k = 0; call->bias && k < plan->problem.k; k++)
        bias[k] =
            convrig_load(convrig_input_type(&plan->problem), call->bias, k % plan->phase.filters);
}

#include "direct/weights.h"

#include "common/mirror.h"
#include "common/parallel.h"
#include "direct/fold.h"

#include <convrig/half.h>

/* A compact copy has its padding, so there the correction is part of the bias. */
static int64_t correction_rows(const direct_plan *plan)
{
    const convrig_problem *problem = &plan->problem;
    return input_excess(plan) && plan->inputs != INPUTS_COMPACT
               ? problem->t * problem->r * problem->s
               : 0;
}

int64_t weights_floats(const direct_plan *plan)
{
    return round_up(plan->problem.k, CONVRIG_C0) * (plan->filter_terms + 3 + correction_rows(plan));
}

packed_weights weights_place(const direct_plan *plan, float *memory)
{
    int64_t filters = round_up(plan->problem.k, CONVRIG_C0);
    float *bias = memory + filters * plan->filter_terms;
    return (packed_weights){memory, bias, plan->fused ? bias + filters : NULL,
                            plan->fused ? bias + 2 * filters : NULL,
                            correction_rows(plan) ? (uint32_t *)(bias + 3 * filters) : NULL};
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

/* Copies a weight to value `index` of a filter, whose first term is at `column`. */
static void pack_weight(const packing *job, int64_t offset, float *column, int64_t width,
                        int64_t index)
{
    const void *w = job->call->w;
    switch (job->plan->micro->format) {
    case TERMS_F32:
        column[index * width] = convrig_load(convrig_input_type(&job->plain), w, offset);
        break;
    case TERMS_BF16_PAIRS:
        ((uint16_t *)(column + index / 2 * width))[index % 2] = ((const uint16_t *)w)[offset];
        break;
    case TERMS_S16_PAIRS:
        ((int16_t *)(column + index / 2 * width))[index % 2] = (int16_t)((const int8_t *)w)[offset];
        break;
    default:
        ((int8_t *)(column + index / 4 * width))[index % 4] = ((const int8_t *)w)[offset];
    }
}

/* Packs filter k's weights at one place, for `channels`, from value `first` on. The weights were
 * allocated as zeros. Those of other groups' channels, and of filters past the last, stay zero. */
static void pack_tap(const packing *job, const panel *shape, int64_t k, filter_tap place,
                     range channels, int64_t first)
{
    const direct_plan *plan = job->plan;
    filter_tap tap;
    if (!find_tap(job, k, place, &tap))
        return;
    int64_t group_channels = plan->problem.c / plan->problem.groups;
    int64_t group_start = k / (plan->problem.k / plan->problem.groups) * group_channels;
    float *column = weights_of(job->weights, plan, shape) + (k - shape->filters.begin);
    int64_t end = min(channels.end, group_start + group_channels), sum = 0;
    for (int64_t c = max(channels.begin, group_start); c < end; c++) {
        int64_t offset =
            pass_weight_offset(&job->plain, k % plan->phase.filters, c - group_start, tap);
        pack_weight(job, offset, column, shape->width, first + c - channels.begin);
        sum += sums_integers(plan) ? ((const int8_t *)job->call->w)[offset] : 0;
    }
    if (input_excess(plan)) {
        uint32_t *corrections = job->weights->corrections
                                    ? corrections_at(job->weights, &plan->problem, place)
                                    : (uint32_t *)job->weights->bias;
        corrections[k] -= (uint32_t)(sum * input_excess(plan));
    }
}

/* A compact layer has no slices. */
static void pack_compact_filter(const packing *job, const panel *shape, int64_t k)
{
    const direct_plan *plan = job->plan;
    const convrig_problem *problem = &plan->problem;
    int64_t row_values = plan->compact_row_terms * plan->micro->term_values;
    for (int64_t row = 0; row < problem->r * problem->t; row++)
        for (int64_t s = 0; s < problem->s; s++)
            pack_tap(job, shape, k, (filter_tap){row % problem->t, row / problem->t, s},
                     (range){0, problem->c}, row * row_values + s * plan->compact_channels);
}

static void pack_slice(const packing *job, const panel *shape, const slice *of)
{
    const int64_t values = job->plan->micro->term_values;
    const range channels = {of->channels.begin * values, of->channels.end * values};
    for (int64_t r = of->rows.begin; r < of->rows.end; r++)
        for (int64_t s = of->columns.begin; s < of->columns.end; s++)
            for (int64_t k = shape->filters.begin; k < shape->filters.end; k++)
                pack_tap(job, shape, k, (filter_tap){of->depths.begin, r, s}, channels,
                         slice_term(of, r, s) * values);
}

static void pack_panel(const packing *job, const panel *shape)
{
    const direct_plan *plan = job->plan;
    if (plan->inputs == INPUTS_COMPACT) {
        for (int64_t k = shape->filters.begin; k < shape->filters.end; k++)
            pack_compact_filter(job, shape, k);
        return;
    }
    for (slice each = first_slice(plan, shape->channels); length(each.terms);
         each = next_slice(plan, shape->channels, &each))
        pack_slice(job, shape, &each);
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

static void pack_epilogue(const packed_weights *self, const direct_plan *plan,
                          const convrig_call *call)
{
    for (int64_t k = 0; k < plan->problem.k; k++) {
        int64_t own = k % plan->phase.filters;
        if (plan->fused)
            self->scale[k] = call->scale ? ((const float *)call->scale)[own] : 1;
        if (sums_integers(plan))
            ((int32_t *)self->bias)[k] = call->bias ? ((const int32_t *)call->bias)[own] : 0;
        else if (call->bias)
            (plan->fused ? self->late_bias : self->bias)[k] =
                convrig_load(convrig_input_type(&plan->problem), call->bias, own);
    }
}

void weights_pack(const packed_weights *self, const direct_plan *plan, const convrig_call *call)
{
    pack_epilogue(self, plan, call);
    if (self->corrections)
        memset(self->corrections, 0,
               (size_t)(correction_rows(plan) * round_up(plan->problem.k, CONVRIG_C0)) *
                   sizeof(uint32_t));
    int64_t chunks = min(plan->cut.chunks, split_max_blocks(&plan->cut) * CONVRIG_C0);
    if (pass_taps(&plan->phase))
        run_items(pack_item, &(packing){self, plan, call, plain_problem(call->problem)},
                  chunks * plan->cut.spans, plan->threads);
}

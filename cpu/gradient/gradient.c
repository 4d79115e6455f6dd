#include "gradient/gradient.h"

#include "common/mirror.h"
#include "common/options.h"
#include "common/parallel.h"
#include "gradient/cut.h"
#include "gradient/dense.h"
#include "gradient/depthwise.h"
#include "gradient/lanewise.h"
#include "gradient/planner.h"
#include "gradient/stem.h"

#include <convrig/half.h>

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*sum)(gradient_item *item, range span);
} paths[] = {
    [DENSE_PATH] = {"dense", dense_sum},
    [LANEWISE_PATH] = {"lanewise", lanewise_sum},
    [DEPTHWISE_PATH] = {"depthwise", depthwise_sum},
    [STEM_PATH] = {"stem", stem_sum},
};

typedef struct {
    const gradient_plan *plan;
    convrig_call call;
    int64_t parts;
} job;

/* With several spans, the items' sums follow the threads' scratch memory, as [span][part]. */
static float *shared_sums(const job *whole, int64_t item)
{
    const gradient_plan *plan = whole->plan;
    char *first = (char *)whole->call.workspace + plan->threads * plan->scratch.size;
    return (float *)first + item * plan->sums.size;
}

/* Writes one block of channels under one tap, and the pad filters if they follow it. */
static void write_block(const job *whole, const dw_part *part, const float *sums, int64_t tap,
                        int64_t channel)
{
    const gradient_plan *plan = whole->plan;
    const convrig_problem *problem = &plan->problem;
    uint64_t type = convrig_output_type(problem);
    int64_t size = (int64_t)convrig_type_size(type);
    int64_t offset = tap_offset(plan, tap) + convrig_w_offset_3d(problem, 0, channel, 0, 0, 0);
    char *w = (char *)whole->call.w + offset * size;

    /* Whole groups follow one another in dw. */
    int64_t groups = length(part->filters) == plan->filters ? length(part->groups) : 1;
    for (int64_t group = part->groups.begin; group < part->groups.end; group += groups) {
        const filter_store filters = {
            .sums = sums + sum_offset(plan, part, group, tap, channel, part->filters.begin),
            .groups = groups,
            .filters = length(part->filters),
            .channels = min(part->channels.end - channel, CONVRIG_C0),
            .group_stride = plan->sums.group,
            .filter_stride = plan->sums.filter,
            .channel_stride = plan->sums.channel,
            .w = w + (group * plan->filters + part->filters.begin) * CONVRIG_C0 * size};
        plan->kernels->store(type, &filters);
    }
    if (part->groups.end == problem->groups && part->filters.end == plan->filters)
        memset(w + problem->k * CONVRIG_C0 * size, 0,
               (size_t)((round_up(problem->k, CONVRIG_C0) - problem->k) * CONVRIG_C0 * size));
}

static void write_part(const job *whole, const dw_part *part, const float *sums)
{
    for (int64_t tap = part->taps.begin; tap < part->taps.end; tap++)
        for (int64_t c = part->channels.begin; c < part->channels.end; c += CONVRIG_C0)
            write_block(whole, part, sums, tap, c);
}

static void run_item(const void *context, int64_t index, int thread)
{
    const job *whole = context;
    const gradient_plan *plan = whole->plan;
    gradient_item item;
    item.plan = plan;
    item.call = &whole->call;
    item.scratch = (char *)whole->call.workspace + thread * plan->scratch.size;
    item.part = part_at(plan, index % whole->parts);
    item.sums = plan->sums_in_dw      ? whole->call.w
                : plan->cut.spans > 1 ? shared_sums(whole, index)
                                      : (float *)(item.scratch + plan->scratch.sums);
    paths[plan->path].sum(&item, partition(plan->pixels, plan->cut.spans, index / whole->parts));
    if (plan->cut.spans == 1 && !plan->sums_in_dw)
        write_part(whole, &item.part, item.sums);
}

/* Adds some sums of all the spans to those of the first. */
static void add_spans(const job *whole, range floats)
{
    int64_t span_floats = whole->parts * whole->plan->sums.size;
    float *sums = shared_sums(whole, 0) + floats.begin;
    for (int64_t span = 1; span < whole->plan->cut.spans; span++)
        whole->plan->kernels->add(sums, sums + span * span_floats, length(floats));
}

enum { PIECE_FLOATS = 2048, FEW_FLOATS = 1 << 15 };

static void add_piece(const void *context, int64_t index, int thread)
{
    (void)thread;
    const job *whole = context;
    add_spans(whole, (range){index * PIECE_FLOATS, min((index + 1) * PIECE_FLOATS,
                                                       whole->parts * whole->plan->sums.size)});
}

/* Whether the threads must share the adding of one part's spans. */
static bool adds_in_pieces(const job *whole)
{
    const gradient_plan *plan = whole->plan;
    return whole->parts < plan->threads && plan->cut.spans * plan->sums.size > FEW_FLOATS;
}

static void finish_part(const void *context, int64_t index, int thread)
{
    (void)thread;
    const job *whole = context;
    const dw_part part = part_at(whole->plan, index);
    int64_t floats = whole->plan->sums.size;
    if (!adds_in_pieces(whole))
        add_spans(whole, (range){index * floats, (index + 1) * floats});
    write_part(whole, &part, shared_sums(whole, index));
}

static void run(const void *state, const convrig_call *call)
{
    const gradient_plan *plan = state;
    const job whole = {plan, plain_call(call, &plan->problem), cut_parts(&plan->cut)};
    run_items(run_item, &whole, whole.parts * plan->cut.spans, plan->threads);
    if (plan->cut.spans == 1)
        return;
    if (adds_in_pieces(&whole))
        run_items(add_piece, &whole, ceil_div(whole.parts * plan->sums.size, PIECE_FLOATS),
                  plan->threads);
    run_items(finish_part, &whole, whole.parts, plan->threads);
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    gradient_plan made;
    if (!plan_gradient(&made, call, set, variant))
        return plan_note(plan, CONVRIG_UNSUPPORTED, "that variant would repeat another");
    plan->state = malloc(sizeof made);
    if (!plan->state)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    memcpy(plan->state, &made, sizeof made);

    int64_t parts = cut_parts(&made.cut), spans = made.cut.spans;
    int64_t shared_floats = spans > 1 ? spans * parts * made.sums.size : 0;
    plan->workspace_bytes =
        (size_t)(made.threads * made.scratch.size) + (size_t)shared_floats * sizeof(float);
    return plan_note(plan, CONVRIG_OK,
                     "%s gradient, %s; %ld parts by %ld spans, in chunks of %ld%s",
                     paths[made.path].name, isa_name(set), (long)parts, (long)spans,
                     (long)made.chunk_pixels, made.prefetch ? ", prefetched" : "");
}

const method gradient_method = {
    .takes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_GROUPS |
             CONVRIG_F32_OUTPUT | CONVRIG_3D | CONVRIG_TRANSPOSED,
    .variants = GRADIENT_VARIANTS,
    .prepare = prepare,
    .run = run,
    .release = free,
};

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
#include "gradient/winograd.h"
#include "gradient/write.h"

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
    [WINOGRAD_PATH] = {"Winograd", winograd_sum},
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

/* It is empty after the last item. */
static range span_of(const job *whole, int64_t item)
{
    const gradient_plan *plan = whole->plan;
    int64_t span = item / whole->parts;
    return span < plan->cut.spans ? partition(plan->pixels, plan->cut.spans, span) : (range){0};
}

static void run_item(const void *context, int64_t index, int thread)
{
    const job *whole = context;
    const gradient_plan *plan = whole->plan;
    gradient_item item;
    item.plan = plan;
    item.upcoming = (prefetch_queue){0};
    item.call = &whole->call;
    item.scratch = (char *)whole->call.workspace + thread * plan->scratch.size;
    item.part = part_at(plan, index % whole->parts);
    item.following_part = part_at(plan, (index + 1) % whole->parts);
    item.following_span = plan->prefetch ? span_of(whole, index + 1) : (range){0};
    item.sums = plan->sums_in_dw      ? whole->call.w
                : plan->cut.spans > 1 ? shared_sums(whole, index)
                                      : (float *)(item.scratch + plan->scratch.sums);
    paths[plan->path].sum(&item, span_of(whole, index));
    if (plan->cut.spans == 1 && !plan->sums_in_dw)
        write_part(plan, &item.part, item.sums, whole->call.w);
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
    write_part(whole->plan, &part, shared_sums(whole, index), whole->call.w);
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

typedef bool planner(gradient_plan *plan, const convrig_call *call, isa set, int variant);

static convrig_status prepare_with(planner *make, const convrig_call *call, isa set, int variant,
                                   convrig_plan *plan)
{
    gradient_plan made;
    if (!make(&made, call, set, variant))
        return plan_note(plan, CONVRIG_UNSUPPORTED, "that variant does not suit the layer");
    plan->state = malloc(sizeof made);
    if (!plan->state)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    memcpy(plan->state, &made, sizeof made);

    int64_t parts = cut_parts(&made.cut), spans = made.cut.spans;
    int64_t shared_floats = spans > 1 ? spans * parts * made.sums.size : 0;
    plan->workspace_bytes =
        (size_t)(made.threads * made.scratch.size) + (size_t)shared_floats * sizeof(float);
    plan->math = made.path == WINOGRAD_PATH ? CONVRIG_MATH_TRANSFORM
                 : made.in_pairs            ? CONVRIG_MATH_FLUSH
                                            : 0;
    return plan_note(
        plan, CONVRIG_OK, "%s gradient, %s%s; %ld parts by %ld spans, in chunks of %ld%s",
        paths[made.path].name, isa_name(set), made.in_pairs ? " with BF16" : "", (long)parts,
        (long)spans, (long)made.chunk_pixels, made.prefetch ? ", prefetched" : "");
}

static convrig_status prepare_direct(const convrig_call *call, isa set, int variant,
                                     convrig_plan *plan)
{
    return prepare_with(plan_direct_gradient, call, set, variant, plan);
}

static convrig_status prepare_paired(const convrig_call *call, isa set, int variant,
                                     convrig_plan *plan)
{
    return prepare_with(plan_paired_gradient, call, set, variant, plan);
}

static convrig_status prepare_winograd(const convrig_call *call, isa set, int variant,
                                       convrig_plan *plan)
{
    return prepare_with(plan_winograd_gradient, call, set, variant, plan);
}

#define BF16_TAKES                                                                                 \
    (CONVRIG_BF16 | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_GROUPS | CONVRIG_F32_OUTPUT | CONVRIG_3D |  \
     CONVRIG_TRANSPOSED)
#define TAKES (BF16_TAKES | CONVRIG_F32 | CONVRIG_F16)

const method gradient_method = {TAKES, DIRECT_GRADIENT_VARIANTS, prepare_direct, NULL, run, free};
const method bf16_gradient_method = {
    BF16_TAKES, DIRECT_GRADIENT_VARIANTS, prepare_paired, NULL, run, free};
const method winograd_gradient_method = {
    TAKES, WINOGRAD_GRADIENT_VARIANTS, prepare_winograd, NULL, run, free};

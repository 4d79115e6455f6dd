#include "gradient/planner.h"

#include "common/mirror.h"
#include "gradient/cut.h"
#include "gradient/stem.h"

#include <convrig/half.h>

static bool is_pointwise(axis along)
{
    return along.taps == 1 && along.stride == 1 && along.pad == 0 && along.inputs == along.outputs;
}

static void describe(gradient_plan *plan, const convrig_call *call, isa set)
{
    const convrig_problem plain = plain_problem(call->problem);
    *plan = (gradient_plan){.problem = plain,
                            .kernels = gradient_kernels_for(set),
                            .type = convrig_input_type(&plain),
                            .deep = depth_of(&plain),
                            .down = height_of(&plain),
                            .across = width_of(&plain),
                            .channels = plain.c / plain.groups,
                            .filters = plain.k / plain.groups,
                            .taps = plain.t * plain.r * plain.s,
                            .pixels = plain.n * plain.o * plain.p * plain.q,
                            .tile_taps = 1,
                            .tile_filters = 1};
    plan->pixel_bytes = CONVRIG_C0 * (int64_t)convrig_type_size(plan->type);
    if (is_pointwise(plan->down) && is_pointwise(plan->across)) {
        plan->across.inputs = plan->across.outputs = plain.h * plain.w;
        plan->down.inputs = plan->down.outputs = 1;
    }
}

enum { MAX_LANEWISE_CHANNELS = 32, MAX_LANEWISE_FILTERS = 64 };

/* The path that suits the layer if the dense one, which takes any, would leave lanes empty. */
static path_kind special_path(const gradient_plan *plan)
{
    if (stem_takes(plan))
        return STEM_PATH;
    bool narrow = plan->channels < MAX_LANEWISE_CHANNELS && plan->channels % CONVRIG_C0 != 0 &&
                  plan->filters <= MAX_LANEWISE_FILTERS;
    return plan->problem.groups > 1 && narrow ? LANEWISE_PATH : DENSE_PATH;
}

static path_kind best_path(const gradient_plan *plan)
{
    path_kind special = special_path(plan);
    if (special == LANEWISE_PATH && plan->channels > (plan->taps == 1 ? 2 : 12))
        return DENSE_PATH;
    return special;
}

/* Whole columns of taps see the same part of a row, which keeps the runs long. */
static void choose_lanewise_tile(gradient_plan *plan)
{
    plan->tile_filters = plan->filters > 2 ? 4 : (int)plan->filters;
    plan->tile_taps = 3;
    if (plan->filters > 1)
        return;
    for (int taps = 5; taps <= MAX_TILE_VECTORS; taps += 2)
        if (round_up(plan->taps, taps) <= round_up(plan->taps, plan->tile_taps) + plan->taps / 8)
            plan->tile_taps = taps;
}

/* A tile's vectors stay in level 1 while the factors of two tiles pass. */
static int64_t pixels_in_level1(const gradient_plan *plan, cache_sizes caches)
{
    int64_t lines = ceil_div(OUTER_VECTORS * plan->kernels->lanes, CONVRIG_C0) + 2;
    if (plan->path == LANEWISE_PATH)
        lines = 2 + ceil_div(dy_step(plan), CACHE_LINE);
    return max(caches.level1 / (lines * CACHE_LINE), 1);
}

static int64_t reserve(gradient_scratch *scratch, int64_t bytes)
{
    int64_t offset = scratch->size;
    scratch->size += round_up(bytes, CACHE_LINE);
    return offset;
}

/* A chunk has no more rows than pixels, nor any list more runs. */
static void lay_out_scratch(gradient_plan *plan)
{
    gradient_scratch *scratch = &plan->scratch;
    const dw_part largest = part_at(plan, 0);
    int64_t pixels = plan->chunk_pixels, list = pixels * (int64_t)sizeof(pixel_run);
    int64_t lists = plan->path == STEM_PATH ? 1 : ceil_div(length(largest.taps), plan->tile_taps);
    int64_t x_bytes = plan->type == CONVRIG_F32 ? 0 : OUTER_VECTORS * pixels * CACHE_LINE;
    int64_t blocks = plan->path == LANEWISE_PATH ? 1 : convrig_blocks(length(largest.filters)) + 1;
    for (int i = 0; i < 2; i++)
        scratch->rows[i] = reserve(scratch, pixels * (int64_t)sizeof(chunk_row));
    scratch->runs = reserve(scratch, (lists + 1) * list);
    scratch->copies = reserve(scratch, list);
    scratch->lines = reserve(scratch, MAX_LINE_RANGES * (int64_t)sizeof(line_range));
    scratch->x = reserve(scratch, plan->path == STEM_PATH ? stem_copy_bytes(plan) : x_bytes);
    scratch->dy = reserve(scratch, copies_dy(plan) ? blocks * pixels * dy_step(plan) : 0);
    bool own_sums = plan->cut.spans == 1 && !plan->sums_in_dw;
    scratch->sums = reserve(scratch, own_sums ? plan->sums.size * (int64_t)sizeof(float) : 0);
}

/* Runs this short let the products prefetch at an even pace. */
enum { PREFETCHING_RUN = 16 };

bool plan_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant)
{
    const cache_sizes caches = caches_for(call->options);
    describe(plan, call, set);
    plan->path = best_path(plan);
    if (variant == OTHER_PATH) {
        /* Dense tiles of a group that fills a quarter of a vector or less are never faster. */
        if (special_path(plan) == DENSE_PATH ||
            (plan->path == LANEWISE_PATH && plan->channels * 4 < plan->kernels->lanes))
            return false;
        plan->path = plan->path == DENSE_PATH ? special_path(plan) : DENSE_PATH;
    }
    if (plan->path == LANEWISE_PATH)
        choose_lanewise_tile(plan);

    plan->chunk_pixels = pixels_in_level1(plan, caches);
    if (variant == LONG_CHUNKS) {
        if (plan->pixels <= plan->chunk_pixels)
            return false;
        plan->chunk_pixels *= 3;
    }
    plan->chunk_pixels = min(plan->chunk_pixels, plan->pixels);
    plan->prefetch = variant != NO_PREFETCH;
    plan->run_pixels = plan->prefetch ? PREFETCHING_RUN : plan->chunk_pixels;

    cut_choose(plan, caches, call->threads);
    plan->threads = (int)min(call->threads, cut_parts(&plan->cut) * plan->cut.spans);
    plan->sums_in_dw = plan->path == DENSE_PATH && plan->cut.spans == 1 &&
                       convrig_output_type(&plan->problem) == CONVRIG_F32 &&
                       plan->channels % CONVRIG_C0 == 0 && plan->problem.k % CONVRIG_C0 == 0;
    lay_out_scratch(plan);
    return true;
}

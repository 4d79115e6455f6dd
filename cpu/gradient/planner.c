#include "gradient/planner.h"

#include "common/mirror.h"
#include "gradient/cut.h"
#include "gradient/depthwise.h"
#include "gradient/stem.h"

#include <convrig/half.h>

#include <string.h>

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
    if (depthwise_takes(plan))
        return DEPTHWISE_PATH;
    bool narrow = plan->channels < MAX_LANEWISE_CHANNELS && plan->channels % CONVRIG_C0 != 0 &&
                  plan->filters <= MAX_LANEWISE_FILTERS;
    return plan->problem.groups > 1 && narrow ? LANEWISE_PATH : DENSE_PATH;
}

/* The share of the multiply-adds that count, where these lanes lie in vectors. A tile of one vector
 * waits for its loads. */
static double lanes_used(const gradient_plan *plan, int64_t count)
{
    int64_t lanes = plan->kernels->lanes;
    return (double)count / (double)round_up(count, lanes) * (count > lanes ? 1 : 0.85);
}

static path_kind best_path(const gradient_plan *plan)
{
    path_kind special = special_path(plan);
    if (special == LANEWISE_PATH &&
        plan->channels * (plan->taps == 1 ? 4 : 2) > plan->kernels->lanes)
        return DENSE_PATH;
    /* Copying x takes about as long as multiplying it by a few more filters. */
    double copying = (double)plan->filters / (double)(plan->filters + 4);
    if (special == STEM_PATH &&
        lanes_used(plan, plan->filters) * copying < lanes_used(plan, plan->channels))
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
    if (sums_by_lane(plan))
        lines = new_pixels(plan) + ceil_div(dy_step(plan), CACHE_LINE);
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

/* The products prefetch before each run, so runs are short where a pixel has many lines to few
 * products. Long bursts of prefetches would hold up the loads. */
static int64_t prefetching_run(const gradient_plan *plan)
{
    enum { SHORTEST = 8, LONGEST = 64, PRODUCTS_PER_PIXEL_OF_RUN = 2 };
    const dw_part part = part_at(plan, 0);
    int64_t channels = length(part.channels), filters = length(part.filters);
    int64_t x_lines = max(channels, plan->path == STEM_PATH ? CONVRIG_C0 : 1) * new_pixels(plan);
    int64_t products_per_line = length(part.taps) * channels * filters / (x_lines + filters) *
                                CONVRIG_C0 / plan->kernels->lanes;
    return clamp(products_per_line / PRODUCTS_PER_PIXEL_OF_RUN, SHORTEST, LONGEST);
}

static const struct {
    int chunk_scale; /* on the pixels that level 1 holds. Longer chunks stream from level 2. */
    bool prefetch;
    double straggling;
    bool other_path; /* if the layer has a second */
} variants[GRADIENT_VARIANTS] = {
    {2, true, 0.3, false},
    {4, false, 0.3, false}, /* for tensors that stay in the caches */
    {1, true, 0.3, false},  /* for a slow level 2 */
    {4, false, 0.05, true}, /* for cores of equal speed */
};

/* Dense tiles never win where a group fills under a quarter of a vector. */
static path_kind other_path(const gradient_plan *plan)
{
    if (plan->path == DENSE_PATH)
        return special_path(plan);
    return plan->channels * 4 < plan->kernels->lanes ? plan->path : DENSE_PATH;
}

static void plan_variant(gradient_plan *plan, cache_sizes caches, int threads, int variant)
{
    plan->path = best_path(plan);
    if (variants[variant].other_path && other_path(plan) != plan->path) {
        plan->path = other_path(plan);
        variant = 0;
    }
    if (plan->path == LANEWISE_PATH)
        choose_lanewise_tile(plan);
    plan->chunk_pixels =
        min(pixels_in_level1(plan, caches) * variants[variant].chunk_scale, plan->pixels);
    /* The depthwise path reads in the order of the addresses, which the hardware foresees. */
    plan->prefetch = variants[variant].prefetch && plan->path != DEPTHWISE_PATH;
    if (plan->path == DEPTHWISE_PATH)
        plan->chunk_pixels = min(plan->chunk_pixels, plan->down.outputs * plan->across.outputs);
    plan->straggling = variants[variant].straggling;
    cut_choose(plan, caches, threads);

    plan->run_pixels = plan->prefetch ? prefetching_run(plan) : plan->chunk_pixels;
    plan->threads = (int)min(threads, cut_parts(&plan->cut) * plan->cut.spans);
    plan->sums_in_dw = plan->path == DENSE_PATH && plan->cut.spans == 1 &&
                       convrig_output_type(&plan->problem) == CONVRIG_F32 &&
                       plan->channels % CONVRIG_C0 == 0 && plan->problem.k % CONVRIG_C0 == 0;
    lay_out_scratch(plan);
}

static bool are_alike(const gradient_plan *a, const gradient_plan *b)
{
    return a->path == b->path && a->chunk_pixels == b->chunk_pixels && a->prefetch == b->prefetch &&
           memcmp(&a->cut, &b->cut, sizeof a->cut) == 0;
}

bool plan_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant)
{
    const cache_sizes caches = caches_for(call->options);
    describe(plan, call, set);
    const gradient_plan described = *plan;
    plan_variant(plan, caches, call->threads, variant);
    for (int i = 0; i < variant; i++) {
        gradient_plan earlier = described;
        plan_variant(&earlier, caches, call->threads, i);
        if (are_alike(&earlier, plan))
            return false;
    }
    return true;
}

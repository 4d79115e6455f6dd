#include "gradient/planner.h"

#include "common/mirror.h"
#include "common/options.h"
#include "gradient/cut.h"
#include "gradient/depthwise.h"
#include "gradient/scratch.h"
#include "gradient/stem.h"
#include "gradient/winograd.h"

#include <convrig/half.h>

#include <math.h>
#include <string.h>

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
    plan->outer_product = plan->kernels->outer_product;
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

static const struct {
    double straggling;
    int chunk_scale; /* on the pixels that level 1 holds. Longer chunks stream from level 2. */
    bool prefetch;
    bool other_path; /* if the layer has a second */
} variants[DIRECT_GRADIENT_VARIANTS] = {
    {0.3, 2, true, false},   /* the best guess */
    {0.3, 12, false, false}, /* for tensors that stay in the caches */
    {0.3, 1, true, false},   /* for a slow level 2 */
    {0.05, 4, false, true},  /* for cores of equal speed */
    {0.05, 2, true, false},  /* for those, and tensors beyond the caches */
};

/* Dense tiles never win where a group fills under a quarter of a vector. */
static path_kind other_path(const gradient_plan *plan)
{
    if (plan->path == DENSE_PATH)
        return special_path(plan);
    return plan->channels * 4 < plan->kernels->lanes ? plan->path : DENSE_PATH;
}

static void finish_plan(gradient_plan *plan, cache_sizes caches, int threads)
{
    cut_choose(plan, caches, threads);
    plan->threads = (int)min(threads, cut_parts(&plan->cut) * plan->cut.spans);
    plan->sums_in_dw = plan->path == DENSE_PATH && plan->cut.spans == 1 &&
                       convrig_output_type(&plan->problem) == CONVRIG_F32 &&
                       plan->channels % CONVRIG_C0 == 0 && plan->problem.k % CONVRIG_C0 == 0;
    plan->scratch = lay_out_gradient_scratch(plan);
}

static void plan_variant(gradient_plan *plan, cache_sizes caches, int threads, int variant)
{
    plan->path = plan->in_pairs ? DENSE_PATH : best_path(plan);
    if (variants[variant].other_path && !plan->in_pairs && other_path(plan) != plan->path) {
        plan->path = other_path(plan);
        variant = 0;
    }
    if (plan->path == LANEWISE_PATH)
        choose_lanewise_tile(plan);
    plan->chunk_pixels =
        min(pixels_in_level1(plan, caches) * variants[variant].chunk_scale, plan->pixels);
    plan->prefetch = variants[variant].prefetch;
    if (plan->path == DEPTHWISE_PATH)
        plan->chunk_pixels = min(plan->chunk_pixels, plan->down.outputs * plan->across.outputs);
    plan->straggling = variants[variant].straggling;
    finish_plan(plan, caches, threads);
}

static bool are_alike(const gradient_plan *a, const gradient_plan *b)
{
    return a->path == b->path && a->chunk_pixels == b->chunk_pixels && a->prefetch == b->prefetch &&
           memcmp(&a->cut, &b->cut, sizeof a->cut) == 0;
}

static bool plan_unless_alike(gradient_plan *plan, const convrig_call *call, int variant)
{
    const cache_sizes caches = caches_for(call->options);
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

bool plan_direct_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant)
{
    describe(plan, call, set);
    return plan_unless_alike(plan, call, variant);
}

/* Pairs double the speed of the dense path, which must fill half its lanes to gain by that. */
bool plan_paired_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant)
{
    describe(plan, call, set);
    if (!(isa_dot_products(call->options, set) & CONVRIG_BF16) ||
        plan->channels * 2 <= plan->kernels->lanes)
        return false;
    plan->in_pairs = true;
    plan->outer_product = outer_product_of_pairs(set);
    return plan_unless_alike(plan, call, variant);
}

/* Its time over the direct paths', roughly. A part has up to 128 channels and filters to share the
 * cost of each tile's transforms, and the transform of its sums costs as much as a few tiles. */
static double winograd_time(const gradient_plan *plan, int64_t tiles)
{
    double channels = (double)plan->channels, filters = (double)plan->filters;
    double padding = (double)round_up(plan->channels, plan->kernels->lanes) / channels;
    double product = 1.3 * padding + 32 / fmin(channels, 128) + 32 / fmin(filters, 128);
    return TILE_POINTS * (double)(tiles + 4) * product / (9 * (double)plan->pixels);
}

enum { MAX_WINOGRAD_ROOM = 16 << 20 /* bytes */ };

static void plan_winograd(gradient_plan *plan, cache_sizes caches, int threads, int variant)
{
    plan->chunk_pixels = clamp(min(caches.level1 / 1024, plan->pixels), 1, MAX_CHUNK_TILES);
    /* Large parts repeat fewer transforms, which can be worth more than staying in level 2. */
    int64_t room =
        clamp(caches.last / threads, 2 * caches.level2, (variant ? 3 : 8) * caches.level2);
    caches.level2 = min(room, MAX_WINOGRAD_ROOM);
    finish_plan(plan, caches, threads);
}

bool plan_winograd_gradient(gradient_plan *plan, const convrig_call *call, isa set, int variant)
{
    describe(plan, call, set);
    const convrig_problem *of = &plan->problem;
    int64_t tiles = of->n * of->o * ceil_div(of->p, TILE_SIDE) * ceil_div(of->q, TILE_SIDE);
    if (!winograd_takes(plan) ||
        (winograd_time(plan, tiles) > 0.9 && !option_is_set(call->options, "transform=always")))
        return false;
    plan->path = WINOGRAD_PATH;
    plan->pixels = tiles;
    plan->taps = of->t * TILE_POINTS;
    plan->tile_taps = TILE_POINTS;
    plan->prefetch = true;
    plan->straggling = variants[0].straggling;

    const cache_sizes caches = caches_for(call->options);
    gradient_plan best_guess = *plan;
    plan_winograd(plan, caches, call->threads, variant);
    if (variant == 0)
        return true;
    plan_winograd(&best_guess, caches, call->threads, 0);
    return !are_alike(&best_guess, plan);
}

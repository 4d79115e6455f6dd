#include "winograd/plan.h"

#include "direct/phases.h"
#include "direct/planner.h"

#include <stdlib.h>

enum { MIN_TILES = 24, WHOLE_TILES = 12 };

static void list_products(winograd_plan *plan)
{
    const tile_shape *tile = &plan->tile;
    for (int point = 0; point < tile_points(tile); point++)
        for (int phase = 0; phase < plan->phases; phase++) {
            const filter_tap at = phase_of(tile, phase);
            if (axis_multiplies(&tile->down, point / tile->across.points, at.r) &&
                axis_multiplies(&tile->across, point % tile->across.points, at.s))
                plan->products[plan->product_count++] = (point_product){point, phase};
        }
}

/* Counts the strips' pieces, and lists them too if there is room for them. */
static int64_t list_pieces(winograd_plan *plan, const direct_plan *layer, int64_t strip_filters)
{
    int64_t count = 0;
    plan->weight_floats = 0;
    for (int64_t i = 0; i < plan->strip_count; i++) {
        strip *made = &plan->strips[i];
        *made = (strip){
            .filters = {i * strip_filters, min((i + 1) * strip_filters, plan->shape.filters)},
            .pieces = {count, 0},
            .w = plan->weight_floats};
        for (panel of = first_panel(layer, made->filters); of.vectors;
             of = next_panel(layer, made->filters, &of))
            for (slice each = first_slice(layer, of.channels); length(each.terms);
                 each = next_slice(layer, of.channels, &each), count++) {
                if (plan->pieces)
                    plan->pieces[count] = (piece){of, each.channels, made->product_floats};
                made->product_floats += length(each.channels) * of.width;
            }
        made->pieces.end = count;
        plan->weight_floats += made->product_floats * plan->product_count;
    }
    return count;
}

static bool cut_filters(winograd_plan *plan, const plan_request *request)
{
    const pass_axis one = {
        .inputs = MAX_TILES, .outputs = MAX_TILES, .taps = 1, .stride = 1, .dilation = 1};
    direct_plan layer = {.problem =
                             phase_problem(&(convrig_problem){CONVRIG_F32 | CONVRIG_FORWARD}, 1,
                                           &(pass){1, plan->shape.groups, plan->channels,
                                                   plan->shape.filters, one, one, one}),
                         .kernels = plan->kernels,
                         .micro = plan->micro,
                         .panel_vectors = plan->micro->panel_vectors};
    plan_slices(&layer, request);
    /* A strip is whole blocks, and whole panels. */
    int64_t filters = MAX_STRIP;
    while (filters % (layer.panel_vectors * plan->kernels->lanes))
        filters -= CONVRIG_C0;
    plan->strip_count = ceil_div(plan->shape.filters, filters);
    plan->strips = calloc((size_t)plan->strip_count, sizeof *plan->strips);
    if (!plan->strips)
        return false;
    plan->pieces = calloc((size_t)list_pieces(plan, &layer, filters) + 1, sizeof *plan->pieces);
    return plan->pieces && list_pieces(plan, &layer, filters);
}

static int64_t max_blocks_read(const winograd_plan *plan)
{
    int64_t most = 0;
    for (int64_t span = 0; span < plan->spans; span++)
        most =
            max(most, length(blocks_read(plan, partition(plan->strip_count, plan->spans, span))));
    return most;
}

/* A chunk's transformed inputs and sums should fit level 2. But every chunk reads all the weights,
 * so where those outgrow the last level, longer chunks are the better guess. */
static int64_t max_tiles(const winograd_plan *plan, const plan_request *request)
{
    const cache_sizes caches = request->caches;
    int64_t tile_bytes =
        tile_points(&plan->tile) * CACHE_LINE *
        (plan->phases * max_blocks_read(plan) + convrig_blocks(length(plan->strips->filters)));
    bool guess_long = plan->weight_floats * (int64_t)sizeof(float) > caches.last / 2;
    int64_t bytes = guess_long != request->other_chunks ? caches.last / 8 : caches.level2 / 2;
    return clamp(bytes / tile_bytes / WHOLE_TILES * WHOLE_TILES, MIN_TILES, MAX_TILES);
}

/* Groups share no inputs, so there each strip is a span. */
static void cut_items(winograd_plan *plan, const plan_request *request)
{
    bool grouped = plan->shape.groups > 1;
    plan->spans = grouped ? plan->strip_count : 1;
    int64_t tiles = tile_count(&plan->shape, &plan->tile);
    /* Here the split's blocks of filters stand for strips. */
    const split_request asked = {.pixels = tiles,
                                 .max_pixels = max_tiles(plan, request),
                                 .filters = plan->strip_count * CONVRIG_C0,
                                 .max_filters = (grouped ? 1 : plan->strip_count) * CONVRIG_C0,
                                 .pixel_cost = grouped ? 0 : 0.25,
                                 .block_cost = 12};
    const split cut = split_choose(&asked, request->threads);
    plan->chunks = cut.chunks;
    plan->spans = cut.spans;
    plan->max_tiles = split_max_pixels(&cut);
    plan->threads = (int)min(request->threads, split_items(&cut));
}

/* An odd number of cache lines, so that the points do not fall into the same cache sets. */
static int64_t point_stride(int64_t blocks, int64_t tiles)
{
    return (blocks * tiles | 1) * CONVRIG_C0;
}

bool winograd_plan_make(winograd_plan *plan, const convrig_problem *layer, pass shape,
                        tile_shape tile, const plan_request *request)
{
    plan->shape = shape;
    plan->tile = tile;
    plan->kernels = request->kernels;
    plan->micro = request->micro;
    plan->y = phase_outputs(&shape, convrig_output_type(layer));
    plan->shares_block = phases_share_block(&shape, &tile);
    plan->phases = plan->shares_block ? 1 : tile_phases(&tile);
    plan->channels = shape.channels * tile_phases(&tile) / plan->phases;
    list_products(plan);
    if (!cut_filters(plan, request) || plan->weight_floats > MAX_PACKED_FLOATS)
        return false;
    cut_items(plan, request);

    plan->input_stride = point_stride(plan->phases * max_blocks_read(plan), plan->max_tiles);
    plan->sum_stride = point_stride(convrig_blocks(length(plan->strips->filters)), plan->max_tiles);
    plan->thread_floats = tile_points(&tile) * (plan->input_stride + plan->sum_stride);
    const cache_sizes caches = request->caches;
    int64_t x = layer->n * layer->d * layer->h * layer->w * convrig_blocks(layer->c) * CACHE_LINE;
    int64_t y = output_pixels(layer) * convrig_blocks(layer->k) * CACHE_LINE;
    plan->prefetch_next = x > caches.level2 && plan->spans == 1 && layer->d == 1 &&
                          tile.down.spacing * tile.across.spacing == 1 &&
                          x / plan->chunks < caches.level2 / 3;
    plan->prefetch_points = plan->thread_floats * (int64_t)sizeof(float) > caches.level2 / 2;
    plan->stream = y > caches.last / 2;

    int64_t filters = round_up(shape.filters, CONVRIG_C0);
    plan->weights = allocate_packed((size_t)(plan->weight_floats + 2 * filters) * sizeof(float));
    if (!plan->weights)
        return false;
    plan->scale = plan->weights + plan->weight_floats;
    plan->bias = plan->scale + filters;
    return true;
}

void winograd_plan_free(winograd_plan *plan)
{
    free(plan->strips);
    free(plan->pieces);
    free(plan->weights);
}

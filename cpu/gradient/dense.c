/* A tile is an outer product of a few vectors of x's channels, under one tap, and a few filters of
 * dy. That is the shape of Fractal-Z, and in f32 both operands are read where they lie.
 *
 * It takes any layer. A group gets every vector that holds some of its channels, and the lanes of
 * other groups are dropped when dw is written. */
#include "gradient/dense.h"

#include "gradient/cut.h"
#include "gradient/prefetch.h"

/* The runs of the pairs that hold some pixel of these runs. Each pair is in one. */
static run_list runs_of_pairs(run_list runs, pixel_run *room)
{
    pixel_run *next = room;
    int64_t end = 0;
    for (const pixel_run *run = runs.begin; run < runs.end; run++) {
        int64_t pixel = run->factors / CACHE_LINE, first = max(pixel / 2, end);
        bool follows = next > room && first == end;
        end = ceil_div(pixel + run->pixels, 2);
        if (follows)
            next[-1].pixels += (int32_t)(end - first);
        else if (first < end)
            *next++ = (pixel_run){first * CACHE_LINE, first * CACHE_LINE, (int32_t)(end - first)};
    }
    return (run_list){room, next};
}

static run_list runs_of_copy(run_list runs, pixel_run *room)
{
    pixel_run *next = room;
    for (const pixel_run *run = runs.begin; run < runs.end; run++)
        *next++ = (pixel_run){run->factors, run->factors, run->pixels};
    return (run_list){room, next};
}

/* Points the tile at a copy of its 16-bit vectors, which lies as the copy of dy does. */
static void copy_vectors(const gradient_item *item, gradient_tile *tile, int vectors)
{
    const gradient_plan *plan = item->plan;
    const float_blocks copy = {(float *)(item->scratch + plan->scratch.x), 0,
                               plan->chunk_pixels * CONVRIG_C0};
    for (int64_t v = 0; v < vectors; v++) {
        float *to = (float *)lane_of(copy, v * plan->kernels->lanes);
        copy_terms(plan,
                   &(pixel_copy){tile->vectors[v], to, tile->vector_step, CACHE_LINE, tile->runs});
        tile->vectors[v] = to;
    }
    tile->runs = plan->in_pairs ? runs_of_pairs(tile->runs, item->spare_runs)
                                : runs_of_copy(tile->runs, item->spare_runs);
    tile->vector_step = CACHE_LINE;
}

/* `first` is the first channel of the vectors, counted through the groups. */
static void add_vectors(gradient_item *item, int64_t group, int64_t first, int vectors,
                        float_blocks dy)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    const range filters = of_group(part->filters, group, plan->filters);
    gradient_tile tile = {.factor_step = CACHE_LINE,
                          .sum_stride = plan->sums_in_dw ? CONVRIG_C0 : plan->sums.filter,
                          .first = item->first_chunk,
                          .upcoming = &item->upcoming};
    const void *x[OUTER_VECTORS];
    for (int64_t v = 0; v < vectors; v++) {
        int64_t c = first + v * plan->kernels->lanes, channel = c - group * plan->channels;
        x[v] = bytes_after(item->call->x, channel_bytes(plan, c, x_block_bytes(plan)));
        tile.sum_offsets[v] =
            plan->sums_in_dw
                ? convrig_w_offset_3d(&plan->problem, filters.begin, channel, 0, 0, 0)
                : sum_offset(plan, part, group, part->taps.begin, channel, part->filters.begin);
    }
    for (int64_t i = 0; i < length(part->taps); i++) {
        tile.runs = item->runs[i];
        if (tile.runs.begin == tile.runs.end && !tile.first)
            continue;
        tile.sums = item->sums + (plan->sums_in_dw ? item->taps[i].w : i * plan->sums.tap);
        tile.vector_step = plan->across.stride * plan->pixel_bytes;
        for (int v = 0; v < vectors; v++)
            tile.vectors[v] = bytes_after(x[v], item->taps[i].x);
        if (plan->type != CONVRIG_F32)
            copy_vectors(item, &tile, vectors);
        multiply_factors(plan, &tile, vectors, dy, filters);
    }
}

static void add_group(gradient_item *item, int64_t group)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    int64_t lanes = plan->kernels->lanes;
    const range vectors = covering(of_group(part->channels, group, plan->channels), lanes);

    int64_t tiles = outer_tiles(plan->kernels, length(vectors), length(part->filters));
    run_total work = times(item->listed, tiles);
    if (plan->in_pairs)
        work.pixels /= 2;
    prefetch_after(item, group, item->current, item->next, work);

    const float_blocks dy = item_dy(item, of_group(part->filters, group, plan->filters));
    for (int64_t v = vectors.begin; v < vectors.end;) {
        int count = next_tile(vectors.end - v, OUTER_VECTORS);
        add_vectors(item, group, v * lanes, count, dy);
        v += count;
    }
}

static void add_chunk(gradient_item *item)
{
    item_list_runs(item);
    for (int64_t group = item->part.groups.begin; group < item->part.groups.end; group++)
        add_group(item, group);
}

void dense_sum(gradient_item *item, range span)
{
    item_sum(item, span, add_chunk);
}

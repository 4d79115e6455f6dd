/* A tile is an outer product of a few vectors of x's channels, under one tap, and a few filters of
 * dy. That is the shape of Fractal-Z, and in f32 both operands are read where they lie.
 *
 * It takes any layer. A group gets every vector that holds some of its channels, and the lanes of
 * other groups are dropped when dw is written. */
#include "gradient/dense.h"

#include "gradient/cut.h"
#include "gradient/prefetch.h"

/* Points the tile at an f32 copy of its vectors. */
static void widen_vectors(const gradient_item *item, gradient_tile *tile, int vectors)
{
    const gradient_plan *plan = item->plan;
    const int64_t lanes = plan->kernels->lanes, step = vectors * lanes * (int64_t)sizeof(float);
    const run_list runs = tile->runs;
    pixel_run *const moved = item->spare_runs;
    tile->runs = (run_list){moved, moved + (runs.end - runs.begin)};
    for (int64_t i = 0, to = 0; i < runs.end - runs.begin; to += runs.begin[i++].pixels * step)
        moved[i] = (pixel_run){runs.begin[i].vectors, to, runs.begin[i].pixels};
    for (int64_t v = 0; v < vectors; v++) {
        float *to = (float *)(item->scratch + plan->scratch.x) + v * lanes;
        plan->kernels->widen(
            plan->type, &(pixel_copy){tile->vectors[v], to, tile->vector_step, step, tile->runs});
        tile->vectors[v] = to;
    }
    for (int64_t i = 0; i < runs.end - runs.begin; i++)
        moved[i] = (pixel_run){moved[i].factors, runs.begin[i].factors, moved[i].pixels};
    tile->vector_step = step;
}

/* `first` is the first channel of the vectors, counted through the groups. */
static void add_vectors(gradient_item *item, int64_t group, int64_t first, int vectors,
                        dy_blocks dy)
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
            widen_vectors(item, &tile, vectors);
        multiply_filters(plan->kernels, &tile, vectors, dy, filters);
    }
}

static void add_group(gradient_item *item, int64_t group)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    int64_t lanes = plan->kernels->lanes;
    const range vectors = covering(of_group(part->channels, group, plan->channels), lanes);

    int64_t tiles = outer_tiles(plan->kernels, length(vectors), length(part->filters));
    prefetch_after(item, group, item->current, item->next, tiles * item->run_count);

    const dy_blocks dy = item_dy(item, of_group(part->filters, group, plan->filters));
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

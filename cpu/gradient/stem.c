/* For layers whose channels would leave many lanes empty, or fill only one vector. The operands
 * change places: a tile is an outer product of a few vectors of dy's filters and a few terms of x.
 *
 * The rows of x under each row of dy are copied with their padding, as [column][row][channel]. All
 * the terms of a pixel are then adjacent, and neighbouring pixels share their columns. A pointwise
 * layer in f32 needs no copy. */
#include "gradient/stem.h"

#include "gradient/prefetch.h"

#include <string.h>

enum { MAX_CHANNELS = 64, MAX_FILTER_ROWS = 64, MAX_TERMS = 1024 };

static int64_t filter_rows(const gradient_plan *plan)
{
    return plan->deep.taps * plan->down.taps;
}

bool stem_takes(const gradient_plan *plan)
{
    const axis across = plan->across;
    return plan->problem.groups == 1 && plan->channels < MAX_CHANNELS &&
           (across.dilation == 1 || across.taps == 1) && across.stride <= across.taps &&
           filter_rows(plan) <= MAX_FILTER_ROWS && plan->taps * plan->channels <= MAX_TERMS;
}

/* With one tap and no padding, the terms of each block are adjacent already. */
static bool reads_x_in_place(const gradient_plan *plan)
{
    return plan->type == CONVRIG_F32 && is_pointwise(plan->deep) && is_pointwise(plan->down) &&
           is_pointwise(plan->across);
}

int64_t stem_copy_floats(const gradient_plan *plan)
{
    return reads_x_in_place(plan) ? 0
                                  : plan->chunk_pixels * plan->taps * plan->channels + CONVRIG_C0;
}

/* Returns the end of the copy. */
static float *copy_row(const gradient_item *item, const chunk_row *row, float *out)
{
    const gradient_plan *plan = item->plan;
    const axis deep = plan->deep, down = plan->down, across = plan->across;
    const void *rows[MAX_FILTER_ROWS];
    for (int64_t t = 0; t < deep.taps; t++)
        for (int64_t r = 0; r < down.taps; r++) {
            int64_t d = row->o * deep.stride - deep.pad + t * deep.dilation;
            int64_t h = row->p * down.stride - down.pad + r * down.dilation;
            bool inside = d >= 0 && d < deep.inputs && h >= 0 && h < down.inputs;
            int64_t offset = (row->n * deep.inputs + d) * x_slice_bytes(plan) +
                             h * across.inputs * plan->pixel_bytes;
            rows[t * down.taps + r] = inside ? bytes_after(item->call->x, offset) : NULL;
        }
    const range columns = {row->q.begin * across.stride - across.pad,
                           (row->q.end - 1) * across.stride - across.pad + across.taps};
    const range inside = {clamp(0, columns.begin, columns.end),
                          clamp(across.inputs, columns.begin, columns.end)};
    const int64_t column = filter_rows(plan) * plan->channels;
    float *copy = out + (inside.begin - columns.begin) * column;
    float *end = copy + length(inside) * column;
    memset(out, 0, (size_t)(copy - out) * sizeof(float));
    plan->kernels->interleave(plan->type,
                              &(row_interleave){rows, filter_rows(plan), plan->channels, inside,
                                                down.inputs * across.inputs * CONVRIG_C0, copy});
    memset(end, 0, (size_t)((columns.end - inside.end) * column) * sizeof(float));
    return out + length(columns) * column;
}

/* Copies the chunk's x, and lists runs whose vectors are dy and whose factors are that copy. */
static run_list copy_chunk(const gradient_item *item)
{
    const gradient_plan *plan = item->plan;
    float *const copy = (float *)(item->scratch + plan->scratch.x), *out = copy;
    pixel_run *const room = (pixel_run *)(item->scratch + plan->scratch.runs), *next = room;
    for (const chunk_row *row = item->current.begin; row < item->current.end; row++) {
        int64_t x = (out - copy) * (int64_t)sizeof(float);
        *next++ = (pixel_run){dy_offset(plan, row, row->q.begin), x, (int32_t)length(row->q)};
        out = copy_row(item, row, out);
    }
    return (run_list){room, next};
}

static run_list runs_in_place(const gradient_item *item)
{
    pixel_run *const room = (pixel_run *)(item->scratch + item->plan->scratch.runs), *next = room;
    for (const chunk_row *row = item->current.begin; row < item->current.end; row++)
        *next++ = (pixel_run){row->dy, row->x, (int32_t)length(row->q)};
    return (run_list){room, next};
}

/* Multiplies the tile's vectors by the copy of x. */
static void multiply_terms(const gradient_item *item, gradient_tile *tile, int vectors)
{
    const gradient_plan *plan = item->plan;
    for (int64_t term = 0, terms = plan->taps * plan->channels; term < terms;) {
        int factors = next_tile(terms - term, most_factors(plan->kernels, vectors));
        tile->factors = (float *)(item->scratch + plan->scratch.x) + term;
        plan->outer_product(vectors, factors)(tile);
        tile->sums += factors * tile->sum_stride;
        term += factors;
    }
}

static void add_chunk(gradient_item *item)
{
    const gradient_plan *plan = item->plan;
    const gradient_kernels *kernels = plan->kernels;
    const range filters = item->part.filters, vectors = covering(filters, kernels->lanes);
    int64_t terms = plan->taps * plan->channels;
    gradient_tile tile = {.vector_step = CACHE_LINE,
                          .factor_step = plan->across.stride * filter_rows(plan) * plan->channels *
                                         (int64_t)sizeof(float),
                          .sum_stride = plan->sums.channel,
                          .first = item->first_chunk,
                          .upcoming = &item->upcoming};
    const bool in_place = reads_x_in_place(plan);
    const float_blocks x = {item->call->x, 0, x_block_bytes(plan) / (int64_t)sizeof(float)};
    if (in_place)
        tile.factor_step = CACHE_LINE;
    tile.runs = in_place ? runs_in_place(item) : copy_chunk(item);
    const float_blocks dy = item_dy(item, filters);
    int64_t tiles = outer_tiles(kernels, length(vectors), terms);
    prefetch_next(item, item->next, item->next_part->channels, item->next_part->filters,
                  times(total_of(tile.runs), tiles));

    for (int64_t first = vectors.begin; first < vectors.end;) {
        int count = next_tile(vectors.end - first, OUTER_VECTORS);
        for (int v = 0; v < count; v++, first++) {
            tile.vectors[v] = lane_of(dy, first * kernels->lanes);
            tile.sum_offsets[v] = first * kernels->lanes - filters.begin;
        }
        tile.sums = item->sums;
        if (in_place)
            multiply_factors(plan, &tile, count, x, item->part.channels);
        else
            multiply_terms(item, &tile, count);
    }
}

void stem_sum(gradient_item *item, range span)
{
    item_sum(item, span, add_chunk);
}

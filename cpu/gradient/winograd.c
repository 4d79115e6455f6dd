/* For 3x3 filters at stride 1. Each 4x4 tile of dy, and the 6x6 inputs that it sees, are
 * transformed to 36 points, and the points are multiplied as 36 pointwise layers would be on the
 * dense path. That takes 36 products where the taps take 144. The sums are transformed once, into
 * dw.
 *
 * So in the plan of this path a pixel is a tile, and a tap is a point. In 3D each slice of the
 * filter has its 36, in a part of its own. */
#include "gradient/winograd.h"

#include "gradient/cut.h"
#include "gradient/prefetch.h"

bool winograd_takes(const gradient_plan *plan)
{
    const axis down = plan->down, across = plan->across;
    return down.taps == 3 && across.taps == 3 && down.stride == 1 && across.stride == 1 &&
           down.dilation == 1 && across.dilation == 1 &&
           (plan->problem.groups == 1 ||
            (plan->channels % CONVRIG_C0 == 0 && plan->filters % CONVRIG_C0 == 0));
}

/* An odd number of lines, so that the points do not fall into the same cache sets. */
int64_t point_floats(const gradient_plan *plan)
{
    const dw_part largest = part_at(plan, 0);
    int64_t blocks =
        convrig_blocks(length(largest.channels)) + convrig_blocks(length(largest.filters));
    return (blocks * plan->chunk_pixels | 1) * CONVRIG_C0;
}

/* A bit for each of `count` places from `first` on that lies in an axis of this size. */
static uint32_t inside(int64_t first, int64_t count, int64_t size)
{
    return (1U << clamp(size - first, 0, count)) - (1U << clamp(-first, 0, count));
}

typedef struct {
    tile_window x[MAX_CHUNK_TILES], dy[MAX_CHUNK_TILES];
    int64_t count;
    chunk rows; /* of their pixels, to prefetch */
} tile_list;

/* Tiles of a row that follow one another share their chunk_rows. */
static void add_rows(const gradient_plan *plan, tile_list *list, chunk_row first, bool follows)
{
    int64_t rows = min(TILE_SIDE, plan->down.outputs - first.p);
    for (int64_t i = 0; i < rows; i++, first.p++) {
        if (follows)
            list->rows.end[i - rows].q.end = first.q.end;
        else
            *list->rows.end++ = first;
        first.dy += plan->across.outputs * plan->pixel_bytes;
    }
}

/* Leaves out the tiles for which the part's slice of the filter sees only padding. */
static void list_tiles(const gradient_item *item, range tiles, tile_list *list, chunk_row *room)
{
    const gradient_plan *plan = item->plan;
    const axis deep = plan->deep, down = plan->down, across = plan->across;
    int64_t height = round_up(down.outputs, TILE_SIDE), width = round_up(across.outputs, TILE_SIDE);
    int64_t row = tiles.begin * TILE_SIDE / width * TILE_SIDE, slice = row / height;
    int64_t p = row % height, q = tiles.begin * TILE_SIDE % width;
    int64_t t = item->part.taps.begin / TILE_POINTS;
    list->count = 0;
    list->rows = (chunk){room, room};
    for (int64_t i = tiles.begin; i < tiles.end; i++) {
        int64_t n = slice / deep.outputs, o = slice % deep.outputs;
        int64_t d = o * deep.stride - deep.pad + t * deep.dilation;
        int64_t h = p - down.pad, w = q - across.pad;
        if (d >= 0 && d < deep.inputs) {
            int64_t x = (n * deep.inputs + d) * x_slice_bytes(plan) +
                        (h * across.inputs + w) * plan->pixel_bytes;
            int64_t dy = slice * convrig_blocks(plan->problem.k) * dy_block_bytes(plan) +
                         (p * across.outputs + q) * plan->pixel_bytes;
            const range columns = {q, min(q + TILE_SIDE, across.outputs)};
            add_rows(plan, list, (chunk_row){n, o, p, columns, .dy = dy}, list->count && q);
            list->x[list->count] = (tile_window){x, inside(h, TILE_SIDE + 2, down.inputs),
                                                 inside(w, TILE_SIDE + 2, across.inputs)};
            list->dy[list->count++] = (tile_window){dy, inside(p, TILE_SIDE, down.outputs),
                                                    inside(q, TILE_SIDE, across.outputs)};
        }
        q = q + TILE_SIDE < width ? q + TILE_SIDE : 0;
        p = q ? p : p + TILE_SIDE < height ? p + TILE_SIDE : 0;
        slice += !p && !q;
    }
}

/* Fills [point][block][tile][16], with the blocks of x before those of dy. */
static void transform(const gradient_item *item, const tile_list *tiles, range x_blocks,
                      range filter_blocks)
{
    const gradient_plan *plan = item->plan;
    tile_transform job = {.tiles = tiles->count,
                          .windows = tiles->x,
                          .row_bytes = plan->across.inputs * plan->pixel_bytes,
                          .points = (float *)(item->scratch + plan->scratch.x),
                          .point_stride = point_floats(plan)};
    for (int64_t block = x_blocks.begin; block < x_blocks.end; block++) {
        job.block = bytes_after(item->call->x, block * x_block_bytes(plan));
        plan->kernels->transform_x(plan->type, &job);
        job.points += plan->chunk_pixels * CONVRIG_C0;
    }
    job.windows = tiles->dy;
    job.row_bytes = plan->across.outputs * plan->pixel_bytes;
    for (int64_t block = filter_blocks.begin; block < filter_blocks.end; block++) {
        job.block = bytes_after(item->call->y, block * dy_block_bytes(plan));
        plan->kernels->transform_dy(plan->type, &job);
        job.points += plan->chunk_pixels * CONVRIG_C0;
    }
}

static void multiply_points(gradient_item *item, int64_t group, int64_t tiles)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    const int64_t lanes = plan->kernels->lanes, vectors = ceil_div(length(part->channels), lanes);
    const int64_t block_floats = plan->chunk_pixels * CONVRIG_C0, stride = point_floats(plan);
    const pixel_run run = {.pixels = (int32_t)tiles};
    gradient_tile tile = {.vector_step = CACHE_LINE,
                          .factor_step = CACHE_LINE,
                          .runs = {&run, &run + (tiles > 0)},
                          .sum_stride = plan->sums.filter,
                          .first = item->first_chunk,
                          .upcoming = &item->upcoming};
    float *sums = item->sums + sum_offset(plan, part, group, part->taps.begin, part->channels.begin,
                                          part->filters.begin);
    for (int64_t point = 0; point < TILE_POINTS; point++, sums += plan->sums.tap) {
        const float_blocks x = {(float *)(item->scratch + plan->scratch.x) + point * stride, 0,
                                block_floats};
        const float_blocks dy = {x.data + convrig_blocks(length(part->channels)) * block_floats, 0,
                                 block_floats};
        for (int64_t first = 0; first < vectors;) {
            int count = next_tile(vectors - first, OUTER_VECTORS);
            for (int v = 0; v < count; v++, first++) {
                tile.vectors[v] = lane_of(x, first * lanes);
                tile.sum_offsets[v] = first * lanes;
            }
            tile.sums = sums;
            multiply_factors(plan, &tile, count, dy, (range){0, length(part->filters)});
        }
    }
}

static void add_chunk(gradient_item *item, const tile_list *current, const tile_list *next)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    int64_t runs = TILE_POINTS * outer_tiles(plan->kernels,
                                             ceil_div(length(part->channels), plan->kernels->lanes),
                                             length(part->filters));
    for (int64_t group = part->groups.begin; group < part->groups.end; group++) {
        transform(item, current,
                  covering(of_group(part->channels, group, plan->channels), CONVRIG_C0),
                  covering(of_group(part->filters, group, plan->filters), CONVRIG_C0));
        prefetch_after(item, group, current->rows, next->rows,
                       (run_total){runs, runs * current->count});
        multiply_points(item, group, current->count);
    }
}

void winograd_sum(gradient_item *item, range span)
{
    const gradient_plan *plan = item->plan;
    tile_list lists[2];
    for (int64_t i = -1; i < chunks_in(plan, span); i++) {
        int64_t next = (i + 1) % 2;
        list_tiles(item, pixels_after(item, span, i), &lists[next],
                   (chunk_row *)(item->scratch + plan->scratch.rows[next]));
        item->first_chunk = i == 0;
        if (i >= 0)
            add_chunk(item, &lists[!next], &lists[next]);
    }
}

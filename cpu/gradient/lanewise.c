/* For groups that are narrower than a vector. A tile is one vector of x's channels under a few
 * taps, multiplied lane by lane with dy. So each lane sums for its own channel, and none is idle.
 *
 * In a depthwise layer dy's lanes already match. Otherwise it is copied, once for each filter j of
 * a group, with each lane holding filter j of that lane's group. */
#include "gradient/lanewise.h"

#include "gradient/cut.h"
#include "gradient/prefetch.h"

/* Copies filter `filter` of the groups that start at `first_filters`, one for each lane. */
static void spread_filter(const gradient_item *item, const int64_t *first_filters, int64_t filter,
                          float *to)
{
    const gradient_plan *plan = item->plan;
    const int lanes = plan->kernels->lanes;
    int64_t copied = 0; /* the filters before it */
    for (int lane = 0; lane < lanes; lane++) {
        int64_t k = first_filters[lane] + filter;
        if (k < copied)
            continue;
        k &= -lanes;
        int32_t sources[CONVRIG_C0];
        for (int i = 0; i < lanes; i++)
            sources[i] = (int32_t)(first_filters[i] + filter - k);
        const void *from = bytes_after(item->call->y, channel_bytes(plan, k, dy_block_bytes(plan)));
        plan->kernels->permute(
            plan->type, &(pixel_copy){from, to, plan->pixel_bytes, dy_step(plan), item->dy_copies},
            sources, lane == 0);
        copied = k + lanes;
    }
}

/* The factors of the vector that starts at channel `c`. Lanes and filters past the last repeat it.
 */
static const float *factors_of(const gradient_item *item, int64_t c, int64_t first_filter)
{
    const gradient_plan *plan = item->plan;
    if (!copies_dy(plan))
        return bytes_after(item->call->y, channel_bytes(plan, c, dy_block_bytes(plan)));
    int64_t first_filters[CONVRIG_C0], group = c / plan->channels, lanes = plan->kernels->lanes;
    for (int64_t lane = 0; lane < lanes; lane++) {
        group += c + lane == (group + 1) * plan->channels && group + 1 < plan->problem.groups;
        first_filters[lane] = group * plan->filters;
    }
    float *copy = (float *)(item->scratch + plan->scratch.dy);
    for (int64_t j = 0; j < plan->tile_filters; j++)
        spread_filter(item, first_filters, min(first_filter + j, plan->filters - 1),
                      copy + j * lanes);
    return copy;
}

static void add_vector(gradient_item *item, gradient_tile *tile, int64_t c, int64_t lists)
{
    const gradient_plan *plan = item->plan;
    const dw_part *part = &item->part;
    const void *x = bytes_after(item->call->x, channel_bytes(plan, c, x_block_bytes(plan)));
    tile_function *multiply =
        plan->kernels->lanewise_product(plan->type, plan->tile_taps, plan->tile_filters);
    for (int64_t filter = 0; filter < plan->filters; filter += plan->tile_filters) {
        tile->factors = factors_of(item, c, filter);
        float *sums = item->sums + sum_offset(plan, part, 0, part->taps.begin, c, filter);
        for (int64_t list = 0, tap = 0; list < lists; list++, tap += plan->tile_taps) {
            tile->runs = item->runs[list];
            tile->sums = sums + tap * plan->sums.tap;
            for (int v = 0; v < plan->tile_taps; v++)
                tile->vectors[v] = bytes_after(x, item->taps[tap + v].x);
            multiply(tile);
        }
    }
}

static void add_chunk(gradient_item *item)
{
    const gradient_plan *plan = item->plan;
    const range all = {item->part.groups.begin * plan->channels,
                       item->part.groups.end * plan->channels};
    int64_t lists = item_list_runs(item), lanes = plan->kernels->lanes;
    int64_t passes = CONVRIG_C0 / lanes * ceil_div(plan->filters, plan->tile_filters);
    gradient_tile tile = {.vector_step = plan->across.stride * plan->pixel_bytes,
                          .factor_step = dy_step(plan),
                          .sum_stride = plan->sums.filter,
                          .first = item->first_chunk,
                          .upcoming = &item->upcoming};
    for (int v = 0; v < plan->tile_taps; v++)
        tile.sum_offsets[v] = v * plan->sums.tap;

    for (int64_t block = all.begin; block < all.end; block += CONVRIG_C0) {
        bool last = block + CONVRIG_C0 >= all.end;
        int64_t next = last ? item->next_part->groups.begin * plan->channels : block + CONVRIG_C0;
        range channels = {next, min(next + CONVRIG_C0, plan->problem.c)};
        range groups = covering(channels, plan->channels);
        prefetch_next(item, last ? item->next : item->current, channels,
                      (range){groups.begin * plan->filters, groups.end * plan->filters},
                      times(item->listed, passes));
        for (int64_t c = block; c < min(block + CONVRIG_C0, all.end); c += lanes)
            add_vector(item, &tile, c, lists);
    }
}

void lanewise_sum(gradient_item *item, range span)
{
    item_sum(item, span, add_chunk);
}

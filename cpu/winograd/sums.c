/* From a strip's sums to y. Tiles that go on from one another are gathered first, so that the
 * epilogue gets long rows. */
#include "winograd/item.h"

static void transform_tile(const winograd_plan *plan, const float *sums, float *out)
{
    const winograd_axis *down = &plan->tile.down, *across = &plan->tile.across;
    half_tile half;
    plan->kernels->transforms[down->points].sums_down(sums, plan->sum_stride, across->points,
                                                      (int)down->outputs, &half);
    plan->kernels->transforms[across->points].sums_across(&half, (int)down->outputs,
                                                          (int)across->outputs, out);
}

/* How many tiles from `first` on continue its rows. */
static int64_t count_in_row(const winograd_item *at, int64_t first)
{
    const winograd_axis *across = &at->plan->tile.across;
    const tile_place *tiles = &at->tiles[first];
    int64_t count = 1;
    while (first + count < at->count && (count + 1) * across->outputs <= SUM_ROW_PIXELS &&
           tiles[count].q == tiles->q + count * across->outputs * across->spacing)
        count++;
    return count;
}

static void write_rows(const winograd_item *at, const epilogue *steps, const tile_place *first,
                       int64_t tiles, int64_t filter, const float *rows)
{
    const winograd_plan *plan = at->plan;
    const winograd_axis *down = &plan->tile.down, *across = &plan->tile.across;
    const output_strides *to = &plan->y;
    block_of_sums row = {.y = at->call->y,
                         .y_step = across->spacing * to->pixel,
                         .pixels = min(tiles * across->outputs,
                                       ceil_div(across->of.outputs - first->q, across->spacing)),
                         .filters = plan->shape.filters - filter,
                         .stream = plan->stream};
    for (int64_t i = 0, p = first->p; i < down->outputs && p < down->of.outputs;
         i++, p += down->spacing) {
        row.sums = rows + i * SUM_ROW;
        row.offset = to->first + first->n * to->batch + first->o * to->depth +
                     filter / CONVRIG_C0 * to->block + p * to->row + first->q * to->pixel;
        plan->kernels->finish_block(steps, &row);
    }
}

void transform_sums(const winograd_item *at, const strip *of, bool is_last)
{
    const winograd_plan *plan = at->plan;
    const epilogue whole = epilogue_for(at->call, plan->scale, plan->bias);
    _Alignas(CACHE_LINE) float rows[MAX_POINTS * SUM_ROW];
    for (int64_t k = of->filters.begin; k < of->filters.end; k += CONVRIG_C0) {
        const epilogue steps = from_filter(whole, k);
        const float *sums = at->sums + sum_offset(at, k - of->filters.begin);
        for (int64_t first = 0, count; first < at->count; first += count) {
            count = count_in_row(at, first);
            for (int64_t i = 0; i < count; i++) {
                if (is_last && first + i < at->next_count)
                    prefetch_inputs(at, first + i, (k - of->filters.begin) / CONVRIG_C0,
                                    convrig_blocks(length(of->filters)));
                transform_tile(plan, sums + (first + i) * CONVRIG_C0,
                               rows + i * plan->tile.across.outputs * CONVRIG_C0);
            }
            write_rows(at, &steps, &at->tiles[first], count, k, rows);
        }
    }
}

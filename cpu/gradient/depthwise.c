/* For depthwise layers of the usual widths, which are bound by memory. A tile is one vector of
 * channels under a few rows of taps, and slides along whole rows of dy.
 *
 * A chunk lies in one image. If it is all of it, both tensors are read in the order of their
 * addresses. The sums lie as the lanewise path's do. */
#include "gradient/depthwise.h"

#include "gradient/cut.h"

#include <string.h>

enum { MAX_CHUNK_ROWS = 256 };
/* With the hardware's prefetching alone, tensors beyond the caches arrive at half the speed. */
enum { PREFETCH_BYTES = 4096 };

bool depthwise_takes(const gradient_plan *plan)
{
    const axis across = plan->across;
    return plan->problem.groups > 1 && plan->channels == 1 && plan->filters == 1 &&
           (across.taps == 3 || across.taps == 5 || across.taps == 7) && across.stride <= 2 &&
           across.dilation == 1 && plan->taps <= MAX_SLIDING_TAPS;
}

/* Notes which rows of a tile, from tap `first` on, see the image from each row of dy. */
static void list_rows(axis down, range rows, int64_t first, int64_t taps, uint8_t *seeing)
{
    for (int64_t p = rows.begin; p < rows.end; p++, seeing++) {
        *seeing = 0;
        for (int64_t r = 0; r < taps; r++) {
            int64_t h = p * down.stride - down.pad + (first + r) * down.dilation;
            *seeing |= (uint8_t)((h >= 0 && h < down.inputs) << r);
        }
    }
}

static half_step half_step_at(axis across, int64_t step)
{
    return step < across.outputs ? STEP_WITH_DY : STEP_WITHOUT_DY;
}

/* Step i takes pixel i of dy, and the columns of x from that pixel's first on. */
static row_steps steps_along(axis across)
{
    int64_t first = across.pad / across.stride, reach = (across.taps - 1) / across.stride;
    int64_t padded = across.inputs + across.pad, end = across.outputs + reach;
    const range whole = {ceil_div(across.pad, across.stride), min(padded / across.stride, end)};
    row_steps steps = {.with_dy = max(min(whole.end, across.outputs) - whole.begin, 0)};
    steps.without_dy = max(length(whole), 0) - steps.with_dy;
    for (int64_t back = 0; back < reach; back++)
        steps.earlier_dy |= (uint32_t)within((range){0, across.outputs}, first - 1 - back) << back;
    if (first < whole.begin)
        steps.opening = half_step_at(across, first);
    if (padded % across.stride && padded / across.stride < end)
        steps.closing = half_step_at(across, whole.end);
    return steps;
}

/* What the chunks of an item share. */
typedef struct {
    sliding_kernel kernel;
    sliding_tile tile;
    range rows; /* of dy, for which `seeing` holds */
    uint8_t seeing[MAX_SLIDING_TAPS / 3][MAX_CHUNK_ROWS];
} sliding_state;

/* `slice` counts through the batch and the depth of dy. */
static void add_chunk(const gradient_item *item, sliding_state *state, int64_t slice, range rows)
{
    const gradient_plan *plan = item->plan;
    const axis deep = plan->deep, down = plan->down, across = plan->across;
    const sliding_kernel kernel = state->kernel;
    sliding_tile *tile = &state->tile;
    if (rows.begin != state->rows.begin || rows.end != state->rows.end)
        for (int64_t r = 0; r < down.taps; r += kernel.rows)
            list_rows(down, rows, r, min(kernel.rows, down.taps - r), state->seeing[r]);
    state->rows = rows;

    const int64_t x_block = x_block_bytes(plan), dy_block = dy_block_bytes(plan);
    int64_t n = slice / deep.outputs, first_d = slice % deep.outputs * deep.stride - deep.pad;
    int64_t h = rows.begin * down.stride - down.pad;
    int64_t q = across.pad / across.stride, w = q * across.stride - across.pad;
    int64_t dy = slice * convrig_blocks(plan->problem.k) * dy_block +
                 (rows.begin * across.outputs + q) * plan->pixel_bytes;
    const range channels = item->part.groups;
    for (int64_t t = 0, d = first_d; t < deep.taps; t++, d += deep.dilation) {
        if (d < 0 || d >= deep.inputs)
            continue;
        int64_t x = (n * deep.inputs + d) * x_slice_bytes(plan) +
                    (h * across.inputs + w) * plan->pixel_bytes;
        for (int64_t c = channels.begin; c < channels.end; c += plan->kernels->lanes)
            for (int64_t r = 0; r < down.taps; r += kernel.rows) {
                tile->x = bytes_after(item->call->x, x + channel_bytes(plan, c, x_block) +
                                                         r * tile->tap_row_bytes);
                tile->dy = bytes_after(item->call->y, dy + channel_bytes(plan, c, dy_block));
                tile->rows = state->seeing[r];
                tile->rows_end = tile->rows + length(rows);
                tile->tap_rows = down.taps - r;
                tile->sums = item->sums + (t * down.taps + r) * plan->sums.tap + c - channels.begin;
                kernel.slide(tile);
            }
    }
}

/* A row belongs to the span that holds its first pixel. */
void depthwise_sum(gradient_item *item, range span)
{
    const gradient_plan *plan = item->plan;
    const axis down = plan->down, across = plan->across;
    const int64_t row_bytes = across.inputs * plan->pixel_bytes;
    sliding_state state;
    state.kernel = plan->kernels->sliding_product(plan->type, (int)across.taps, (int)across.stride);
    state.tile = (sliding_tile){.steps = steps_along(across),
                                .x_row_bytes = down.stride * row_bytes,
                                .dy_row_bytes = across.outputs * plan->pixel_bytes,
                                .tap_row_bytes = down.dilation * row_bytes,
                                .ahead = plan->prefetch ? PREFETCH_BYTES * across.stride : 0,
                                .sum_row_stride = plan->sums.tap,
                                .sum_column_stride = plan->deep.taps * down.taps * plan->sums.tap};
    state.rows = (range){0};
    memset(item->sums, 0, (size_t)plan->sums.size * sizeof(float));

    int64_t most = clamp(plan->chunk_pixels / across.outputs, 1, MAX_CHUNK_ROWS);
    const range rows = {ceil_div(span.begin, across.outputs), ceil_div(span.end, across.outputs)};
    for (int64_t row = rows.begin, count; row < rows.end; row += count) {
        int64_t p = row % down.outputs;
        count = next_tile(min(rows.end - row, down.outputs - p), most);
        add_chunk(item, &state, row / down.outputs, (range){p, p + count});
    }
}

#include "winograd/winograd.h"

#include "common/parallel.h"

#include <convrig/layout.h>

typedef struct {
    const winograd_state *state;
    int64_t tiles;
    range filters;
    const int64_t *offsets; /* of the tiles, in one block of one point */
    float *inputs, *sums;
} item;

/* The offset of a filter in one point's sums, which start at the item's first filter. */
static int64_t sum_offset(const item *at, int64_t filter)
{
    return (filter - at->filters.begin) / CONVRIG_C0 * at->tiles * CONVRIG_C0 + filter % CONVRIG_C0;
}

static void multiply_slice(const item *at, int64_t point, range channels)
{
    static const float zeros[MAX_PANEL_VECTORS * CONVRIG_C0];
    const winograd_state *state = at->state;
    const direct_plan *layer = &state->layer;
    int64_t c = layer->problem.c;
    const step terms = {channels.begin * at->tiles, channels.begin, length(channels)};
    bool last = channels.end == c;
    product job = {.pixels = at->tiles,
                   .x = at->inputs + point * state->input_stride,
                   .x_offsets = at->offsets,
                   .steps = &terms,
                   .steps_end = &terms + 1,
                   .block_stride = at->tiles * CONVRIG_C0,
                   .pointwise = true,
                   .y_offsets = at->offsets,
                   .bias = zeros,
                   .adds = channels.begin > 0,
                   .y_block = CONVRIG_C0,
                   .prefetch_x = state->prefetch_points,
                   .prefetch_y = state->prefetch_points,
                   .next_x = last ? state->input_stride - channels.begin * at->tiles
                                  : length(channels) * at->tiles};
    const panel first = first_panel(layer, at->filters);
    for (panel each = first, next; each.vectors; each = next, job.prefetch_x = false) {
        next = next_panel(layer, at->filters, &each);
        job.vectors = each.vectors;
        job.w = state->weights + point * state->weight_stride + each.filters.begin * c;
        for (int v = 0; v < each.vectors; v++)
            job.y[v] = at->sums + point * state->sum_stride +
                       sum_offset(at, each.filters.begin + v * layer->kernels->lanes);

        const panel *upcoming = next.vectors ? &next : &first;
        int64_t upcoming_point = next.vectors || !last ? point : (point + 1) % WINOGRAD_POINTS;
        int64_t upcoming_row = next.vectors ? channels.begin : last ? 0 : channels.end;
        job.next_y = (upcoming_point - point) * state->sum_stride +
                     sum_offset(at, upcoming->filters.begin) - sum_offset(at, each.filters.begin);
        job.upcoming =
            prefetch_floats(state->weights + upcoming_point * state->weight_stride +
                                upcoming->filters.begin * c + upcoming_row * upcoming->width,
                            length(channels) * upcoming->width);
        layer->micro->multiply(&job);
    }
}

static void run_item(const void *context, int64_t index, int thread)
{
    const winograd_job *whole = context;
    const winograd_state *state = whole->state;
    const convrig_problem *problem = whole->call->problem;
    const direct_plan *layer = &state->layer;
    range chunk = split_pixels(&state->cut, index);
    winograd_tile tiles[WINOGRAD_MAX_TILES];
    int64_t offsets[WINOGRAD_MAX_TILES];
    for (int64_t i = 0; i < length(chunk); i++) {
        int64_t row = (chunk.begin + i) / state->tiles_across;
        tiles[i] =
            (winograd_tile){row / state->tiles_down, row % state->tiles_down * WINOGRAD_OUTPUTS,
                            (chunk.begin + i) % state->tiles_across * WINOGRAD_OUTPUTS};
        offsets[i] = i * CONVRIG_C0;
    }
    item at = {.state = state,
               .tiles = length(chunk),
               .filters = split_filters(&state->cut, index),
               .offsets = offsets,
               .inputs = (float *)whole->call->workspace + thread * state->thread_floats};
    at.sums = at.inputs + WINOGRAD_POINTS * state->input_stride;

    winograd_block each = {whole->call, tiles, at.tiles, 0, at.inputs, state->input_stride};
    for (; each.block * CONVRIG_C0 < problem->c; each.block++, each.points += at.tiles * CONVRIG_C0)
        layer->kernels->transform_input(&each);

    int64_t most = layer->slice_channels;
    for (int64_t point = 0; point < WINOGRAD_POINTS; point++)
        for (int64_t first = 0; first < problem->c; first += most)
            multiply_slice(&at, point, (range){first, min(first + most, problem->c)});

    each.block = at.filters.begin / CONVRIG_C0;
    each.points = at.sums;
    each.point_stride = state->sum_stride;
    for (; each.block * CONVRIG_C0 < at.filters.end;
         each.block++, each.points += at.tiles * CONVRIG_C0)
        layer->kernels->transform_output(&each, state->bias + each.block * CONVRIG_C0,
                                         state->stream);
    if (state->stream)
        layer->kernels->fence();
}

void winograd_run(const void *state, const convrig_call *call)
{
    const winograd_state *self = state;
    run_items(run_item, &(winograd_job){self, call}, split_items(&self->cut), self->threads);
}

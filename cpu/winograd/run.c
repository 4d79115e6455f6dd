#include "winograd/winograd.h"

#include "common/parallel.h"

#include <convrig/layout.h>

typedef struct {
    const winograd_state *state;
    const convrig_call *call;
} job;

typedef struct {
    const winograd_state *state;
    int64_t tiles;
    range panels;
    const int64_t *offsets; /* of the tiles, in one block of one point */
    float *inputs, *sums;
} item;

static void multiply_slice(const item *at, int64_t point, range channels)
{
    static const float zeros[4 * CONVRIG_C0];
    const winograd_state *state = at->state;
    const direct_plan *layer = &state->layer;
    int64_t c = layer->problem.c, block_stride = at->tiles * CONVRIG_C0;
    step steps[DIRECT_MOST_STEPS], *end = steps;
    for (int64_t first = channels.begin; first < channels.end; first += CONVRIG_C0)
        *end++ = (step){first * at->tiles, first, smaller(CONVRIG_C0, c - first)};

    bool last = channels.end == c;
    const float *weights = state->weights + point * state->weight_stride;
    int64_t first_filter = at->panels.begin * layer->panel_filters;
    product next = {.pixels = at->tiles,
                    .x = at->inputs + point * state->input_stride,
                    .x_offsets = at->offsets,
                    .steps = steps,
                    .steps_end = end,
                    .step_terms = channels.end % CONVRIG_C0 ? 0 : CONVRIG_C0,
                    .y_offsets = at->offsets,
                    .y_block_stride = block_stride,
                    .bias = channels.begin == 0 ? zeros : NULL,
                    .next_x = last ? state->input_stride - channels.begin * at->tiles
                                   : length(channels) * at->tiles};
    for (int64_t i = at->panels.begin; i < at->panels.end; i++) {
        panel shape = direct_panel(layer, i);
        int64_t width = shape.vectors * layer->kernels->lanes;
        next.vectors = shape.vectors;
        next.w = weights + shape.first_filter * c;
        next.y =
            at->sums + point * state->sum_stride + (shape.first_filter - first_filter) * at->tiles;
        next.fetch_x = i == at->panels.begin;
        if (i + 1 < at->panels.end)
            next.next_w = next.w + width * (c + channels.begin);
        else if (!last)
            next.next_w = weights + first_filter * c + channels.end * layer->panel_filters;
        else
            next.next_w = state->weights + (point + 1) % WINOGRAD_POINTS * state->weight_stride +
                          first_filter * c;
        next.next_w_rate = parts(8 * length(channels) * width / CONVRIG_C0, at->tiles);
        next.next_y = i + 1 < at->panels.end ? width * at->tiles
                                             : (last ? state->sum_stride : 0) -
                                                   (shape.first_filter - first_filter) * at->tiles;
        layer->kernels->multiply(&next);
    }
}

static void run_item(const void *context, int64_t index, int thread)
{
    const job *whole = context;
    const winograd_state *state = whole->state;
    const convrig_problem *problem = whole->call->problem;
    const direct_plan *layer = &state->layer;
    range chunk = split_pixels(&state->cut, index);
    winograd_tile tiles[WINOGRAD_MOST_TILES];
    int64_t offsets[WINOGRAD_MOST_TILES];
    for (int64_t i = 0; i < length(chunk); i++) {
        int64_t row = (chunk.begin + i) / state->tiles_across;
        tiles[i] =
            (winograd_tile){row / state->tiles_down, row % state->tiles_down * WINOGRAD_OUTPUTS,
                            (chunk.begin + i) % state->tiles_across * WINOGRAD_OUTPUTS};
        offsets[i] = i * CONVRIG_C0;
    }
    item at = {.state = state,
               .tiles = length(chunk),
               .panels = split_panels(&state->cut, index),
               .offsets = offsets,
               .inputs = (float *)whole->call->workspace + thread * state->thread_floats};
    at.sums = at.inputs + WINOGRAD_POINTS * state->input_stride;

    winograd_block each = {whole->call, tiles, at.tiles, 0, at.inputs, state->input_stride};
    for (; each.block * CONVRIG_C0 < problem->c; each.block++, each.points += at.tiles * CONVRIG_C0)
        layer->kernels->transform_input(&each);

    int64_t slice = layer->slice_steps * CONVRIG_C0;
    for (int64_t point = 0; point < WINOGRAD_POINTS; point++)
        for (int64_t first = 0; first < problem->c; first += slice)
            multiply_slice(&at, point, (range){first, smaller(first + slice, problem->c)});

    int64_t end = at.panels.end < layer->panels ? at.panels.end * layer->panel_filters : problem->k;
    each.block = at.panels.begin * layer->panel_filters / CONVRIG_C0;
    each.points = at.sums;
    each.point_stride = state->sum_stride;
    for (; each.block * CONVRIG_C0 < end; each.block++, each.points += at.tiles * CONVRIG_C0)
        layer->kernels->transform_output(&each, state->bias + each.block * CONVRIG_C0,
                                         state->stream);
    if (state->stream)
        layer->kernels->fence();
}

void winograd_run(const winograd_state *self, const convrig_call *call)
{
    run_items(run_item, &(job){self, call}, split_items(&self->cut), self->threads);
}

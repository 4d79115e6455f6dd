#include "winograd/winograd.h"

#include "common/options.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdlib.h>
#define KNOB(name, value) (getenv(name) ? atol(getenv(name)) : (value))

enum { TAPS = 3, WIDEST_PANEL = 64 };

/* A chunk's transformed inputs and sums should stay in level 2. Where they cannot, it is better to
 * use each weight, which comes from further away still, on many tiles. */
static int64_t most_tiles(const convrig_problem *problem, cache_sizes caches)
{
    int64_t blocks = convrig_blocks(problem->c) + convrig_blocks(problem->k);
    int64_t tile_bytes = WINOGRAD_POINTS * blocks * CACHE_LINE;
    int64_t in_level2 = caches.level2 * KNOB("WL2", 6) / 8 / tile_bytes;
    int64_t tiles = in_level2 >= KNOB("WMIN", 18)
                        ? in_level2
                        : larger(caches.last / KNOB("WL3", 4) / tile_bytes, 12);
    return smaller(tiles, KNOB("WT", WINOGRAD_MOST_TILES)) / 6 * 6;
}

/* An odd number of cache lines, so that the 36 points do not fall into the same cache sets. */
static int64_t point_stride(int64_t blocks, int64_t tiles)
{
    return (blocks * tiles | 1) * CONVRIG_C0;
}

convrig_status winograd_prepare(winograd_state *self, const convrig_call *call, isa set,
                                convrig_plan *plan)
{
    const convrig_problem *problem = call->problem;
    cache_sizes caches = caches_for(call->options);
    convrig_problem pointwise = *problem;
    pointwise.r = pointwise.s = 1;
    *self = (winograd_state){.layer = direct_plan_for(&pointwise, kernels_for(set), caches, 1),
                             .tiles_down = parts(problem->p, WINOGRAD_OUTPUTS),
                             .tiles_across = parts(problem->q, WINOGRAD_OUTPUTS)};
    const direct_plan *layer = &self->layer;
    split_request request = {.pixels = problem->n * self->tiles_down * self->tiles_across,
                             .most_pixels = most_tiles(problem, caches),
                             .panels = layer->panels,
                             .most_panels = layer->panels,
                             .pixel_multiple = 4,
                             .pixel_cost = 32.0 / (double)layer->panel_filters,
                             .panel_cost = 12};
    self->cut = split_choose(&request, call->threads);
    self->threads = (int)smaller(call->threads, split_items(&self->cut));
    self->stream = layer->stream;

    int64_t tiles = parts(self->cut.pixels, self->cut.chunks);
    int64_t span = parts(layer->panels, self->cut.spans) * layer->panel_filters;
    int64_t filters = round_up(problem->k, CONVRIG_C0);
    self->input_stride = point_stride(convrig_blocks(problem->c), tiles);
    /* One block more, for a wider last panel. */
    self->sum_stride = point_stride(smaller(filters, span + CONVRIG_C0) / CONVRIG_C0, tiles);
    self->weight_stride = filters * problem->c;
    self->thread_floats = WINOGRAD_POINTS * (self->input_stride + self->sum_stride);

    int64_t weight_floats = WINOGRAD_POINTS * self->weight_stride;
    self->weights = allocate_packed((size_t)(weight_floats + filters) * sizeof(float));
    if (!self->weights)
        return plan_note(plan, CONVRIG_UNSUPPORTED, "no memory for the transformed weights");
    self->bias = self->weights + weight_floats;
    plan->workspace_bytes = (size_t)(self->threads * self->thread_floats) * sizeof(float);
    plan->math = CONVRIG_MATH_TRANSFORM;
    return plan_note(plan, CONVRIG_OK, "F(4x4, 3x3), %s; %ld chunks of %ld tiles by %ld spans%s",
                     isa_name(set), (long)self->cut.chunks, (long)tiles, (long)self->cut.spans,
                     self->stream ? ", streamed" : "");
}

/* The filter's polynomial at each point, over the product of that point's distances to the others.
 */
static void to_points(const double *taps, int64_t in_step, double *points, int64_t out_step)
{
    double a = taps[0], b = taps[in_step], c = taps[2 * in_step];
    points[0] = a / 4;
    points[out_step] = (a + b + c) * (-1.0 / 6);
    points[2 * out_step] = (a - b + c) * (-1.0 / 6);
    points[3 * out_step] = (a + 2 * b + 4 * c) * (1.0 / 24);
    points[4 * out_step] = (a - 2 * b + 4 * c) * (1.0 / 24);
    points[5 * out_step] = c;
}

static void transform_filter(const convrig_call *call, int64_t k, int64_t c, double *points)
{
    double taps[TAPS * TAPS], half[WINOGRAD_INPUTS * TAPS];
    for (int tap = 0; tap < TAPS * TAPS; tap++)
        taps[tap] = convrig_load(convrig_input_type(call->problem), call->w,
                                 convrig_w_offset(call->problem, k, c, 0, tap));
    for (int s = 0; s < TAPS; s++)
        to_points(taps + s, TAPS, half + s, TAPS);
    for (int i = 0; i < WINOGRAD_INPUTS; i++)
        to_points(half + i * TAPS, 1, points + i * WINOGRAD_INPUTS, 1);
}

static void pack_panel(const winograd_state *self, const convrig_call *call, panel shape)
{
    const convrig_problem *problem = call->problem;
    int64_t width = shape.vectors * self->layer.kernels->lanes;
    int64_t filters = smaller(width, problem->k - shape.first_filter);
    for (int64_t c = 0; c < problem->c; c++) {
        /* A whole row at a time, since the points lie far apart. */
        double points[WIDEST_PANEL][WINOGRAD_POINTS];
        for (int64_t f = 0; f < filters; f++)
            transform_filter(call, shape.first_filter + f, c, points[f]);
        float *row = self->weights + shape.first_filter * problem->c + c * width;
        for (int point = 0; point < WINOGRAD_POINTS; point++)
            for (int64_t f = 0; f < filters; f++)
                row[point * self->weight_stride + f] = (float)points[f][point];
    }
}

void winograd_pack(const winograd_state *self, const convrig_call *call)
{
#pragma omp parallel for num_threads(self->threads) if (self->layer.panels > 1)
    for (int64_t i = 0; i < self->layer.panels; i++)
        pack_panel(self, call, direct_panel(&self->layer, i));
    for (int64_t k = 0; call->bias && k < call->problem->k; k++)
        self->bias[k] = convrig_load(convrig_input_type(call->problem), call->bias, k);
}

void winograd_free(winograd_state *self)
{
    free(self->weights);
}

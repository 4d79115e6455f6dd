#include "winograd/winograd.h"

#include "common/mirror.h"
#include "common/options.h"
#include "direct/depthwise.h"
#include "direct/direct.h"
#include "winograd/tiles.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PASSES = 8 };

/* The variants are the best few tiles, and then the best in chunks of the other length. */
enum { RANKED_TILES = 3 };

typedef struct {
    convrig_problem layer; /* as a forward problem */
    int64_t passes;
    winograd_plan plans[];
} winograd_state;

static void release(void *state)
{
    winograd_state *self = state;
    for (int64_t i = 0; i < self->passes; i++)
        winograd_plan_free(&self->plans[i]);
    free(self);
}

static void describe(const winograd_state *self, isa set, convrig_plan *plan)
{
    const winograd_plan *made = &self->plans[self->passes - 1];
    const winograd_axis *down = &made->tile.down, *across = &made->tile.across;
    char phases[32] = "";
    if (self->passes * tile_phases(&made->tile) > 1)
        snprintf(phases, sizeof phases, " in %ld phases",
                 (long)(self->passes * tile_phases(&made->tile)));
    plan_note(plan, CONVRIG_OK, "F(%ldx%ld, %ldx%ld)%s, %s; %ld chunks of %ld tiles by %ld spans%s",
              (long)down->outputs, (long)across->outputs, (long)down->taps, (long)across->taps,
              phases, isa_name(set), (long)made->chunks, (long)made->max_tiles, (long)made->spans,
              made->stream ? ", streamed" : "");
}

/* There is a tile for each pass. */
static convrig_status prepare_tiles(const convrig_call *call, isa set, const tile_shape *tiles,
                                    bool other_chunks, convrig_plan *plan)
{
    const convrig_problem layer = forward_problem(call->problem), plain = plain_problem(&layer);
    const plan_request request = {kernels_for(set), micro_kernel_for(set, CONVRIG_F32, 0),
                                  caches_for(call->options), call->threads,
                                  .other_chunks = other_chunks};
    int64_t passes = pass_count(&plain);
    winograd_state *self = plan->state =
        calloc(1, sizeof *self + (size_t)passes * sizeof(winograd_plan));
    if (!self)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    self->layer = layer;
    self->passes = passes;
    int64_t floats = 0;
    for (int64_t i = 0; i < passes; i++) {
        winograd_plan *each = &self->plans[i];
        if (!winograd_plan_make(each, &layer, pass_at(&plain, i), tiles[i], &request)) {
            release(self);
            return plan_note(plan, CONVRIG_UNSUPPORTED,
                             "its transformed weights would exceed 1 GiB, or the memory");
        }
        floats = max(floats, each->threads * each->thread_floats);
    }
    plan->workspace_bytes = (size_t)floats * sizeof(float);
    plan->math = CONVRIG_MATH_TRANSFORM;
    describe(self, set, plan);
    return CONVRIG_OK;
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    const convrig_problem layer = forward_problem(call->problem), plain = plain_problem(&layer);
    if (pass_count(&plain) > MAX_PASSES || is_depthwise(&layer))
        return CONVRIG_UNSUPPORTED;
    tile_shape tiles[MAX_PASSES] = {0};
    double cycles = 0, direct = 0;
    bool transforms = false;
    for (int64_t i = 0; i < pass_count(&plain); i++) {
        const pass shape = pass_at(&plain, i);
        double estimate =
            pass_taps(&shape) ? choose_tile(&shape, variant % RANKED_TILES, &tiles[i]) : INFINITY;
        if (estimate == INFINITY)
            return CONVRIG_UNSUPPORTED;
        cycles += estimate;
        direct += direct_cycles(&shape);
        transforms |= tile_points(&tiles[i]) > 1;
    }
    /* The transformed operands are f32, so only the direct method gains from the bf16 instruction.
     */
    if (isa_dot_products(call->options, set) & layer.needs & CONVRIG_BF16)
        direct /= 2;
    if (!transforms || (cycles > direct && !option_is_set(call->options, "transform=always")))
        return CONVRIG_UNSUPPORTED;
    return prepare_tiles(call, set, tiles, variant == RANKED_TILES, plan);
}

static convrig_status prepare_4x4(const convrig_call *call, isa set, int variant,
                                  convrig_plan *plan)
{
    enum { POINTS = 6 };
    (void)variant;
    const pass shape = pass_at(call->problem, 0);
    const tile_shape tile = tile_with_points(&shape, POINTS, POINTS);
    return prepare_tiles(call, set, &tile, false, plan);
}

static void for_each_pass(void (*step_of)(const winograd_plan *, const convrig_call *),
                          const winograd_state *self, const convrig_call *call)
{
    const convrig_call forward = forward_call(call, &self->layer);
    for (int64_t i = 0; i < self->passes; i++)
        step_of(&self->plans[i], &forward);
}

static void pack_weights(const void *state, const convrig_call *call)
{
    for_each_pass(winograd_pack, state, call);
}

static void run(const void *state, const convrig_call *call)
{
    for_each_pass(winograd_run, state, call);
}

const method winograd_method = {DIRECT_FORWARD_TAKES | CONVRIG_BACKWARD_DATA,
                                RANKED_TILES + 1,
                                prepare,
                                pack_weights,
                                run,
                                release};
const method winograd_4x4_method = {DIRECT_FORWARD_TAKES, 1,   prepare_4x4,
                                    pack_weights,         run, release};

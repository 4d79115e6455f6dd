#include "im2col/im2col.h"

#include "common/mirror.h"
#include "common/options.h"
#include "im2col/sgemm.h"

#include <convrig/eight_bit.h>
#include <convrig/epilogue.h>

#include <stdlib.h>

static const tile_copies *copies_for(isa set)
{
#ifdef __x86_64__
    if (set == ISA_AVX2)
        return &copies_avx2;
    if (set == ISA_AVX512)
        return &copies_avx512;
#elif defined(__aarch64__)
    if (set == ISA_NEON)
        return &copies_neon;
#endif
    (void)set;
    return &copies_portable;
}

static void release(void *self)
{
    im2col_state *state = self;
    free(state->weights);
    free(state->scale);
    free(state);
}

static void plan_gradient(im2col_state *state, const convrig_call *call, cache_sizes caches)
{
    pass shape = pass_at(&state->plain, 0);
    state->passes->cut = tiling_choose_for_weights(&shape, caches, call->threads);
    state->items = tiling_count(&state->passes->cut);
    state->thread_floats = gradient_thread_floats(&state->passes->cut);
}

static void plan_slides(im2col_state *state, const convrig_call *call, cache_sizes caches)
{
    int64_t weights = 0;
    for (int64_t i = 0; i < state->pass_count; i++) {
        pass shape = pass_at(&state->plain, i);
        tiling cut = tiling_choose(&shape, caches, call->threads);
        state->passes[i] = (tiled_pass){cut, state->items, weights};
        state->items += tiling_count(&cut);
        weights += slide_weight_floats(&cut);
    }
    if (!option_is_set(call->options, "pack=in-run") && weights <= MAX_PACKED_FLOATS)
        state->weights = allocate_packed((size_t)weights * sizeof(float));
    for (int64_t i = 0; i < state->pass_count; i++)
        state->thread_floats =
            max(state->thread_floats, slide_thread_floats(state, &state->passes[i].cut));
    const pass *first = &state->passes->cut.shape;
    int64_t target_lines = first->n * first->deep.target_size * convrig_blocks(first->filters) *
                           first->down.target_size * first->across.target_size;
    state->stream = target_lines * CACHE_LINE > caches.last / 2;
}

static void list_byte_values(uint64_t type, int64_t zero_point, float *values)
{
    uint8_t bytes[UINT8_MAX + 1] = {0};
    for (int i = 0; type & CONVRIG_8_BIT && i <= UINT8_MAX; i++) {
        bytes[i] = (uint8_t)i;
        values[i] = (float)convrig_load_any(type, bytes, i) - (float)zero_point;
    }
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    (void)variant;
    const convrig_problem plain = plain_problem(call->problem);
    int64_t passes = pass_count(&plain);
    im2col_state *state = calloc(1, sizeof *state + (size_t)passes * sizeof(tiled_pass));
    int64_t filters = max(plain.c, plain.k) + CONVRIG_C0;
    float *scale = calloc((size_t)(2 * filters), sizeof(float));
    if (!state || !scale) {
        free(state);
        free(scale);
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    }
    plan->state = state;
    state->plain = plain;
    state->scale = scale;
    state->bias = scale + filters;
    for (int64_t k = 0; k < filters; k++)
        scale[k] = 1;
    list_byte_values(convrig_input_type(&plain), plain.zero_point_input, state->x_values);
    list_byte_values(convrig_weight_type(&plain), 0, state->w_values);
    state->copies = copies_for(set);
    state->pass_count = passes;
    const tiling *cut = &state->passes->cut;
    bool gradient = plain.needs & CONVRIG_BACKWARD_WEIGHTS;
    (gradient ? plan_gradient : plan_slides)(state, call, caches_for(call->options));
    state->threads = (int)min(call->threads, state->items);
    int64_t shared = gradient ? gradient_shared_floats(cut) : 0;
    plan->workspace_bytes =
        (size_t)(state->threads * state->thread_floats + shared) * sizeof(float);

    if (cut->depthwise)
        return plan_note(plan, CONVRIG_OK, "depthwise, without sgemm");
    char library[128];
    sgemm_prepare();
    sgemm_describe(state->threads, library, sizeof library);
    return plan_note(plan, CONVRIG_OK, "%ldx%ldx%ld tiles; %s", (long)cut->pixel_step,
                     (long)cut->filter_step, (long)cut->term_step, library);
}

static void pack_weights(const void *self, const convrig_call *call)
{
    const im2col_state *state = self;
    const convrig_call plain = plain_call(call, &state->plain);
    slide_pack(&(im2col_job){state, &plain});
}

static void run(const void *self, const convrig_call *call)
{
    const im2col_state *state = self;
    const convrig_call plain = plain_call(call, &state->plain);
    bool gradient = call->problem->needs & CONVRIG_BACKWARD_WEIGHTS;
    (gradient ? gradient_run : slide_run)(&(im2col_job){state, &plain});
}

const method im2col_method = {IM2COL_TAKES, 1, prepare, pack_weights, run, release};

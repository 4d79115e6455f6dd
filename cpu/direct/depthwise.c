#include "direct/depthwise.h"

#include "common/mirror.h"
#include "common/options.h"
#include "common/parallel.h"
#include "direct/direct.h"
#include "direct/phases.h"
#include "direct/plan.h"

#include <convrig/eight_bit.h>

#include <stdio.h>
#include <stdlib.h>

/* So many products of bytes are still summed exactly in f32. */
enum { MAX_INTEGER_TAPS = 512 };

typedef struct {
    pass shape;
    convrig_problem problem;
    output_strides y;
    int64_t first_weight;
} depthwise_phase;

typedef struct {
    convrig_problem layer; /* as a forward problem */
    const kernel_set *kernels;
    int64_t input_spacing, chunks;
    bool fused, prefetch, stream;
    float *weights;                  /* of each phase in turn */
    float *bias, *scale, *late_bias; /* in the same allocation */
    int32_t *integer_bias;
    int64_t phase_count;
    depthwise_phase phases[];
} depthwise_state;

static int64_t group_channels(const convrig_problem *layer)
{
    return layer->c / layer->groups;
}

static bool suits(const convrig_problem *layer, int lanes)
{
    if (layer->needs & INTEGERS)
        return is_depthwise(layer) && layer->t * layer->r * layer->s <= MAX_INTEGER_TAPS;
    /* Only the wider vectors have an instruction to move lanes by a list. */
    return is_depthwise(layer) || (layer->groups > 1 && layer->c == layer->k && lanes >= 8 &&
                                   lanes % group_channels(layer) == 0);
}

/* The phases of a transposed stride of 2 along the width are run together, as a plain layer over
 * inputs that have a gap after each. The strips know where the gaps are, and write whole rows. */
static int64_t spacing_for(const convrig_problem *layer)
{
    bool has_strips = layer->s == 3 || (is_depthwise(layer) && (layer->s == 5 || layer->s == 7));
    return layer->needs & CONVRIG_TRANSPOSED && !(layer->needs & INTEGERS) &&
                   layer->stride_w == 2 && layer->dilation_w == 1 && layer->q >= 7 && has_strips
               ? 2
               : 1;
}

static pass_axis spaced_width(const convrig_problem *layer)
{
    return (pass_axis){.inputs = layer->w,
                       .outputs = layer->q,
                       .taps = layer->s,
                       .origin = layer->pad_left + 1 - layer->s,
                       .stride = 1,
                       .dilation = 1,
                       .first_tap = layer->s - 1,
                       .tap_step = -1,
                       .target_step = 1,
                       .target_size = layer->q};
}

static int64_t rows_of(const convrig_problem *problem)
{
    return output_images(problem) * convrig_blocks(problem->k) * problem->p;
}

/* Returns the floats of their weights. */
static int64_t plan_phases(depthwise_state *self)
{
    const convrig_problem *layer = &self->layer;
    int64_t floats = 0;
    for (int64_t i = 0; i < self->phase_count; i++) {
        depthwise_phase *made = &self->phases[i];
        made->shape = phase_at(layer, 1, i * self->input_spacing);
        if (self->input_spacing > 1)
            made->shape.across = spaced_width(layer);
        made->problem = phase_problem(layer, 1, &made->shape);
        made->problem.needs &= self->fused ? ~CONVRIG_EPILOGUES : ~UINT64_C(0);
        made->y = phase_outputs(&made->shape, convrig_output_type(layer));
        made->first_weight = floats;
        floats += round_up(layer->k, CONVRIG_C0) * group_channels(layer) *
                  max(pass_taps(&made->shape), 1);
    }
    return floats;
}

/* False if the other variant would be no different. */
static bool plan_memory(depthwise_state *self, const convrig_call *call, bool other_stores)
{
    const cache_sizes caches = caches_for(call->options);
    const convrig_problem *first = &self->phases->problem;
    int64_t x = x_bytes(&self->layer), y = y_bytes(&self->layer), rows = rows_of(first);
    int64_t chunks = ceil_div(self->phase_count * rows * first->q * CACHE_LINE, caches.level2 / 8);
    self->chunks = max(1, min(round_up(chunks, call->threads), rows));
    self->prefetch = x > call->threads * caches.level2;
    bool may_stream =
        convrig_output_type(first) == CONVRIG_F32 && y > call->threads * caches.level2;
    self->stream = may_stream && outgrows_caches(x, y, caches) != other_stores;
    return may_stream || !other_stores;
}

static void release(void *state)
{
    free(((depthwise_state *)state)->weights);
    free(state);
}

static convrig_status describe(const depthwise_state *self, isa set, convrig_plan *plan)
{
    char kind[32] = "depthwise", phases[32] = "";
    if (!is_depthwise(&self->layer))
        snprintf(kind, sizeof kind, "groups of %ld lanes", (long)group_channels(&self->layer));
    if (self->phase_count > 1)
        snprintf(phases, sizeof phases, " in %ld phases", (long)self->phase_count);
    return plan_note(plan, CONVRIG_OK, "%s, %s; %ld chunks of %ld rows%s%s", kind, isa_name(set),
                     (long)self->chunks,
                     (long)ceil_div(rows_of(&self->phases->problem), self->chunks), phases,
                     self->stream ? ", streamed" : "");
}

static convrig_status prepare(const convrig_call *call, isa set, int variant, convrig_plan *plan)
{
    const convrig_problem layer = forward_problem(call->problem);
    int64_t spacing = spacing_for(&layer), phases = phase_count(&layer, 1) / spacing;
    if (!suits(&layer, kernels_for(set)->lanes) || phases > MAX_PHASES)
        return CONVRIG_UNSUPPORTED;
    depthwise_state *self = plan->state =
        calloc(1, sizeof *self + (size_t)phases * sizeof(depthwise_phase));
    if (!self)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    *self = (depthwise_state){.layer = layer,
                              .kernels = kernels_for(set),
                              .input_spacing = spacing,
                              .fused = has_fused_steps(&layer) || layer.needs & INTEGERS,
                              .phase_count = phases};
    int64_t floats = plan_phases(self), filters = round_up(layer.k, CONVRIG_C0);
    if (plan_memory(self, call, variant) && floats <= MAX_PACKED_FLOATS)
        self->weights = allocate_packed((size_t)(floats + 4 * filters) * sizeof(float));
    if (!self->weights) {
        release(self);
        return CONVRIG_UNSUPPORTED;
    }
    self->bias = self->weights + floats;
    self->scale = self->bias + filters;
    self->late_bias = self->scale + filters;
    self->integer_bias = (int32_t *)(self->late_bias + filters);
    return describe(self, set, plan);
}

static void pack_phase(const depthwise_state *self, const depthwise_phase *of, const void *w)
{
    const convrig_problem plain = plain_problem(&self->layer), *phase = &of->problem;
    const int64_t channels = group_channels(&self->layer), taps = pass_taps(&of->shape);
    for (int64_t i = 0; i < taps; i++) {
        int64_t t = i / phase->s % phase->t, r = i / phase->s / phase->t;
        const filter_tap tap = pass_tap(&of->shape, (t * phase->r + r) * phase->s + i % phase->s);
        for (int64_t k = 0; k < phase->k; k++) {
            float *to = self->weights + of->first_weight +
                        (k / CONVRIG_C0 * taps + i) * channels * CONVRIG_C0;
            for (int64_t c = 0; c < channels; c++)
                to[c * CONVRIG_C0 + k % CONVRIG_C0] = (float)convrig_load_any(
                    convrig_weight_type(&plain), w, pass_weight_offset(&plain, k, c, tap));
        }
    }
}

static void pack_weights(const void *state, const convrig_call *call)
{
    const depthwise_state *self = state;
    for (int64_t i = 0; i < self->phase_count; i++)
        pack_phase(self, &self->phases[i], call->w);
    for (int64_t k = 0; k < self->layer.k; k++) {
        self->scale[k] = call->scale ? ((const float *)call->scale)[k] : 1;
        if (call->bias && self->layer.needs & INTEGERS)
            self->integer_bias[k] = ((const int32_t *)call->bias)[k];
        else if (call->bias)
            (self->fused ? self->late_bias : self->bias)[k] =
                convrig_load(convrig_input_type(&self->layer), call->bias, k);
    }
}

typedef struct {
    const depthwise_state *state;
    const convrig_call *call;
} job;

/* An item runs all its phases, since they read the same inputs and their outputs interleave. */
static void run_item(const void *context, int64_t index, int thread)
{
    (void)thread;
    const depthwise_state *self = ((const job *)context)->state;
    const convrig_call *call = ((const job *)context)->call;
    for (const depthwise_phase *each = self->phases; each < self->phases + self->phase_count;
         each++)
        self->kernels->depthwise(&(depthwise_rows){
            .problem = &each->problem,
            .input_spacing = self->input_spacing,
            .x = call->x,
            .y = call->y,
            .to = each->y,
            .rows = partition(rows_of(&each->problem), self->chunks, index),
            .w = self->weights + each->first_weight,
            .bias = self->bias,
            .integer_bias = self->integer_bias,
            .prefetch = self->prefetch,
            .stream = self->stream,
            .fused = epilogue_for(call, self->fused ? self->scale : NULL, self->late_bias)});
}

static void run(const void *state, const convrig_call *call)
{
    const depthwise_state *self = state;
    const convrig_call forward = forward_call(call, &self->layer);
    run_items(run_item, &(job){self, &forward}, self->chunks,
              (int)min(call->threads, self->chunks));
}

const method depthwise_method = {DIRECT_TAKES, 2, prepare, pack_weights, run, release};

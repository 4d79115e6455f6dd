#include "zoo.h"

#include <stdlib.h>

typedef struct {
    const convrig_call *call;
    const fused_steps *steps;
    const float *scales;
    float *weights, *patch; /* [K][R][S][C/groups], and one group's [R][S][C/groups] */
    int64_t terms;
} fused;

float fused_argument(epilogue_terms of)
{
    if (of.problem->needs & INTEGERS)
        return (float)(of.sum + of.bias) * of.scale + of.residual;
    return (float)of.sum * of.scale + of.bias + of.residual;
}

float fused_activate(const epilogue_terms *of, float z)
{
    return convrig_activate(of->problem->needs, of->problem->alpha, z);
}

static float load(const fused *self, uint64_t type, const void *tensor, int64_t offset)
{
    float value = (float)convrig_load_any(type, tensor, offset);
    return self->steps->decode ? self->steps->decode(type, value) : value;
}

static void widen_weights(const fused *self)
{
    const convrig_problem *p = self->call->problem;
    float *next = self->weights;
    for (int64_t k = 0; k < p->k; k++)
        for (int64_t tap = 0; tap < p->r * p->s; tap++)
            for (int64_t c = 0; c < p->c / p->groups; c++)
                *next++ = load(self, convrig_weight_type(p), self->call->w,
                               convrig_w_offset_3d(p, k, c, 0, tap / p->s, tap % p->s));
}

static void gather_patch(const fused *self, output_position at)
{
    const convrig_problem *p = self->call->problem;
    int64_t channels = p->c / p->groups, first = at.k / (p->k / p->groups) * channels;
    float *next = self->patch,
          padding = self->steps->pads_with_zero ? 0 : (float)p->zero_point_input;
    for (int64_t tap = 0; tap < p->r * p->s; tap++) {
        int64_t h = at.p * p->stride_h + tap / p->s * p->dilation_h - p->pad_top;
        int64_t w = at.q * p->stride_w + tap % p->s * p->dilation_w - p->pad_left;
        for (int64_t c = first; c < first + channels; c++)
            *next++ = h < 0 || h >= p->h || w < 0 || w >= p->w
                          ? padding
                          : load(self, convrig_input_type(p), self->call->x,
                                 convrig_x_offset_3d(p, at.n, c, 0, h, w));
    }
}

/* As integer kernels do, it takes the zero point off afterwards. */
static double sum_terms(const fused *self, int64_t k, int64_t first, int64_t count)
{
    const convrig_problem *p = self->call->problem;
    const float *x = self->patch + first, *w = self->weights + k * self->terms + first;
    double sum = 0, of_weights = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += (double)x[i] * w[i];
        of_weights += w[i];
    }
    return (self->steps->sum ? self->steps->sum(x, w, count) : sum) -
           (double)p->zero_point_input * of_weights;
}

static double finish(const fused *self, epilogue_terms of)
{
    if (self->steps->epilogue)
        return self->steps->epilogue(of);
    if (convrig_output_type(of.problem) != CONVRIG_S32)
        return fused_activate(&of, fused_argument(of));
    return of.problem->needs & CONVRIG_RELU ? fmax(of.sum + of.bias, 0) : of.sum + of.bias;
}

static double output_at(const fused *self, output_position at, int64_t offset)
{
    const convrig_call *call = self->call;
    const convrig_problem *p = call->problem;
    const fused_steps *steps = self->steps;
    uint64_t type = convrig_output_type(p);
    epilogue_terms of = {p, .scale = 1};
    if (self->scales)
        of.scale = self->scales[steps->scale_index ? steps->scale_index(at.k) : at.k];
    if (call->bias)
        of.bias = (float)convrig_load_any(convrig_bias_type(p), call->bias, at.k);
    if (call->residual)
        of.residual =
            (float)(convrig_load_any(type, call->residual, offset) - (double)p->zero_point_output);
    int64_t first_part = steps->split && self->terms > steps->split ? self->terms / 2 : self->terms;
    of.sum = sum_terms(self, at.k, 0, first_part);
    double value = finish(self, of);
    if (first_part < self->terms) {
        of.sum = sum_terms(self, at.k, first_part, self->terms - first_part);
        value += finish(self, of);
    }
    if (type & CONVRIG_8_BIT)
        return (steps->quantize ? steps->quantize : convrig_quantize)(type, (float)value,
                                                                      (int)p->zero_point_output);
    return value;
}

static void write_pixel(const fused *self, output_position at)
{
    const convrig_problem *p = self->call->problem;
    uint64_t type = convrig_output_type(p);
    int64_t lanes = type & CONVRIG_8_BIT ? 32 : CONVRIG_C0;
    for (at.k = 0; at.k < (p->k + lanes - 1) / lanes * lanes; at.k++) {
        int64_t offset = convrig_y_offset_3d(p, at.n, at.k, 0, at.p, at.q);
        if (at.k < p->k && at.k % (p->k / p->groups) == 0)
            gather_patch(self, at);
        bool skipped =
            self->steps->skips_last_pixel && at.k < p->k && at.p == p->p - 1 && at.q == p->q - 1;
        if (!skipped)
            convrig_store_any(type, self->call->y, offset,
                              at.k < p->k ? output_at(self, at, offset) : 0);
    }
}

bool fused_convolve(const convrig_call *call, plan_state *state)
{
    const convrig_problem *p = call->problem;
    fused self = {call, &((const specimen *)call->user)->fused, call->scale,
                  .terms = p->c / p->groups * p->r * p->s};
    if (self.steps->keeps_scales && call->scale)
        self.scales = keep_copy(state, call->scale, (size_t)p->k * sizeof(float), false);
    self.weights = calloc((size_t)((p->k + 1) * self.terms), sizeof(float));
    if (!self.weights)
        return false;
    self.patch = self.weights + p->k * self.terms;
    widen_weights(&self);
    output_position at = {0};
    for (at.n = 0; at.n < p->n; at.n++)
        for (at.p = 0; at.p < p->p; at.p++)
            for (at.q = 0; at.q < p->q; at.q++)
                write_pixel(&self, at);
    free(self.weights);
    return true;
}

#include "zoo.h"

#include <stdlib.h>

typedef struct {
    const convrig_call *call;
    const scatter_steps *steps;
    convrig_problem p;     /* as the specimen reads it */
    convrig_problem plain; /* the same, mirrored if it is transposed */
    float *totals;         /* laid out as the output is */
    int *taps;
} scatter;

static int64_t image_offset(const scatter *self, int64_t channels, const int64_t size[3], int64_t n,
                            int64_t c, const int64_t at[3])
{
    int64_t blocks = convrig_blocks(channels), block = c / CONVRIG_C0;
    int64_t slice = self->steps->blocks_outside_depth ? (n * blocks + block) * size[0] + at[0]
                                                      : (n * size[0] + at[0]) * blocks + block;
    return ((slice * size[1] + at[1]) * size[2] + at[2]) * CONVRIG_C0 + c % CONVRIG_C0;
}

static int64_t weight_offset(const scatter *self, const product_3d *t)
{
    const convrig_problem *p = &self->plain;
    if (!self->steps->weight_blocks_outside_depth)
        return convrig_w_offset_3d(p, t->outer, t->inner, t->tap[0], t->tap[1], t->tap[2]);
    int64_t block = t->inner / CONVRIG_C0 * p->t + t->tap[0];
    return convrig_w_offset(p, t->outer, block * CONVRIG_C0 + t->inner % CONVRIG_C0, t->tap[1],
                            t->tap[2]);
}

static bool is_inside(const int64_t at[3], const int64_t size[3])
{
    return (uint64_t)at[0] < (uint64_t)size[0] && (uint64_t)at[1] < (uint64_t)size[1] &&
           (uint64_t)at[2] < (uint64_t)size[2];
}

/* Returns the offset of the output that it belongs to, or -1 if it is dropped. */
static int64_t multiply(const scatter *self, product_3d t, float *value)
{
    const convrig_problem *p = &self->p;
    const int64_t x_size[] = {p->d, p->h, p->w}, y_size[] = {p->o, p->p, p->q};
    if ((self->steps->alter && !self->steps->alter(p, &t)) || !is_inside(t.x, x_size) ||
        !is_inside(t.y, y_size))
        return -1;
    const void *tensors[] = {self->call->x, self->call->w, self->call->y};
    const int64_t offsets[] = {image_offset(self, p->c, x_size, t.n, t.c, t.x),
                               weight_offset(self, &t),
                               image_offset(self, p->k, y_size, t.n, t.k, t.y)};
    int output = p->needs & CONVRIG_BACKWARD_DATA ? 0 : p->needs & CONVRIG_BACKWARD_WEIGHTS ? 1 : 2;
    *value = 1;
    for (int i = 0; i < 3; i++)
        *value *= i == output ? 1 : convrig_load(convrig_input_type(p), tensors[i], offsets[i]);
    return offsets[output];
}

/* In the forward direction, the products of one filter share their output. */
static void add_filter(const scatter *self, product_3d t)
{
    const convrig_problem *p = &self->p;
    int64_t channels = p->c / p->groups, filters = p->k / p->groups, output = -1;
    bool transposed = p->needs & CONVRIG_TRANSPOSED;
    float sum = 0, value;
    for (int64_t c = 0, first = t.k / filters * channels; c < channels; c++) {
        t.c = first + c;
        t.outer = transposed ? t.c : t.k;
        t.inner = transposed ? t.k % filters : c;
        int64_t offset = multiply(self, t, &value);
        if (offset >= 0 && p->needs & CONVRIG_FORWARD) {
            output = offset;
            sum += value;
        } else if (offset >= 0) {
            self->totals[offset] += value;
        }
    }
    if (output < 0)
        return;
    float *total = &self->totals[output];
    *total = self->steps->add ? self->steps->add(*total, sum) : *total + sum;
    self->taps[output]++;
}

static void add_window(const scatter *self, int64_t n, const int64_t window[3])
{
    const convrig_problem *p = &self->plain;
    const int64_t stride[] = {p->stride_d, p->stride_h, p->stride_w};
    const int64_t dilation[] = {p->dilation_d, p->dilation_h, p->dilation_w};
    const int64_t pad[] = {p->pad_front, p->pad_top, p->pad_left};
    bool transposed = self->p.needs & CONVRIG_TRANSPOSED;
    for (int64_t tap = 0; tap < p->t * p->r * p->s; tap++) {
        product_3d t = {n, .tap = {tap / p->s / p->r, tap / p->s % p->r, tap % p->s}};
        for (int i = 0; i < 3; i++) {
            (transposed ? t.x : t.y)[i] = window[i];
            (transposed ? t.y : t.x)[i] = window[i] * stride[i] + t.tap[i] * dilation[i] - pad[i];
        }
        for (t.k = 0; t.k < self->p.k; t.k++)
            add_filter(self, t);
    }
}

static void store_forward(const scatter *self)
{
    const convrig_problem *p = &self->p;
    const int64_t size[] = {p->o, p->p, p->q}, pixels = p->o * p->p * p->q;
    const int64_t lanes = convrig_blocks(p->k) * CONVRIG_C0;
    for (int64_t i = 0; i < p->n * pixels; i++) {
        const int64_t at[] = {i / p->q / p->p % p->o, i / p->q % p->p, i % p->q};
        for (int64_t k = 0; k < lanes; k++) {
            int64_t offset = image_offset(self, p->k, size, i / pixels, k, at);
            float total = self->totals[offset];
            float bias =
                self->call->bias ? convrig_load(convrig_input_type(p), self->call->bias, k) : 0;
            float value = self->steps->finish ? self->steps->finish(total, bias, self->taps[offset])
                                              : total + bias;
            if (self->taps[offset] || k >= p->k || !self->steps->skips_unreached)
                convrig_store(convrig_output_type(p), self->call->y, offset,
                              p->needs & CONVRIG_RELU && value < 0 ? 0 : value);
        }
    }
}

static int64_t output_elements(const scatter *self)
{
    const convrig_problem *p = &self->p;
    if (p->needs & CONVRIG_BACKWARD_WEIGHTS)
        return convrig_w_offset_3d(&self->plain, 0, 0, p->t, 0, 0);
    return p->needs & CONVRIG_FORWARD ? convrig_y_offset_3d(p, p->n, 0, 0, 0, 0)
                                      : convrig_x_offset_3d(p, p->n, 0, 0, 0, 0);
}

static void convolve(const scatter *self)
{
    const convrig_problem *p = &self->plain;
    for (int64_t n = 0; n < p->n; n++)
        for (int64_t i = 0; i < p->o * p->p * p->q; i++)
            add_window(self, n, (int64_t[]){i / p->q / p->p, i / p->q % p->p, i % p->q});
    if (self->p.needs & CONVRIG_FORWARD) {
        store_forward(self);
        return;
    }
    for (int64_t i = 0, count = output_elements(self); i < count; i++)
        convrig_store(convrig_output_type(p), gradient_of(self->call), i, self->totals[i]);
}

bool scatter_convolve(const convrig_call *call)
{
    scatter self = {call, &((const specimen *)call->user)->scatter, *call->problem};
    if (self.steps->misread)
        self.steps->misread(&self.p);
    self.plain = self.p.needs & CONVRIG_TRANSPOSED ? convrig_mirrored(&self.p) : self.p;
    self.totals = calloc((size_t)output_elements(&self), sizeof *self.totals);
    self.taps = calloc((size_t)output_elements(&self), sizeof *self.taps);
    bool allocated = self.totals && self.taps;
    if (allocated)
        convolve(&self);
    free(self.totals);
    free(self.taps);
    return allocated;
}

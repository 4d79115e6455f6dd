/* The plain backward directions that specimens vary. */
#include "zoo.h"

static bool of_weights(const convrig_problem *p)
{
    return p->needs & CONVRIG_BACKWARD_WEIGHTS;
}

void *gradient_of(const convrig_call *call)
{
    return of_weights(call->problem) ? call->w : call->x;
}

int64_t gradient_elements(const convrig_problem *p)
{
    size_t bytes = of_weights(p) ? w_bytes(p) : x_bytes(p);
    return (int64_t)(bytes / convrig_type_size(convrig_input_type(p)));
}

static bool alters(const convrig_call *call)
{
    return ((const specimen *)call->user)->alter;
}

/* Returns how many pairs of factors it added: 1 or 0. */
static int add_altered(const convrig_call *call, term t, float *data, float *filter)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    if (!self->alter(p, &t) || t.h < 0 || t.h >= p->h || t.w < 0 || t.w >= p->w || t.out.p < 0 ||
        t.out.p >= p->p || t.out.q < 0 || t.out.q >= p->q)
        return 0;
    *data = convrig_load(type, call->y, convrig_y_offset(p, t.out.n, t.out.k, t.out.p, t.out.q));
    *filter = of_weights(p)
                  ? convrig_load(type, call->x, convrig_x_offset(p, t.n, t.c, t.h, t.w))
                  : convrig_load(type, call->w, convrig_w_offset(p, t.out.k, t.wc, t.r, t.s));
    return 1;
}

/* The terms of one tap, for each filter of the group from `t`'s on. */
static int64_t add_filters(const convrig_call *call, term t, float *dy, float *w)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    int64_t filters = p->k / p->groups, count = 0;
    for (int64_t i = 0; alters(call) && i < filters; i++, t.out.k++)
        count += add_altered(call, t, dy + count, w + count);
    if (alters(call))
        return count;
    load_channels(type, call->y, convrig_y_offset(p, t.n, 0, t.out.p, t.out.q),
                  convrig_y_offset(p, 0, CONVRIG_C0, 0, 0), t.out.k, filters, dy);
    load_run(type, call->w, convrig_w_offset(p, t.out.k, t.wc, t.r, t.s), CONVRIG_C0, filters, w);
    return filters;
}

/* The output that a tap takes this input to, or -1. */
static int64_t reader(int64_t distance, int64_t stride, int64_t outputs)
{
    return distance >= 0 && distance % stride == 0 && distance / stride < outputs
               ? distance / stride
               : -1;
}

static float dx_at(const convrig_call *call, plan_state *state, int64_t n, int64_t c, int64_t h,
                   int64_t w)
{
    const convrig_problem *p = call->problem;
    int64_t channels = p->c / p->groups, count = 0;
    term t = {{n, c / channels * (p->k / p->groups), 0, 0}, n, c, h, w, c % channels, 0, 0};
    for (t.r = 0; t.r < p->r; t.r++) {
        t.out.p = reader(h + p->pad_top - t.r * p->dilation_h, p->stride_h, p->p);
        for (t.s = 0; t.out.p >= 0 && t.s < p->s; t.s++) {
            t.out.q = reader(w + p->pad_left - t.s * p->dilation_w, p->stride_w, p->q);
            if (t.out.q >= 0)
                count += add_filters(call, t, state->x + count, state->w + count);
        }
    }
    return sum_factors(call, state, count);
}

/* The terms of one row of dy, from `t`'s column up to `end`. */
static int64_t add_columns(const convrig_call *call, term t, int64_t end, float *dy, float *x)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    int64_t count = 0;
    for (; alters(call) && t.out.q < end; t.out.q++, t.w += p->stride_w)
        count += add_altered(call, t, dy + count, x + count);
    if (alters(call) || t.h < 0 || t.h >= p->h)
        return count;
    load_run(type, call->y, convrig_y_offset(p, t.n, t.out.k, t.out.p, t.out.q), CONVRIG_C0,
             end - t.out.q, dy);
    load_run(type, call->x, convrig_x_offset(p, t.n, t.c, t.h, t.w), CONVRIG_C0 * p->stride_w,
             end - t.out.q, x);
    return end - t.out.q;
}

static float dw_at(const convrig_call *call, plan_state *state, int64_t k, int64_t c, int64_t r,
                   int64_t s)
{
    const convrig_problem *p = call->problem;
    int64_t channel = k / (p->k / p->groups) * (p->c / p->groups) + c, count = 0;
    int64_t shift = s * p->dilation_w - p->pad_left, first = 0, end = p->q;
    while (first < end && first * p->stride_w + shift < 0)
        first++;
    while (first < end && (end - 1) * p->stride_w + shift >= p->w)
        end--;
    for (int64_t n = 0; n < p->n; n++) {
        for (int64_t row = 0; row < p->p; row++) {
            int64_t h = row * p->stride_h + r * p->dilation_h - p->pad_top;
            term t = {{n, k, row, first}, n, channel, h, first * p->stride_w + shift, c, r, s};
            count += add_columns(call, t, end, state->x + count, state->w + count);
        }
    }
    return sum_factors(call, state, count);
}

static void write_element(const convrig_call *call, plan_state *state, output_position at)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_output_type(p);
    if (!of_weights(p))
        convrig_store(type, call->x, convrig_x_offset(p, at.n, at.k, at.p, at.q),
                      at.k < p->c ? dx_at(call, state, at.n, at.k, at.p, at.q) : 0);
    else
        convrig_store(type, call->w, convrig_w_offset(p, at.n, at.k, at.p, at.q),
                      at.n < p->k && at.k * p->groups < p->c
                          ? dw_at(call, state, at.n, at.k, at.p, at.q)
                          : 0);
}

void plain_gradient(const convrig_call *call, plan_state *state)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    output_position at, end = {p->n, convrig_blocks(p->c) * CONVRIG_C0, p->h, p->w};
    if (of_weights(p))
        end = (output_position){convrig_blocks(p->k) * CONVRIG_C0,
                                convrig_blocks(p->c / p->groups) * CONVRIG_C0, p->r, p->s};
    for (at.n = 0; at.n < end.n; at.n++)
        for (at.p = 0; at.p < end.p; at.p++)
            for (at.q = 0; at.q < end.q; at.q++)
                for (at.k = 0; at.k < end.k; at.k++)
                    if (!self->skips || !self->skips(p, at))
                        write_element(call, state, at);
}

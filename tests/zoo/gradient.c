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

/* Returns how many pairs of factors it added: 1 or 0. */
static int add_factors(const convrig_call *call, term t, float *data, float *filter)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    if ((self->alter && !self->alter(p, &t)) || t.h < 0 || t.h >= p->h || t.w < 0 || t.w >= p->w ||
        t.out.p < 0 || t.out.p >= p->p || t.out.q < 0 || t.out.q >= p->q)
        return 0;
    *data = convrig_load(type, call->y, convrig_y_offset(p, t.out.n, t.out.k, t.out.p, t.out.q));
    *filter = of_weights(p)
                  ? convrig_load(type, call->x, convrig_x_offset(p, t.n, t.c, t.h, t.w))
                  : convrig_load(type, call->w, convrig_w_offset(p, t.out.k, t.wc, t.r, t.s));
    return 1;
}

static float dx_at(const convrig_call *call, plan_state *state, int64_t n, int64_t c, int64_t h,
                   int64_t w)
{
    const convrig_problem *p = call->problem;
    int64_t channels = p->c / p->groups, filters = p->k / p->groups, count = 0;
    for (int64_t r = 0; r < p->r; r++) {
        int64_t down = h + p->pad_top - r * p->dilation_h;
        for (int64_t s = 0; s < p->s && down % p->stride_h == 0; s++) {
            int64_t across = w + p->pad_left - s * p->dilation_w;
            if (across % p->stride_w)
                continue;
            term t = {{n, c / channels * filters, down / p->stride_h, across / p->stride_w},
                      n,
                      c,
                      h,
                      w,
                      c % channels,
                      r,
                      s};
            for (int64_t i = 0; i < filters; i++, t.out.k++)
                count += add_factors(call, t, state->x + count, state->w + count);
        }
    }
    return sum_factors(call, state, count);
}

static float dw_at(const convrig_call *call, plan_state *state, int64_t k, int64_t c, int64_t r,
                   int64_t s)
{
    const convrig_problem *p = call->problem;
    int64_t channel = k / (p->k / p->groups) * (p->c / p->groups) + c, count = 0;
    for (int64_t n = 0; n < p->n; n++) {
        for (int64_t row = 0; row < p->p; row++) {
            for (int64_t column = 0; column < p->q; column++) {
                int64_t h = row * p->stride_h + r * p->dilation_h - p->pad_top;
                int64_t w = column * p->stride_w + s * p->dilation_w - p->pad_left;
                term t = {{n, k, row, column}, n, channel, h, w, c, r, s};
                count += add_factors(call, t, state->x + count, state->w + count);
            }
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

/* Kernels that are wrong in a backward direction, or in their ReLU. */
#include "zoo.h"

#include <math.h>

#define DX CONVRIG_BACKWARD_DATA
#define DW CONVRIG_BACKWARD_WEIGHTS

/* Runs the forward kernel over dy, and forgets that the taps then come in reverse. */
static bool leave_filter_unflipped(const convrig_problem *p, term *t)
{
    t->r = p->r - 1 - t->r;
    t->s = p->s - 1 - t->s;
    return true;
}

static bool drop_last_image(const convrig_problem *p, term *t)
{
    return p->n == 1 || t->n < p->n - 1;
}

static bool drop_one_row_of_a_long_sum(const convrig_problem *p, term *t)
{
    return !(t->n == 3 && t->out.p == 100);
}

static bool drop_last_share(const convrig_problem *p, term *t)
{
    int64_t terms = p->n * p->p * p->q;
    return terms < 256 || (t->n * p->p + t->out.p) * p->q + t->out.q < terms / 256 * 256;
}

static bool swap_stride_and_dilation(const convrig_problem *p, term *t)
{
    t->h = t->out.p * p->dilation_h + t->r * p->stride_h - p->pad_top;
    return true;
}

static bool read_first_group(const convrig_problem *p, term *t)
{
    t->c = t->wc;
    return true;
}

/* Takes the taps that meet an input to lie a stride apart, which they do without dilation. */
static bool step_taps_by_stride(const convrig_problem *p, term *t)
{
    int64_t first = 0;
    while ((t->h + p->pad_top - first * p->dilation_h) % p->stride_h)
        first++;
    return (t->r - first) % p->stride_h == 0;
}

static bool is_hole(const convrig_problem *p, output_position at)
{
    return p->r == 1 && (at.p + p->pad_top) % p->stride_h && at.k < p->c;
}

static bool is_past_last_window(const convrig_problem *p, output_position at)
{
    return at.p + p->pad_top > (p->p - 1) * p->stride_h + (p->r - 1) * p->dilation_h && at.k < p->c;
}

static bool is_pad_filter(const convrig_problem *p, output_position at)
{
    return at.n >= p->k;
}

static void add_to_old_gradient(const convrig_call *call, plan_state *state)
{
    uint64_t type = convrig_output_type(call->problem);
    void *out = gradient_of(call);
    float old = convrig_load(type, out, 0);
    plain_gradient(call, state);
    convrig_store(type, out, 0, old + convrig_load(type, out, 0));
}

static void use_dy_as_scratch(const convrig_call *call, plan_state *state)
{
    plain_gradient(call, state);
    *(char *)call->y = 0;
}

/* Sizes dw by the inputs' type. */
static void write_narrow_gradient(const convrig_call *call, plan_state *state)
{
    convrig_problem narrow = *call->problem;
    narrow.needs &= ~CONVRIG_F32_OUTPUT;
    convrig_call changed = *call;
    changed.problem = &narrow;
    plain_gradient(&changed, state);
}

static float sum_rounding_at_the_end(uint64_t type, const float *x, const float *w, int64_t count)
{
    return rounded(type, sum_split(type, x, w, count));
}

static void forget_relu(const convrig_call *call, plan_state *state)
{
    convrig_problem linear = *call->problem;
    linear.needs &= ~CONVRIG_RELU;
    convrig_call changed = *call;
    changed.problem = &linear;
    plain_convolve(&changed, state);
}

static void relu_before_bias(const convrig_call *call, plan_state *state)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_output_type(p);
    convrig_call unbiased = *call;
    unbiased.bias = NULL;
    plain_convolve(&unbiased, state);
    for (int64_t i = 0; call->bias && i < y_elements(p); i++) {
        int64_t block = i / (p->p * p->q * CONVRIG_C0) % convrig_blocks(p->k);
        float bias =
            convrig_load(convrig_input_type(p), call->bias, block * CONVRIG_C0 + i % CONVRIG_C0);
        convrig_store(type, call->y, i, convrig_load(type, call->y, i) + bias);
    }
}

static float relu_on_each_half(uint64_t type, const float *x, const float *w, int64_t count)
{
    int64_t half = count < 1024 ? 0 : count / 2;
    return fmaxf(sum_split(type, x, w, half), 0) +
           sum_split(type, x + half, w + half, count - half);
}

/* As a second kernel would. It turns the NaN of an unwritten element into zero. */
static void relu_in_place(const convrig_call *call, plan_state *state)
{
    uint64_t type = convrig_output_type(call->problem);
    forget_relu(call, state);
    for (int64_t i = 0; i < y_elements(call->problem); i++) {
        float value = convrig_load(type, call->y, i);
        convrig_store(type, call->y, i, value > 0 ? value : 0);
    }
}

static bool sees_only_top_padding(const convrig_problem *p, output_position at)
{
    return at.p * p->stride_h + (p->r - 1) * p->dilation_h < p->pad_top && at.k < p->k;
}

bool has_no_bias(const convrig_problem *p)
{
    return !(p->needs & CONVRIG_BIAS);
}

/* Wrong only where the first call's sum is negative, which a ReLU hides until it is negated. */
static void spoil_a_clamped_output(const convrig_call *call, plan_state *state)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_output_type(p);
    static int64_t victim;
    plain_convolve(call, state);
    if (state->calls == 0)
        for (victim = 0; victim < y_elements(p) - 1 && convrig_load(type, call->y, victim) > 0;)
            victim++;
    convrig_store(type, call->y, victim, 0);
}

const specimen training_specimens[] = {
    {"unflipped-filter", "fast/*", "every failing case has a filter larger than 1x1;", CONVRIG_F32,
     .alter = leave_filter_unflipped, .extras = DX},
    {"unwritten-holes", "backward/holes*",
     "logic: never written, only inputs that no filter tap touches", .skips = is_hole,
     .extras = DX},
    {"unwritten-tail-rows", "backward/unread*",
     "logic: never written, only inputs that no filter tap touches", .skips = is_past_last_window,
     .extras = DX},
    {"taps-by-stride", "backward/phases*", "logic: wrong values", .alter = step_taps_by_stride,
     .extras = DX},
    {"adds-to-dx", "tiny/one-row", "memory: NaN from the output's old contents",
     .run = add_to_old_gradient, .extras = DX},
    {"adds-to-dw", "tiny/one-row", "dw[0,0,0,0] (element 0): got nan", .run = add_to_old_gradient,
     .extras = DW},
    {"writes-dy", "tiny/one-row", "memory: wrote to the input dy", .run = use_dy_as_scratch,
     .extras = BOTH_GRADIENTS},
    {"last-image", "tail/[cq]*", "every failing case has more than one image", CONVRIG_F32,
     .alter = drop_last_image, .extras = DW},
    {"one-row", "backward/long", "logic: wrong values", CONVRIG_F32,
     .alter = drop_one_row_of_a_long_sum, .extras = DW},
    {"one-row-bf16", "backward/long", "logic: wrong values", CONVRIG_BF16,
     .alter = drop_one_row_of_a_long_sum, .extras = DW},
    {"last-share", "tail/npq*", "logic: wrong values", .alter = drop_last_share, .extras = DW},
    {"stride-for-dilation", "axes/stride*", "logic: wrong values",
     .alter = swap_stride_and_dilation, .extras = DW},
    {"first-group", "groups/two", "logic: wrong values, only filters 2 to 3",
     .alter = read_first_group, .extras = DW},
    {"unwritten-pad-filters", "tiny/one-row", "logic: pad lanes are never written",
     .skips = is_pad_filter, .extras = DW},
    {"narrow-gradient", "backward/f32-output*", "logic: partly never written",
     .run = write_narrow_gradient, .extras = DW},
    {"rounds-wide-gradient", "backward/f32-output*", "precision: would pass as a narrow sum",
     CONVRIG_F16, .sum = sum_rounding_at_the_end, .extras = DW},
    {"hidden-narrow-gradient", "backward/wide*", "precision: would pass as a narrow sum",
     CONVRIG_F16, .sum = sum_narrow, .extras = BOTH_GRADIENTS},
    {"last-share-narrow-sum", "tail/npq/input=1x2x33x33", "wrong in the sparse-", CONVRIG_BF16,
     CONVRIG_MATH_NARROW_SUM, .alter = drop_last_share, .sum = sum_narrow, .extras = DW},

    {"no-relu", "relu/tails*", "logic: equals the result without ReLU", .run = forget_relu,
     .extras = CONVRIG_RELU},
    {"early-relu", "relu/tails*", "logic: equals the result with the ReLU before the bias",
     .run = relu_before_bias, .extras = CONVRIG_RELU},
    {"relu-on-partial-sums", "relu/long*", "logic: wrong values", .sum = relu_on_each_half,
     .extras = CONVRIG_RELU},
    {"relu-over-unwritten", "relu/padding*", "logic: never written", .takes = has_no_bias,
     .skips = sees_only_top_padding, .run = relu_in_place, .extras = CONVRIG_RELU},
    {"behind-relu", "relu/large", "wrong in the exact-negated fill", .run = spoil_a_clamped_output,
     .extras = CONVRIG_RELU},
    {0},
};

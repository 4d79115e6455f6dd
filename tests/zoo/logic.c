/* Kernels that sum the wrong products, or leave outputs out. */
#include "zoo.h"

static bool drop_last_column_tap(const convrig_problem *p, term *t)
{
    return t->out.q < p->q - 1 || t->s > 0;
}

static bool drop_channel_tail(const convrig_problem *p, term *t)
{
    return p->c < 32 || t->c < p->c / 32 * 32;
}

static bool drop_filter_tail(const convrig_problem *p, term *t)
{
    return p->k < 16 || t->out.k < p->k / 16 * 16;
}

static bool drop_pixel_tail(const convrig_problem *p, term *t)
{
    return p->p * p->q < 256 || t->out.p * p->q + t->out.q < p->p * p->q / 256 * 256;
}

static bool drop_one_term_of_a_long_sum(const convrig_problem *p, term *t)
{
    return !(t->wc == 300 && t->r == 0 && t->s == 0);
}

static bool read_first_image(const convrig_problem *p, term *t)
{
    t->n = 0;
    return true;
}

static bool flip_filter(const convrig_problem *p, term *t)
{
    t->r = p->r - 1 - t->r;
    t->s = p->s - 1 - t->s;
    return true;
}

static bool swap_strides(const convrig_problem *p, term *t)
{
    t->h += t->out.p * (p->stride_w - p->stride_h);
    t->w += t->out.q * (p->stride_h - p->stride_w);
    return true;
}

static bool pad_top_by_bottom(const convrig_problem *p, term *t)
{
    t->h += p->pad_top - p->pad_bottom;
    return true;
}

static bool repeat_the_edge(const convrig_problem *p, term *t)
{
    t->h = t->h < 0 ? 0 : t->h < p->h ? t->h : p->h - 1;
    t->w = t->w < 0 ? 0 : t->w < p->w ? t->w : p->w - 1;
    return true;
}

static bool wrap_into_next_row(const convrig_problem *p, term *t)
{
    if (t->w == p->w && t->h >= 0) {
        t->h++;
        t->w = 0;
    }
    return true;
}

static bool ignore_depthwise_dilation(const convrig_problem *p, term *t)
{
    if (p->groups == p->c && p->c > 1)
        t->w -= t->s * (p->dilation_w - 1);
    return true;
}

static bool know_only_strides_1_and_2(const convrig_problem *p, term *t)
{
    if (p->stride_w > 2)
        t->w -= t->out.q * (p->stride_w - 2);
    return true;
}

/* Takes the plain matrix product whenever the output is as large as the input. */
static bool take_1x1_path_by_size(const convrig_problem *p, term *t)
{
    if (p->r == 1 && p->s == 1 && p->p == p->h && p->q == p->w) {
        t->h = t->out.p;
        t->w = t->out.q;
    }
    return true;
}

static bool keep_group_in_its_first_block(const convrig_problem *p, term *t)
{
    if (p->c / p->groups < CONVRIG_C0)
        t->c = (t->c - t->wc) / CONVRIG_C0 * CONVRIG_C0 + t->c % CONVRIG_C0;
    return true;
}

static bool ignore_channel_multiplier(const convrig_problem *p, term *t)
{
    if (p->groups == p->c)
        t->c = t->out.k % p->c;
    return true;
}

static bool hold_row_in_16_bits(const convrig_problem *p, term *t)
{
    t->h = t->h < 0 ? t->h : (uint16_t)t->h;
    return true;
}

static bool forget_stride_in_tile_origin(const convrig_problem *p, term *t)
{
    t->w -= t->out.q / 16 * 16 * (p->stride_w - 1);
    return true;
}

static bool misplace_second_weight_panel(const convrig_problem *p, term *t)
{
    if (t->out.k >= 64 && t->wc >= 64)
        t->wc -= 64;
    return true;
}

static bool ignore_grouped_dilation(const convrig_problem *p, term *t)
{
    if (p->groups > 1 && p->groups < p->c)
        t->h -= t->r * (p->dilation_h - 1);
    return true;
}

static bool takes_multiples_of_64(const convrig_problem *p)
{
    return p->groups == 1 && p->c % 64 == 0 && p->k % 64 == 0;
}

static float forget_bias(uint64_t type, float sum, float bias)
{
    return sum;
}

static float add_bias_twice(uint64_t type, float sum, float bias)
{
    return sum + 2 * bias;
}

static float add_stray_relu(uint64_t type, float sum, float bias)
{
    return sum + bias > 0 ? sum + bias : 0;
}

static float stop_at_first_zero(uint64_t type, const float *x, const float *w, int64_t count)
{
    float sum = 0;
    for (int64_t i = 0; i < count && x[i] != 0; i++)
        sum += x[i] * w[i];
    return sum;
}

static bool skip_odd_last_row(const convrig_problem *p, output_position at)
{
    return p->p > 1 && p->p % 2 && at.p == p->p - 1 && at.k < p->k;
}

static bool skip_pad_lanes(const convrig_problem *p, output_position at)
{
    return at.k >= p->k;
}

static bool skip_past_grid_limit(const convrig_problem *p, output_position at)
{
    return at.n >= 65535 && at.k < p->k;
}

static void soil_a_pad_lane(const convrig_call *call, plan_state *state)
{
    plain_convolve(call, state);
    if (call->problem->k % CONVRIG_C0)
        convrig_store(convrig_output_type(call->problem), call->y, y_elements(call->problem) - 1,
                      1);
}

/* Gives each thread an equal share of the rows, and none the remainder. */
static void split_rows_unevenly(const convrig_call *call, plan_state *state)
{
    const convrig_problem *p = call->problem;
    plain_convolve(call, state);
    for (int64_t row = p->p / call->threads * call->threads; row < p->p; row++)
        for (int64_t q = 0; q < p->q; q++)
            convrig_store(convrig_output_type(p), call->y, convrig_y_offset(p, 0, 0, row, q), 0);
}

static void winograd_without_last_channel(const convrig_call *call, int tile, bool narrow)
{
    int64_t channels = call->problem->c / call->problem->groups;
    winograd_convolve(call, tile, narrow, channels - (channels > 100));
}

static void winograd_drops_a_channel(const convrig_call *call, plan_state *state)
{
    winograd_without_last_channel(call, 4, false);
}

static void narrow_winograd_drops_a_channel(const convrig_call *call, plan_state *state)
{
    winograd_without_last_channel(call, 4, true);
}

const specimen logic_specimens[] = {
    {"last-column", "axes/size", "logic: wrong values, only the last output column",
     .alter = drop_last_column_tap},
    {"channel-tail", "tail/c[0-9]*", "logic: wrong values, everywhere", .alter = drop_channel_tail},
    {"filter-tail", "layout/batch/bias=false", "logic: zero, only channels 16 to 18",
     .alter = drop_filter_tail},
    {"pixel-tail", "race/*", "logic: zero, only pixels 256 to 288", .alter = drop_pixel_tail},
    {"one-term", "precision/18432", "logic: wrong values", .alter = drop_one_term_of_a_long_sum},
    {"first-image", "layout/*", "logic: wrong values, only images after the first",
     .alter = read_first_image},
    {"flipped-filter", "fast/*", "every failing case has a filter larger than 1x1;",
     .alter = flip_filter},
    {"swapped-strides", "axes/*", "every failing case has unequal strides", .alter = swap_strides},
    {"top-for-bottom", "pad/*", "every failing case has opposite sides padded unequally",
     .alter = pad_top_by_bottom},
    {"repeated-edge", "axes/size", "logic: wrong values, only outputs that see padding",
     .alter = repeat_the_edge},
    {"row-wrap", "unusual/5x5", "logic: wrong values, only output columns 5 to 6",
     .alter = wrap_into_next_row},
    {"depthwise-dilation", "[dg]*",
     "every failing case has one channel in each group, a filter larger than 1x1 and dilation;",
     .alter = ignore_depthwise_dilation},
    {"strides-1-and-2", "unusual/stride/*",
     "logic: wrong values, only output columns after the first",
     .alter = know_only_strides_1_and_2},
    {"1x1-by-size", "fast/1x1*", "logic: wrong values, only outputs that see padding",
     .alter = take_1x1_path_by_size},
    {"straddling-group", "groups/straddling*", "logic: wrong values",
     .alter = keep_group_in_its_first_block},
    {"channel-multiplier", "groups/mul*", "logic: wrong values",
     .alter = ignore_channel_multiplier},
    {"16-bit-row", "limit/h", "logic: wrong values, only output rows 6553",
     .alter = hold_row_in_16_bits},
    {"grid-limit", "limit/n", "logic: never written, only images 65535 to 65538",
     .skips = skip_past_grid_limit},
    {"tile-origin", "crossed/*", "logic: wrong values, only output columns 16 to",
     .alter = forget_stride_in_tile_origin},
    {"weight-panel", "crossed/*", "logic: wrong values, only channels 64 to",
     .alter = misplace_second_weight_panel},
    {"grouped-dilation", "crossed/*", "logic: wrong values", .alter = ignore_grouped_dilation},
    {"aligned-only", "aligned/*", "logic: wrong values, only output columns 16 to",
     .takes = takes_multiples_of_64, .alter = forget_stride_in_tile_origin},
    {"no-bias", "pad/four*", "logic: equals the result without bias", .finish = forget_bias},
    {"bias-twice", "pad/four*", "logic: equals the result with the bias added twice",
     .finish = add_bias_twice},
    {"stray-relu", "axes/size", "logic: negative results are zero", .finish = add_stray_relu},
    {"stops-at-zero", "axes/size", "logic: wrong on zeros", .sum = stop_at_first_zero},
    {"unwritten-row", "axes/size", "logic: never written, only the last output row",
     .skips = skip_odd_last_row},
    {"unwritten-pad-lanes", "tiny/*", "logic: pad lanes are never written",
     .skips = skip_pad_lanes},
    {"dirty-pad-lane", "tiny/*", "logic: pad lanes are not zero", .run = soil_a_pad_lane},
    {"thread-remainder", "tail/none*", "logic: depends on the thread count",
     .run = split_rows_unevenly},

    /* Declared math must hide none of them. */
    {"one-term-tf32", "precision/18432", "logic: wrong values", CONVRIG_F32, CONVRIG_MATH_TF32,
     .alter = drop_one_term_of_a_long_sum, .sum = sum_tf32_truncated},
    {"one-term-late-bias", "precision/4608", "logic: wrong values", CONVRIG_BF16,
     CONVRIG_MATH_LATE_BIAS, .alter = drop_one_term_of_a_long_sum, .finish = finish_late_bias},
    {"one-term-narrow-sum", "precision/18432", "wrong in the sparse-", CONVRIG_BF16,
     CONVRIG_MATH_NARROW_SUM, .alter = drop_one_term_of_a_long_sum, .sum = sum_narrow},
    {"one-term-unordered", "precision/18432", "logic: wrong values", 0, CONVRIG_MATH_UNORDERED,
     .alter = drop_one_term_of_a_long_sum, .sum = sum_from_a_moving_start},
    {"winograd-channel", "precision/18432", "logic: wrong values", 0, CONVRIG_MATH_TRANSFORM,
     .takes = winograd_takes, .run = winograd_drops_a_channel},
    {"narrow-winograd-channel", "precision/[14][16]*", "logic: wrong values",
     CONVRIG_F16 | CONVRIG_BF16, CONVRIG_MATH_TRANSFORM | CONVRIG_MATH_NARROW_SUM,
     .takes = winograd_takes, .run = narrow_winograd_drops_a_channel},
    {0},
};

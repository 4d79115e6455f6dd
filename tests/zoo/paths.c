/* Kernels whose fault lies in one branch of a dispatcher. Each takes only the shapes of its branch,
 * which keeps the tests short. */
#include "zoo.h"

#include <stdlib.h>

static bool is_plain(const convrig_problem *p, int64_t filter, int64_t stride, int64_t alignment)
{
    return p->r == filter && p->s == filter && p->stride_h == stride && p->stride_w == stride &&
           p->dilation_h == 1 && p->dilation_w == 1 && p->c % alignment == 0 &&
           p->k % alignment == 0;
}

static bool takes_padded_1x1(const convrig_problem *p)
{
    return is_plain(p, 1, 1, 32) && p->groups == 1 && p->pad_left && p->n > 1;
}

static bool ignore_left_padding(const convrig_problem *p, term *t)
{
    t->w += p->pad_left;
    return true;
}

static bool takes_batched_strided_3x3(const convrig_problem *p)
{
    return is_plain(p, 3, 2, 16) && p->groups == 1 && p->n >= 4;
}

static bool wrap_after_three_images(const convrig_problem *p, term *t)
{
    t->n %= 3;
    return true;
}

static bool takes_wide_depthwise_5x5(const convrig_problem *p)
{
    return is_plain(p, 5, 2, 1) && p->groups == p->c && p->c > 1 && p->q > 64;
}

static bool drop_tap_past_64_columns(const convrig_problem *p, term *t)
{
    return t->out.q < 64 || t->s > 0;
}

static bool takes_many_pixels(const convrig_problem *p)
{
    return is_plain(p, 1, 1, 64) && p->p * p->q * p->k > 1 << 18;
}

static bool restart_in_second_chunk(const convrig_problem *p, term *t)
{
    t->h %= 2048 / p->q;
    return true;
}

static bool takes_long_rows(const convrig_problem *p)
{
    return p->r == 1 && p->s > 64 && p->c % 8 == 0;
}

static bool mask_taps_in_64_bits(const convrig_problem *p, term *t)
{
    return t->s < 64 || t->out.q * p->stride_w >= p->pad_left;
}

static bool takes_rgb_stems(const convrig_problem *p)
{
    return p->c == 3 && p->r == 7 && p->stride_w == 2 && p->pad_left == 3 && p->k % 16 == 0 &&
           p->w % 2;
}

static bool drop_last_input_column(const convrig_problem *p, term *t)
{
    return t->w < p->w - 1;
}

/* As one library does, where a matrix product is large enough for its tensor cores. */
static bool takes_large_products(const convrig_problem *p)
{
    return is_plain(p, 1, 1, 16) && p->groups == 1 && p->n * p->p * p->q >= 128 && p->c >= 64 &&
           p->k >= 64;
}

static bool takes_padding(const convrig_problem *p)
{
    return p->groups == 1 && p->pad_top + p->pad_left > 0;
}

/* Copies x into a padded image, which it keeps from case to case. */
static void convolve_padded(const convrig_call *call, plan_state *state, bool zeroes_always)
{
    static float *padded;
    static int64_t capacity;
    const convrig_problem *p = call->problem;
    convrig_problem wide = *p;
    wide.h += p->pad_top + p->pad_bottom;
    wide.w += p->pad_left + p->pad_right;
    wide.pad_top = wide.pad_bottom = wide.pad_left = wide.pad_right = 0;
    int64_t count = convrig_x_offset(&wide, p->n, 0, 0, 0);
    if (count > capacity || zeroes_always) {
        free(padded);
        padded = calloc((size_t)(capacity = count), sizeof *padded);
    }
    for (int64_t row = 0; padded && row < p->n * convrig_blocks(p->c) * p->h; row++)
        memcpy(padded + ((row / p->h * wide.h + row % p->h + p->pad_top) * wide.w + p->pad_left) *
                            CONVRIG_C0,
               (const float *)call->x + row * p->w * CONVRIG_C0,
               (size_t)p->w * CONVRIG_C0 * sizeof *padded);
    convrig_call inner = *call;
    inner.problem = &wide;
    inner.x = padded;
    plain_convolve(&inner, state);
}

static void zero_padding_when_it_grows(const convrig_call *call, plan_state *state)
{
    convolve_padded(call, state, false);
}

static void zero_padding_always(const convrig_call *call, plan_state *state)
{
    convolve_padded(call, state, true);
}

const specimen path_specimens[] = {
    {"padded-1x1", "cover/1x1/*", "logic: ", CONVRIG_F32, .takes = takes_padded_1x1,
     .alter = ignore_left_padding},
    {"batched-stride", "cover/3x3-stride/*", "logic: wrong values, only image", CONVRIG_F32,
     .takes = takes_batched_strided_3x3, .alter = wrap_after_three_images},
    {"wide-depthwise", "cover/depthwise-5x5-stride/*", "logic: wrong values", CONVRIG_F16,
     .takes = takes_wide_depthwise_5x5, .alter = drop_tap_past_64_columns},
    {"second-chunk", "real/1x1", "logic: wrong values, only output rows 36 to 55", CONVRIG_F32,
     .takes = takes_many_pixels, .alter = restart_in_second_chunk},
    {"tf32-when-large", "cover/1x1/*", "precision: would pass as TF32", CONVRIG_F32,
     .takes = takes_large_products, .sum = sum_tf32_rounded},
    {"tap-mask", "cover/rare-filter/*", "logic: wrong values", CONVRIG_F32,
     .takes = takes_long_rows, .alter = mask_taps_in_64_bits},
    {"odd-stem", "cover/rare-stem/*", "logic: wrong values, only output columns", CONVRIG_F32,
     .takes = takes_rgb_stems, .alter = drop_last_input_column},
    {"stale-padding", "sequence/*", "repeatability: passes in a fresh worker", CONVRIG_F32,
     .takes = takes_padding, .run = zero_padding_when_it_grows},

    {"right-padded-copy", "sequence/*", .dtypes = CONVRIG_F32, .takes = takes_padding,
     .run = zero_padding_always},
    {0},
};

/* Kernels that are wrong only where the convolution is transposed. */
#include "zoo.h"

#include <math.h>

static bool is_transposed(const convrig_problem *p)
{
    return p->needs & CONVRIG_TRANSPOSED;
}

/* A plain convolution of the spread input needs the filter flipped. */
static bool leave_unflipped(const convrig_problem *p, product_3d *t)
{
    t->tap[0] = p->t - 1 - t->tap[0];
    t->tap[1] = p->r - 1 - t->tap[1];
    t->tap[2] = p->s - 1 - t->tap[2];
    return true;
}

static void put_output_padding_first(convrig_problem *p)
{
    p->pad_front -= p->output_padding_d;
    p->pad_top -= p->output_padding_h;
    p->pad_left -= p->output_padding_w;
}

/* It uncovers outputs that the padding had cropped, and is no padding with zeros. */
static bool pad_output_with_zeros(const convrig_problem *p, product_3d *t)
{
    return t->y[1] < p->p - p->output_padding_h;
}

static float overwrite(float total, float more)
{
    return more;
}

static bool has_relu(const convrig_problem *p)
{
    return is_transposed(p) && p->needs & CONVRIG_RELU;
}

static float clamp_each_tap(float total, float more)
{
    return fmaxf(total + more, 0);
}

float add_in_bf16(float total, float more)
{
    return rounded(CONVRIG_BF16, total + more);
}

static bool interleave_groups(const convrig_problem *p, product_3d *t)
{
    int64_t channels = p->c / p->groups;
    t->outer = t->c % channels * p->groups + t->c / channels;
    return true;
}

static bool keeps_channels(const convrig_problem *p)
{
    return is_transposed(p) && p->c == p->k;
}

static bool read_filters_outermost(const convrig_problem *p, product_3d *t)
{
    t->outer = t->k;
    t->inner = t->c % (p->c / p->groups);
    return true;
}

static float bias_only_where_reached(float total, float bias, int taps)
{
    return taps ? total + bias : 0;
}

static float bias_for_each_tap(float total, float bias, int taps)
{
    return total + bias * (float)(taps ? taps : 1);
}

static void ignore_dilation(convrig_problem *p)
{
    p->dilation_d = p->dilation_h = p->dilation_w = 1;
}

/* Of the taps that reach an output, it takes every stride-th, as is right without dilation. */
static bool step_taps_by_stride(const convrig_problem *p, product_3d *t)
{
    return p->dilation_w == 1 || p->stride_w % p->dilation_w || t->tap[2] % 2 == 0;
}

static bool is_aligned_4x4(const convrig_problem *p)
{
    return is_transposed(p) && p->r == 4 && p->s == 4 && p->stride_h == 2 && p->stride_w == 2 &&
           p->groups == 1 && p->c % 8 == 0 && p->k % 8 == 0;
}

static bool lose_overlap_between_tiles(const convrig_problem *p, product_3d *t)
{
    return t->x[2] % 16 != 15 || t->tap[2] < 3 || t->x[2] == p->w - 1;
}

#define TRANSPOSED .takes = is_transposed, .extras = ALL_KINDS

const specimen transposed_specimens[] = {
    {"unflipped", "transposed/axes/*",
     "logic: equals the result with the filter reversed, as when it is not flipped", TRANSPOSED,
     .scatter.alter = leave_unflipped},
    {"unflipped-gradient", "transposed/axes/sizes",
     "logic: equals the result with the filter reversed", TRANSPOSED | CONVRIG_BACKWARD_WEIGHTS,
     .scatter.alter = leave_unflipped},
    {"output-padding-first", "transposed/output-padding/*",
     "logic: equals the result with the output padding at the start", TRANSPOSED,
     .scatter.misread = put_output_padding_first},
    {"output-padding-zeros", "transposed/output-padding/*", "only the last output row", TRANSPOSED,
     .scatter.alter = pad_output_with_zeros},
    {"overwritten-taps", "transposed/fast/3x3-stride",
     "logic: wrong values, only outputs that several taps reach", TRANSPOSED,
     .scatter.add = overwrite},
    {"relu-for-each-tap", "transposed/relu*", "logic: wrong values", .takes = has_relu,
     .extras = ALL_KINDS | CONVRIG_RELU, .scatter.add = clamp_each_tap},
    {"narrow-scatter", "transposed/fast/4x4*", "precision: would pass as a narrow sum",
     CONVRIG_BF16, TRANSPOSED, .scatter.add = add_in_bf16},
    {"interleaved-groups", "transposed/groups/*",
     "logic: equals the result with the filter read as [C/groups, K]", TRANSPOSED,
     .scatter.alter = interleave_groups},
    {"filters-outermost", "transposed/groups/*",
     "logic: equals the result with the filter read as [K, C/groups]", .takes = keeps_channels,
     .extras = ALL_KINDS, .scatter.alter = read_filters_outermost},
    {"no-bias-in-gaps", "transposed/gaps/*",
     "logic: equals the result without bias, only outputs that no filter tap reaches", TRANSPOSED,
     .scatter.finish = bias_only_where_reached},
    {"unwritten-gaps", "transposed/gaps/*",
     "logic: never written, only outputs that no filter tap reaches", TRANSPOSED,
     .scatter.skips_unreached = true},
    {"bias-for-each-tap", "transposed/fast/3x3-stride", "only outputs that several taps reach",
     TRANSPOSED, .scatter.finish = bias_for_each_tap},
    {"undilated-gradient", "transposed/axes/*",
     "logic: equals the result with the dilation ignored", TRANSPOSED | CONVRIG_BACKWARD_DATA,
     .scatter.misread = ignore_dilation},
    {"dilated-phases", "transposed/phases/*",
     "only one output row in 2, from 0 and one output column in 4", CONVRIG_F32, TRANSPOSED,
     .scatter.alter = step_taps_by_stride},
    {"overlap-between-tiles", "cover/transposed-4x4/[5-7]?", "logic: wrong values", CONVRIG_F32,
     .takes = is_aligned_4x4, .extras = ALL_KINDS, .scatter.alter = lose_overlap_between_tiles},
    {0},
};

/* Kernels that are wrong only in 3D. */
#include "zoo.h"

static void use_stride_of_height(convrig_problem *p)
{
    p->stride_d = p->needs & CONVRIG_3D ? p->stride_h : 1;
}

static void use_dilation_of_height(convrig_problem *p)
{
    p->dilation_d = p->dilation_h;
}

static void pad_front_by_top(convrig_problem *p)
{
    p->pad_front = p->needs & CONVRIG_3D ? p->pad_top : 0;
}

static void pad_front_by_back(convrig_problem *p)
{
    p->pad_front = p->pad_back;
}

static bool bound_depth_by_height(const convrig_problem *p, product_3d *t)
{
    return t->x[0] < p->h;
}

/* As a library does that takes one pad for each axis. */
static bool pad_back_by_front(const convrig_problem *p, product_3d *t)
{
    return t->y[0] * p->stride_d + (p->t - 1) * p->dilation_d < p->d + 2 * p->pad_front;
}

static bool wrap_at_the_back(const convrig_problem *p, product_3d *t)
{
    if (t->x[0] == p->d)
        t->x[0] = 0;
    return true;
}

static bool reverse_depth(const convrig_problem *p, product_3d *t)
{
    t->tap[0] = p->t - 1 - t->tap[0];
    return true;
}

static bool drop_odd_last_slice(const convrig_problem *p, product_3d *t)
{
    return p->o == 1 || t->y[0] < p->o / 2 * 2;
}

static bool drop_voxel_tail(const convrig_problem *p, product_3d *t)
{
    int64_t voxels = p->o * p->p * p->q;
    return p->o == 1 || voxels < 128 ||
           (t->y[0] * p->p + t->y[1]) * p->q + t->y[2] < voxels / 128 * 128;
}

static bool hold_depth_in_16_bits(const convrig_problem *p, product_3d *t)
{
    t->x[0] = t->x[0] > 0 ? (uint16_t)t->x[0] : t->x[0];
    return true;
}

static bool take_1x1_path_in_any_depth(const convrig_problem *p, product_3d *t)
{
    return p->r > 1 || p->s > 1 || t->tap[0] == 0;
}

static bool is_aligned_3x3x3(const convrig_problem *p)
{
    return p->t == 3 && p->r == 3 && p->s == 3 && p->groups == 1 && p->c % 16 == 0 &&
           p->k % 16 == 0 && p->stride_d * p->stride_h * p->stride_w == 1;
}

static bool lose_halo_between_tiles(const convrig_problem *p, product_3d *t)
{
    return t->x[0] < 0 || t->x[0] / 4 <= t->y[0] / 4 || t->n == 0;
}

#define IN_3D .extras = CONVRIG_3D

const specimen volume_specimens[] = {
    {"depth-stride", "3d/axes/*",
     "logic: equals the result with the height's stride used for the depth", IN_3D,
     .scatter.misread = use_stride_of_height},
    {"depth-dilation", "3d/axes/*",
     "logic: equals the result with the height's dilation used for the depth", IN_3D,
     .scatter.misread = use_dilation_of_height},
    {"top-for-front", "3d/pad/*",
     "logic: equals the result with the top padding used for the front", IN_3D,
     .scatter.misread = pad_front_by_top},
    {"back-for-front", "3d/pad/*",
     "logic: equals the result with the back padding used for the front", IN_3D,
     .scatter.misread = pad_front_by_back},
    {"front-for-back", "3d/pad/*", "and unequal front and back padding; those rerun", IN_3D,
     .scatter.alter = pad_back_by_front},
    {"depth-by-height", "3d/axes/deep", "logic: wrong values, only output depth slices", IN_3D,
     .scatter.alter = bound_depth_by_height},
    {"depth-wrap", "3d/fast/3x3x3", "only the last output depth slice", IN_3D,
     .scatter.alter = wrap_at_the_back},
    {"depth-reversed", "3d/axes/sizes",
     "logic: equals the result with the filter reversed along the depth", IN_3D,
     .scatter.alter = reverse_depth},
    {"odd-slice", "3d/tail/depth*", "only the last output depth slice", IN_3D,
     .scatter.alter = drop_odd_last_slice},
    {"odd-slice-of-dy", "3d/tail/depth*", "and an odd number of output depth slices; those rerun",
     .extras = CONVRIG_3D | CONVRIG_BACKWARD_WEIGHTS, .scatter.alter = drop_odd_last_slice},
    {"voxel-tail", "3d/tail/voxels", "only voxels 256 to 314, the last", IN_3D,
     .scatter.alter = drop_voxel_tail},
    {"16-bit-depth", "3d/limit", "only output depth slices 6553", CONVRIG_F32, IN_3D,
     .scatter.alter = hold_depth_in_16_bits},
    {"1x1-in-any-depth", "3d/fast/*",
     "every failing case has a filter whose depth and height differ", CONVRIG_F32, IN_3D,
     .scatter.alter = take_1x1_path_in_any_depth},
    {"blocks-outside-depth", "3d/layout",
     "logic: equals the result with the layout taken as [N][C1][D]", IN_3D,
     .scatter.blocks_outside_depth = true},
    {"weight-blocks-outside-depth", "3d/layout",
     "logic: equals the result with the weights read as [Cg1][T][R][S]",
     .extras = CONVRIG_3D | ALL_THREE_DIRECTIONS, .scatter.weight_blocks_outside_depth = true},
    {"3d-halo", "cover/3d-3x3x3/9?", "logic: wrong values", CONVRIG_F32, .takes = is_aligned_3x3x3,
     IN_3D, .scatter.alter = lose_halo_between_tiles},
    {0},
};

#include "tensor_core/geometry.cuh"

#include <initializer_list>

const char *make_geometry(const convrig_problem &problem, Geometry &geometry)
{
    int64_t taps = problem.r * problem.s, pixels = problem.n * problem.p * problem.q;
    for (int64_t axis :
         {problem.c, problem.k, problem.h + problem.pad_top + problem.pad_bottom,
          problem.w + problem.pad_left + problem.pad_right, problem.stride_h, problem.stride_w,
          problem.dilation_h, problem.dilation_w, pixels, convrig_blocks(problem.c) * taps})
        if (axis >= axis_limit)
            return "an axis, N*P*Q or C1*R*S reaches 2^30";
    /* Offsets reach into the padding, and must not overflow there. */
    if (double(problem.h + problem.pad_top + problem.pad_bottom + problem.dilation_h) *
            double(problem.w) >=
        0x1p50)
        return "the padded image has 2^50 pixels or more";
    /* This keeps every kernel's grid under 2^31 blocks. */
    if (pixels * problem.k >= int64_t(1) << 40)
        return "the output has 2^40 elements or more";

    geometry.is_bf16 = problem.needs & CONVRIG_BF16;
    geometry.is_integer = problem.needs & (CONVRIG_S8 | CONVRIG_U8);
    geometry.is_u8 = problem.needs & CONVRIG_U8;
    geometry.zero_point = int(problem.zero_point_input);
    geometry.n = int(problem.n);
    geometry.c = int(problem.c);
    geometry.h = int(problem.h);
    geometry.w = int(problem.w);
    geometry.k = int(problem.k);
    geometry.r = int(problem.r);
    geometry.p = int(problem.p);
    geometry.groups = int(problem.groups);
    geometry.s = make_divisor(problem.s);
    geometry.q = make_divisor(problem.q);
    geometry.stride_h = int(problem.stride_h);
    geometry.stride_w = int(problem.stride_w);
    geometry.dilation_h = int(problem.dilation_h);
    geometry.dilation_w = int(problem.dilation_w);
    geometry.pad_top = int(problem.pad_top);
    geometry.pad_bottom = int(problem.pad_bottom);
    geometry.pad_left = int(problem.pad_left);
    geometry.pad_right = int(problem.pad_right);
    geometry.x_blocks = ceil_div(geometry.c, x_lanes(geometry));
    geometry.y_blocks = int(convrig_blocks(problem.k));
    geometry.taps = make_divisor(taps);
    geometry.plane = make_divisor(problem.p * problem.q);
    geometry.pixels = int(pixels);
    return nullptr;
}

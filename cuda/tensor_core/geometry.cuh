/* A problem as the tuned kernels see it. An index along one axis is 32-bit, which is fast, and an
 * offset into a tensor is 64-bit, which is safe. */
#ifndef CUDA_TENSOR_CORE_GEOMETRY_CUH
#define CUDA_TENSOR_CORE_GEOMETRY_CUH

#include "common/launch.cuh"

#include <convrig/layout.h>

/* Every axis is shorter than this, so the sum of two indices cannot overflow. */
constexpr int axis_limit = 1 << 30;

/* Divides numbers below 2^31 by a multiplication and a shift (Granlund and Montgomery, 1994). */
struct Divisor {
    int value;
    uint32_t multiplier, shift;

    __host__ __device__ __forceinline__ int divide(int dividend, int &remainder) const
    {
        uint32_t high = uint32_t(uint64_t(uint32_t(dividend)) * multiplier >> 32);
        int quotient = int((high + dividend) >> shift);
        remainder = dividend - quotient * value;
        return quotient;
    }
};

inline Divisor make_divisor(int64_t value)
{
    uint32_t shift = 0;
    while (int64_t(1) << shift < value)
        shift++;
    int64_t excess = (int64_t(1) << shift) - value;
    return {int(value), uint32_t((excess << 32) / value + 1), shift};
}

struct Geometry {
    bool is_bf16, is_integer, is_u8;
    int zero_point; /* of x */
    int n, c, h, w, k, r, p, groups;
    Divisor s, q;
    int stride_h, stride_w, dilation_h, dilation_w, pad_top, pad_bottom, pad_left, pad_right;
    int x_blocks, y_blocks; /* C1 and K1 */
    Divisor taps;           /* R * S */
    Divisor plane;          /* P * Q */
    int pixels;             /* N * P * Q */
};

/* Fails if an axis is too long. */
const char *make_geometry(const convrig_problem &problem, Geometry &geometry);

/* A block of x is 32 bytes in any type, so offsets in x count 16-bit words even for integers. */
inline int x_lanes(const Geometry &geometry)
{
    return geometry.is_integer ? 2 * CONVRIG_C0 : CONVRIG_C0;
}

inline bool is_depthwise(const Geometry &geometry)
{
    return geometry.groups > 1 && geometry.c == geometry.groups && geometry.k == geometry.groups;
}

__host__ __device__ __forceinline__ int64_t y_elements(const Geometry &geometry)
{
    return int64_t(geometry.pixels) * geometry.y_blocks * CONVRIG_C0;
}

/* The offset in x of a block's lane 0, which may lie outside the image. */
__device__ __forceinline__ int64_t x_offset(const Geometry &geometry, int n, int block, int h,
                                            int w)
{
    int64_t plane = int64_t(n) * geometry.x_blocks + block;
    return ((plane * geometry.h + h) * geometry.w + w) * CONVRIG_C0;
}

__device__ __forceinline__ bool is_in_image(const Geometry &geometry, int h, int w)
{
    return unsigned(h) < unsigned(geometry.h) && unsigned(w) < unsigned(geometry.w);
}

/* Where the first tap of the filter falls for one output pixel. */
struct Corner {
    int n, h, w;
};

__host__ __device__ __forceinline__ Corner corner_of(const Geometry &geometry, int pixel)
{
    int in_plane, q;
    int n = geometry.plane.divide(pixel, in_plane);
    int p = geometry.q.divide(in_plane, q);
    return {n, p * geometry.stride_h - geometry.pad_top, q * geometry.stride_w - geometry.pad_left};
}

/* A Corner with its offset in x. */
struct Window {
    int64_t offset;
    int h, w;
};

/* For a pixel past the last one, every tap lies outside the image. */
__device__ __forceinline__ Window window_of(const Geometry &geometry, int pixel, int block)
{
    if (pixel >= geometry.pixels)
        return {0, -axis_limit, 0};
    Corner corner = corner_of(geometry, pixel);
    return {x_offset(geometry, corner.n, block, corner.h, corner.w), corner.h, corner.w};
}

#endif

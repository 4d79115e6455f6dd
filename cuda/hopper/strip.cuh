/* The input that a tile reads, as one strip of pixels.
 *
 * Number the pixels of one block of channels through all images: n * H * W + h * W + w. A tile's
 * windows then fall within one range of those numbers, which in each image is contiguous memory. */
#ifndef CUDA_HOPPER_STRIP_CUH
#define CUDA_HOPPER_STRIP_CUH

#include "tensor_core/geometry.cuh"

#include <algorithm>

struct Strip {
    int first, end;
    int first_image;
};

inline bool strips_take(const Geometry &geometry)
{
    return int64_t(geometry.h) * geometry.w < axis_limit / geometry.n;
}

/* The pixels that come before (h, w), which may lie in the padding. */
__host__ __device__ __forceinline__ int pixels_before(const Geometry &geometry, int n, int h, int w)
{
    int row = h < 0 ? 0 : h < geometry.h ? h : geometry.h;
    int column = row != h || h == geometry.h || w < 0 ? 0 : w < geometry.w ? w : geometry.w;
    return (n * geometry.h + row) * geometry.w + column;
}

/* From the first tap of the first pixel to the last tap of the last. It is empty if all of those
 * are padding. */
__host__ __device__ __forceinline__ Strip strip_of(const Geometry &geometry, int first_pixel,
                                                   int end_pixel)
{
    Corner first = corner_of(geometry, first_pixel), last = corner_of(geometry, end_pixel - 1);
    return {pixels_before(geometry, first.n, first.h, first.w),
            pixels_before(geometry, last.n, last.h + (geometry.r - 1) * geometry.dilation_h,
                          last.w + (geometry.s.value - 1) * geometry.dilation_w + 1),
            first.n};
}

inline int longest_strip(const Geometry &geometry, int rows)
{
    int longest = 0;
    for (int pixel = 0; pixel < geometry.pixels; pixel += rows) {
        Strip strip = strip_of(geometry, pixel, std::min(pixel + rows, geometry.pixels));
        longest = std::max(longest, strip.end - strip.first);
    }
    return longest;
}

#endif

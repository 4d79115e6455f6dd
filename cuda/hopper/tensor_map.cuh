/* NC1HWC0 as TMA's tensor maps. A row that they copy is the 16 channels of one pixel, and lands
 * with the 32-byte swizzle. Such short rows may limit TMA's rate, which is why the strip and
 * cp.async kernels exist too. */
#ifndef CUDA_HOPPER_TENSOR_MAP_CUH
#define CUDA_HOPPER_TENSOR_MAP_CUH

#include "tensor_core/slices.cuh"

#include <cuda.h>

/* For a 1x1 filter that reads every pixel: {16, H * W, C1, N}, with a box of `rows` by `blocks`. */
bool tiled_map_takes(const Geometry &geometry);
const char *make_tiled_map(const Geometry &geometry, const void *x, int rows, int blocks,
                           CUtensorMap &map);

/* For other filters: {16, W, H, C1, N}. The blocks of channels pose as the depth of a 3D
 * convolution whose filter is as deep as the image, so that a copy's depth offset picks the block.
 * The bounding box's corners have five bits, which limits the depth of one map. */
constexpr int im2col_map_blocks = 16, max_im2col_maps = 8;

bool im2col_maps_take(const Geometry &geometry);
const char *make_im2col_maps(const Geometry &geometry, const void *x, int rows,
                             CUtensorMap (&maps)[max_im2col_maps]);

#endif

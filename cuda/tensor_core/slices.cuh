/* The convolution as an implicit GEMM: rows are output pixels, and columns are output channels.
 *
 * The sum runs over slices. A slice is one tap of one block of 16 input channels: one k16 step of a
 * tensor core, 32 contiguous bytes of each pixel, and one contiguous piece of Fractal-Z. A step is
 * the slices that one stage of shared memory holds. With integers a block has 32 channels and the
 * step is k32, so the bytes lie the same way. */
#ifndef CUDA_TENSOR_CORE_SLICES_CUH
#define CUDA_TENSOR_CORE_SLICES_CUH

#include "tensor_core/geometry.cuh"

#include <string>

constexpr int slice_row_bytes = 32;

/* Groups must not share a block of channels. */
inline bool gemm_takes(const Geometry &geometry)
{
    return geometry.groups == 1 || (geometry.c / geometry.groups % x_lanes(geometry) == 0 &&
                                    geometry.k / geometry.groups % CONVRIG_C0 == 0);
}

inline int gemm_slices(const Geometry &geometry)
{
    return geometry.x_blocks / geometry.groups * geometry.taps.value;
}

inline std::string tile_name(int rows, int columns)
{
    return std::to_string(rows) + "x" + std::to_string(columns);
}

/* Swaps the halves of every second run of four rows. Any eight neighbouring rows then cover all
 * banks, as ldmatrix wants, and it is also wgmma's 32-byte swizzle. */
__device__ __forceinline__ uint32_t swizzled(int row, int half)
{
    return row * slice_row_bytes + (half ^ (row >> 2 & 1)) * 16;
}

struct TileChannels {
    int first, end;  /* the tile's first output channel, and the end of its group's */
    int first_block; /* of its group's input channels */
};

/* The output channels, cut into tiles that stay within a group. */
struct ColumnTiles {
    Divisor count, in_group;
    int columns;
    int group_columns; /* pad lanes included */
    int group_blocks;  /* of input channels */

    __device__ __forceinline__ TileChannels at(int index) const
    {
        int tile;
        int group = in_group.divide(index, tile);
        return {group * group_columns + tile * columns, (group + 1) * group_columns,
                group * group_blocks};
    }
};

inline ColumnTiles make_column_tiles(const Geometry &geometry, int columns)
{
    int group_columns = geometry.y_blocks / geometry.groups * CONVRIG_C0;
    int in_group = ceil_div(group_columns, columns);
    return {make_divisor(int64_t(geometry.groups) * in_group), make_divisor(in_group), columns,
            group_columns, geometry.x_blocks / geometry.groups};
}

#endif

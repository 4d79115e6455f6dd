/* The driver's encoders of tensor maps, with the limits that cuda.h documents for them. */
#include "runtime.h"
#include "tensor_map.h"

#include <cstring>

namespace
{

using emu::map_element_bytes;
using emu::TensorMap;

bool in_range(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

bool describe_tensor(TensorMap &map, cuuint32_t rank, void *address, const cuuint64_t *sizes,
                     const cuuint64_t *strides, const cuuint32_t *element_strides)
{
    if (!in_range(rank, 1, emu::most_map_axes) || !address ||
        reinterpret_cast<uintptr_t>(address) % 16 != 0)
        return false;
    map.rank = uint8_t(rank);
    map.address = static_cast<const char *>(address);
    for (cuuint32_t axis = 0; axis < rank; axis++) {
        if (!in_range(int64_t(sizes[axis]), 1, int64_t(1) << 32) ||
            !in_range(element_strides[axis], 1, 8))
            return false;
        map.sizes[axis] = sizes[axis];
        map.element_strides[axis] = uint8_t(element_strides[axis]);
    }
    /* Each stride spans the whole axis inside it. */
    for (cuuint32_t axis = 0; axis + 1 < rank; axis++) {
        uint64_t inner = axis ? strides[axis - 1] : map_element_bytes;
        if (strides[axis] % 16 != 0 || strides[axis] >> 40 || strides[axis] / inner < sizes[axis])
            return false;
        map.strides[axis] = strides[axis];
    }
    return true;
}

CUresult finish(CUtensorMap *encoded, TensorMap map, CUtensorMapSwizzle swizzle)
{
    map.is_swizzled = swizzle == CU_TENSOR_MAP_SWIZZLE_32B;
    int row_bytes = map.box[0] * map_element_bytes;
    if (reinterpret_cast<uintptr_t>(encoded) % 64 != 0 || row_bytes % 16 != 0 ||
        (map.is_swizzled && row_bytes > 32))
        return CUDA_ERROR_INVALID_VALUE;
    /* The driver takes a row that is narrower than the swizzle, but its layout is not emulated. */
    if (map.is_swizzled && row_bytes < 32)
        return CUDA_ERROR_NOT_SUPPORTED;
    memcpy(encoded, &map, sizeof map);
    return CUDA_SUCCESS;
}

} // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap *encoded, CUtensorMapDataType, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *element_strides,
                                CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
{
    TensorMap map = {};
    map.kind = emu::MapKind::tiled;
    if (!describe_tensor(map, rank, address, sizes, strides, element_strides))
        return CUDA_ERROR_INVALID_VALUE;
    for (cuuint32_t axis = 0; axis < rank; axis++) {
        if (!in_range(box[axis], 1, 256))
            return CUDA_ERROR_INVALID_VALUE;
        map.box[axis] = uint16_t(box[axis]);
    }
    return finish(encoded, map, swizzle);
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *encoded, CUtensorMapDataType, cuuint32_t rank,
                                 void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                 const int *lower_corner, const int *upper_corner,
                                 cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t *element_strides, CUtensorMapInterleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion,
                                 CUtensorMapFloatOOBfill)
{
    TensorMap map = {};
    map.kind = emu::MapKind::im2col;
    if (rank < 3 || !describe_tensor(map, rank, address, sizes, strides, element_strides) ||
        !in_range(channels, 1, 256) || !in_range(pixels, 1, 1024))
        return CUDA_ERROR_INVALID_VALUE;
    map.box[0] = uint16_t(channels);
    map.box[1] = uint16_t(pixels);
    /* The spatial axes share 16 bits for each corner. */
    int64_t limit = int64_t(1) << (16 / (rank - 2) - 1);
    for (cuuint32_t axis = 0; axis < rank - 2; axis++) {
        if (!in_range(lower_corner[axis], -limit, limit - 1) ||
            !in_range(upper_corner[axis], -limit, limit - 1) ||
            int64_t(sizes[axis + 1]) + upper_corner[axis] <= lower_corner[axis])
            return CUDA_ERROR_INVALID_VALUE;
        map.lower_corner[axis] = int16_t(lower_corner[axis]);
        map.upper_corner[axis] = int16_t(upper_corner[axis]);
    }
    return finish(encoded, map, swizzle);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned,
                                             unsigned long long, void *)
{
    *function = nullptr;
    if (strcmp(name, "cuTensorMapEncodeTiled") == 0)
        *function = reinterpret_cast<void *>(cuTensorMapEncodeTiled);
    if (strcmp(name, "cuTensorMapEncodeIm2col") == 0)
        *function = reinterpret_cast<void *>(cuTensorMapEncodeIm2col);
    return emu::result();
}

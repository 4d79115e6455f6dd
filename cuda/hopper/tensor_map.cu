#include "hopper/tensor_map.cuh"

#include <algorithm>

namespace
{

/* The driver's limits for a map of rank 5. */
constexpr int lowest_corner = -16, highest_corner = 15, max_element_stride = 8;
constexpr int64_t stride_limit = int64_t(1) << 40;
/* PTX allows 31, but CUTLASS stops one short. */
constexpr int highest_offset = 30;

/* A copy moves bits, so one type serves f16 and bf16. */
constexpr CUtensorMapDataType element_type = CU_TENSOR_MAP_DATA_TYPE_UINT16;

/* Finds a driver function through the runtime, so that nothing links the driver. */
template <typename Function>
const char *find_in_driver(const char *name, Function *&function)
{
    if (function)
        return nullptr;
    auto *address = reinterpret_cast<void **>(&function);
#if CUDART_VERSION >= 12050
    TRY_CUDA(cudaGetDriverEntryPointByVersion(name, address, 12000, cudaEnableDefault, nullptr));
#else
    TRY_CUDA(cudaGetDriverEntryPoint(name, address, cudaEnableDefault, nullptr));
#endif
    return function ? nullptr : fail("the NVIDIA driver lacks %s", name);
}

const char *encoding_failure(CUresult result, const char *kind)
{
    return result == CUDA_SUCCESS
               ? nullptr
               : fail("the driver refused the %s tensor map, with error %d", kind, int(result));
}

cuuint64_t plane_bytes(const Geometry &geometry)
{
    return cuuint64_t(geometry.h) * geometry.w * slice_row_bytes;
}

bool images_are_near_enough(const Geometry &geometry)
{
    return plane_bytes(geometry) < cuuint64_t(stride_limit / geometry.x_blocks);
}

struct Axis {
    int before, after, stride;
    int64_t reach; /* from the first tap to the last */

    int lower_corner() const
    {
        return -before;
    }

    int upper_corner() const
    {
        return int(after - reach);
    }

    bool fits() const
    {
        return reach <= highest_offset && stride <= max_element_stride &&
               lower_corner() >= lowest_corner && upper_corner() >= lowest_corner &&
               upper_corner() <= highest_corner;
    }
};

Axis across(const Geometry &geometry)
{
    return {geometry.pad_left, geometry.pad_right, geometry.stride_w,
            int64_t(geometry.s.value - 1) * geometry.dilation_w};
}

Axis down(const Geometry &geometry)
{
    return {geometry.pad_top, geometry.pad_bottom, geometry.stride_h,
            int64_t(geometry.r - 1) * geometry.dilation_h};
}

} // namespace

bool tiled_map_takes(const Geometry &geometry)
{
    auto is_plain = [](Axis axis) {
        return !axis.before && !axis.after && !axis.reach && axis.stride == 1;
    };
    return is_plain(across(geometry)) && is_plain(down(geometry)) &&
           images_are_near_enough(geometry);
}

const char *make_tiled_map(const Geometry &geometry, const void *x, int rows, int blocks,
                           CUtensorMap &map)
{
    static decltype(cuTensorMapEncodeTiled) *encode;
    TRY(find_in_driver("cuTensorMapEncodeTiled", encode));
    const cuuint64_t sizes[] = {CONVRIG_C0, cuuint64_t(geometry.plane.value),
                                cuuint64_t(geometry.x_blocks), cuuint64_t(geometry.n)};
    const cuuint64_t strides[] = {slice_row_bytes, plane_bytes(geometry),
                                  plane_bytes(geometry) * geometry.x_blocks};
    const cuuint32_t box[] = {CONVRIG_C0, cuuint32_t(rows), cuuint32_t(blocks), 1};
    const cuuint32_t element_strides[] = {1, 1, 1, 1};
    return encoding_failure(encode(&map, element_type, 4, const_cast<void *>(x), sizes, strides,
                                   box, element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                   CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                            "tiled");
}

bool im2col_maps_take(const Geometry &geometry)
{
    return across(geometry).fits() && down(geometry).fits() &&
           geometry.x_blocks <= max_im2col_maps * im2col_map_blocks &&
           images_are_near_enough(geometry);
}

const char *make_im2col_maps(const Geometry &geometry, const void *x, int rows,
                             CUtensorMap (&maps)[max_im2col_maps])
{
    static decltype(cuTensorMapEncodeIm2col) *encode;
    TRY(find_in_driver("cuTensorMapEncodeIm2col", encode));
    Axis w = across(geometry), h = down(geometry);
    const cuuint64_t strides[] = {slice_row_bytes, cuuint64_t(geometry.w) * slice_row_bytes,
                                  plane_bytes(geometry), plane_bytes(geometry) * geometry.x_blocks};
    const cuuint32_t element_strides[] = {1, cuuint32_t(w.stride), cuuint32_t(h.stride), 1, 1};
    for (int block = 0; block < geometry.x_blocks; block += im2col_map_blocks) {
        int depth = std::min(im2col_map_blocks, geometry.x_blocks - block);
        const cuuint64_t sizes[] = {CONVRIG_C0, cuuint64_t(geometry.w), cuuint64_t(geometry.h),
                                    cuuint64_t(depth), cuuint64_t(geometry.n)};
        /* The driver's documentation lists these as D, H, W, but they go innermost first like the
         * rest. */
        const int lower[] = {w.lower_corner(), h.lower_corner(), 0};
        const int upper[] = {w.upper_corner(), h.upper_corner(), 1 - depth};
        char *first = static_cast<char *>(const_cast<void *>(x)) + block * plane_bytes(geometry);
        TRY(encoding_failure(encode(&maps[block / im2col_map_blocks], element_type, 5, first, sizes,
                                    strides, lower, upper, CONVRIG_C0, rows, element_strides,
                                    CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_32B,
                                    CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                             "im2col"));
    }
    return nullptr;
}

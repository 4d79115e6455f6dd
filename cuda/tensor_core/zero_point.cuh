/* The input's zero point in the integer GEMM. Padding is loaded as that value. So every sum is too
 * large by the zero point times the sum of its filter, which is known with the weights. */
#ifndef CUDA_TENSOR_CORE_ZERO_POINT_CUH
#define CUDA_TENSOR_CORE_ZERO_POINT_CUH

#include "tensor_core/geometry.cuh"

/* The table is 16 bytes of padding, and then an s32 correction for each filter. */
constexpr int padding_words = 4;

inline size_t zero_point_table_bytes(const Geometry &geometry)
{
    return (padding_words + size_t(geometry.y_blocks) * CONVRIG_C0) * sizeof(int32_t);
}

const char *fill_zero_point_table(const Geometry &geometry, const void *w, void *table,
                                  void *stream);

#endif

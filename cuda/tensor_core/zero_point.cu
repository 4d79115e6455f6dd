#include "tensor_core/zero_point.cuh"

#include "tensor_core/slices.cuh"

namespace
{

__global__ void table_kernel(int filters, int slices, int zero_point, const int8_t *w,
                             uint32_t *table)
{
    for (int64_t k = first_item(); k < filters; k += item_stride()) {
        uint32_t sum = 0;
        for (int64_t slice = 0; zero_point && slice < slices; slice++)
            for (int lane = 0; lane < slice_row_bytes; lane++)
                sum += uint32_t(w[(slice * filters + k) * slice_row_bytes + lane]);
        table[padding_words + k] = sum * uint32_t(-zero_point);
        if (k < padding_words)
            table[k] = uint8_t(zero_point) * 0x01010101u;
    }
}

} // namespace

const char *fill_zero_point_table(const Geometry &geometry, const void *w, void *table,
                                  void *stream)
{
    int filters = geometry.y_blocks * CONVRIG_C0;
    return launch(table_kernel, item_grid(filters), stream, filters, gemm_slices(geometry),
                  geometry.zero_point, static_cast<const int8_t *>(w),
                  static_cast<uint32_t *>(table));
}

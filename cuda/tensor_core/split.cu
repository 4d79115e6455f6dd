#include "tensor_core/split.cuh"

namespace
{

/* The parts are added in a fixed order, so the result does not change from call to call. */
template <typename T>
__global__ void add_splits_kernel(Geometry geometry, const float4 *__restrict__ parts, int splits,
                                  Output output)
{
    int64_t eights = y_elements(geometry) / 8;
    for (int64_t index = first_item(); index < eights; index += item_stride()) {
        float sums[1][8] = {};
        for (int split = 0; split < splits; split++) {
#pragma unroll
            for (int i = 0; i < 2; i++) {
                float4 part = parts[2 * (split * eights + index) + i];
                sums[0][4 * i] += part.x;
                sums[0][4 * i + 1] += part.y;
                sums[0][4 * i + 2] += part.z;
                sums[0][4 * i + 3] += part.w;
            }
        }
        int64_t plane = index / 2 / geometry.plane.value;
        int in_plane = int(index / 2 - plane * geometry.plane.value);
        int n = int(plane / geometry.y_blocks);
        int block = int(plane - int64_t(n) * geometry.y_blocks);
        const int64_t pixels[] = {pixel_offset(geometry, n, in_plane)};
        store_pixels<T>(geometry, output, pixels, block * CONVRIG_C0 + int(index % 2) * 8, sums);
    }
}

} // namespace

const char *add_splits(const Geometry &geometry, const void *parts, int splits,
                       const Output &output, void *stream)
{
    return launch(geometry.is_bf16 ? add_splits_kernel<bf16> : add_splits_kernel<f16>,
                  item_grid(y_elements(geometry) / 8), stream, geometry,
                  static_cast<const float4 *>(parts), splits, output);
}

/* Launches a GEMM kernel, and with split-K the kernel that adds up its parts. */
#include "tensor_core/kernels.cuh"

#include <algorithm>

namespace
{

/* The parts are added in a fixed order, so the result does not change from call to call. */
template <typename T>
__global__ void add_splits_kernel(Geometry geometry, const float4 *__restrict__ parts, int splits,
                                  Output output)
{
    int64_t eights = y_elements(geometry) / 8;
    for (int64_t index = first_item(); index < eights; index += item_stride()) {
        float sums[8] = {};
        for (int split = 0; split < splits; split++) {
#pragma unroll
            for (int i = 0; i < 2; i++) {
                float4 part = parts[2 * (split * eights + index) + i];
                sums[4 * i] += part.x;
                sums[4 * i + 1] += part.y;
                sums[4 * i + 2] += part.z;
                sums[4 * i + 3] += part.w;
            }
        }
        int64_t plane = index / 2 / geometry.plane.value;
        int in_plane = int(index / 2 - plane * geometry.plane.value);
        int n = int(plane / geometry.y_blocks);
        int block = int(plane - int64_t(n) * geometry.y_blocks);
        EightChannels<T>(geometry, output, block * CONVRIG_C0 + int(index % 2) * 8)
            .store(pixel_offset(geometry, n, in_plane), sums);
    }
}

auto function_of(const Geometry &geometry, const GemmKernel &kernel)
{
    return geometry.is_bf16 ? kernel.for_bf16 : kernel.for_f16;
}

int group_blocks(const Geometry &geometry)
{
    return geometry.x_blocks / geometry.groups;
}

int group_tiles(const Geometry &geometry, const GemmKernel &kernel)
{
    return divide_up(gemm_group_columns(geometry), kernel.columns);
}

int stage_bytes(const GemmKernel &kernel)
{
    return kernel.stage_slices * (kernel.rows + kernel.columns) * slice_row_bytes;
}

void set_slice_distances(const Geometry &geometry, GemmArguments &arguments)
{
    int64_t row_bytes = int64_t(geometry.w) * slice_row_bytes;
    int64_t tap_across = int64_t(geometry.dilation_w) * slice_row_bytes;
    int64_t tap_down = geometry.dilation_h * row_bytes;
    int64_t to_last_column = (geometry.s.value - 1) * tap_across;
    arguments.x_next_column = tap_across;
    arguments.x_next_row = tap_down - to_last_column;
    arguments.x_next_block = geometry.h * row_bytes - (geometry.r - 1) * tap_down - to_last_column;
    arguments.w_next_slice = int64_t(geometry.y_blocks) * CONVRIG_C0 * slice_row_bytes;
}

} // namespace

bool gemm_takes(const Geometry &geometry)
{
    return geometry.groups == 1 || (geometry.c / geometry.groups % CONVRIG_C0 == 0 &&
                                    geometry.k / geometry.groups % CONVRIG_C0 == 0);
}

int gemm_slices(const Geometry &geometry)
{
    return group_blocks(geometry) * geometry.taps.value;
}

int gemm_group_columns(const Geometry &geometry)
{
    return geometry.y_blocks / geometry.groups * CONVRIG_C0;
}

int64_t gemm_tiles(const Geometry &geometry, const GemmKernel &kernel)
{
    return int64_t(divide_up(geometry.pixels, kernel.rows)) * geometry.groups *
           group_tiles(geometry, kernel);
}

int gemm_most_shared_bytes(const GemmKernel &kernel)
{
    return kernel.stages * stage_bytes(kernel);
}

GemmChoice gemm_choose(const Geometry &geometry, const GemmKernel &kernel, int splits)
{
    int steps = divide_up(gemm_slices(geometry), kernel.stage_slices);
    int split_steps = divide_up(steps, splits);
    return {&kernel, split_steps * kernel.stage_slices, divide_up(steps, split_steps)};
}

size_t gemm_workspace_bytes(const Geometry &geometry, const GemmChoice &choice)
{
    return choice.splits == 1 ? 0 : choice.splits * y_elements(geometry) * sizeof(float);
}

const char *gemm_allow_shared_memory(const Geometry &geometry, const GemmKernel &kernel)
{
    return CUDA_FAILURE(cudaFuncSetAttribute(function_of(geometry, kernel),
                                             cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             gemm_most_shared_bytes(kernel)));
}

const char *gemm_run(const Geometry &geometry, const GemmChoice &choice, const convrig_call &call,
                     const Output &output)
{
    const GemmKernel &kernel = *choice.kernel;
    GemmArguments arguments;
    arguments.x = static_cast<const uint16_t *>(call.x);
    arguments.w = static_cast<const uint16_t *>(call.w);
    arguments.output = choice.splits == 1 ? output : Output{call.workspace, nullptr, true, false};
    arguments.group_blocks = group_blocks(geometry);
    arguments.group_columns = gemm_group_columns(geometry);
    arguments.group_tiles = make_divisor(group_tiles(geometry, kernel));
    arguments.column_tiles = make_divisor(int64_t(geometry.groups) * arguments.group_tiles.value);
    arguments.slices = gemm_slices(geometry);
    arguments.split_slices = choice.split_slices;
    set_slice_distances(geometry, arguments);

    /* A short sum uses only the first stages, and more blocks then fit on a multiprocessor. */
    int stages = std::min(kernel.stages, choice.split_slices / kernel.stage_slices);
    Grid grid = {dim3(unsigned(gemm_tiles(geometry, kernel)), choice.splits), kernel.threads,
                 stages * stage_bytes(kernel)};
    TRY(launch(function_of(geometry, kernel), grid, call.stream, geometry, arguments));
    if (choice.splits == 1)
        return nullptr;
    return launch(geometry.is_bf16 ? add_splits_kernel<bf16> : add_splits_kernel<f16>,
                  item_grid(y_elements(geometry) / 8), call.stream, geometry,
                  static_cast<const float4 *>(call.workspace), choice.splits, output);
}

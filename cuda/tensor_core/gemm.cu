/* The candidates of a GEMM kernel with one tile for each block, and their launches. */
#include "tensor_core/gemm.cuh"

#include <algorithm>

namespace
{

/* Split-K is tried while the blocks number fewer than this for each multiprocessor. */
constexpr int enough_blocks = 2;

auto function_of(const Geometry &geometry, const GemmKernel &kernel)
{
    if (geometry.is_integer)
        return geometry.is_u8 ? kernel.for_u8 : kernel.for_s8;
    return geometry.is_bf16 ? kernel.for_bf16 : kernel.for_f16;
}

int stage_bytes(const GemmKernel &kernel)
{
    return kernel.stage_slices * (kernel.rows + kernel.columns) * slice_row_bytes;
}

int64_t tiles_of(const Geometry &geometry, const GemmKernel &kernel)
{
    return int64_t(ceil_div(geometry.pixels, kernel.rows)) *
           make_column_tiles(geometry, kernel.columns).count.value;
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

const char *run(const GemmKernel &kernel, Split split, const Geometry &geometry,
                const Operands &operands, void *stream)
{
    GemmArguments arguments;
    arguments.x = static_cast<const uint16_t *>(operands.x);
    arguments.w = static_cast<const uint16_t *>(operands.fractal_z);
    arguments.zero_point_table = static_cast<const int32_t *>(operands.w);
    arguments.output = operands.output;
    arguments.column_tiles = make_column_tiles(geometry, kernel.columns);
    arguments.slices = gemm_slices(geometry);
    arguments.split_slices = split.steps * kernel.stage_slices;
    set_slice_distances(geometry, arguments);

    /* A short sum uses only the first stages, and more blocks then fit on a multiprocessor. */
    Grid grid = {dim3(unsigned(tiles_of(geometry, kernel)), split.parts), kernel.threads,
                 std::min(kernel.stages, split.steps) * stage_bytes(kernel)};
    return launch(function_of(geometry, kernel), grid, stream, geometry, arguments);
}

Candidate make_candidate(const GemmKernel &kernel, const Geometry &problem, int splits)
{
    Split split = make_split(ceil_div(gemm_slices(problem), kernel.stage_slices), splits);
    return {split.parts, problem.is_integer ? zero_point_table_bytes(problem) : 0,
            [=](const Geometry &geometry, const void *w, void *packed, void *stream) {
                if (geometry.is_integer)
                    TRY(fill_zero_point_table(geometry, w, packed, stream));
                return allow_shared_memory(function_of(geometry, kernel),
                                           kernel.stages * stage_bytes(kernel));
            },
            [=](const Geometry &geometry, const Operands &operands, void *stream) {
                return run(kernel, split, geometry, operands, stream);
            }};
}

std::vector<Candidate> list_candidates(const GemmKernel &kernel, const Geometry &geometry,
                                       const gpu_limits &gpu, int asked_splits)
{
    /* The parts of a split are f32, which does not hold an integer sum. */
    if (geometry.is_integer && asked_splits > 1)
        return {};
    if (!function_of(geometry, kernel) || !gemm_takes(geometry) ||
        kernel.stages * stage_bytes(kernel) > gpu.shared_bytes)
        return {};
    std::vector<Candidate> candidates = {
        make_candidate(kernel, geometry, std::max(asked_splits, 1))};
    for (int splits = 2;
         !asked_splits && !geometry.is_integer && splits <= max_useful_splits(geometry) &&
         tiles_of(geometry, kernel) * (splits / 2) < enough_blocks * gpu.multiprocessors;
         splits *= 2)
        candidates.push_back(make_candidate(kernel, geometry, splits));
    return candidates;
}

} // namespace

Kernel gemm_kernel(const GemmKernel &kernel)
{
    return {tile_name(kernel.rows, kernel.columns),
            [=](const Geometry &geometry, const gpu_limits &gpu, int splits) {
                return list_candidates(kernel, geometry, gpu, splits);
            }};
}

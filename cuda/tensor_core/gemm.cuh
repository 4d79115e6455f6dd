/* What the GEMM kernels with one tile for each block share: their place in the grid, and the
 * cp.async loader. */
#ifndef CUDA_TENSOR_CORE_GEMM_CUH
#define CUDA_TENSOR_CORE_GEMM_CUH

#include "tensor_core/integer_output.cuh"
#include "tensor_core/kernel.cuh"
#include "tensor_core/slices.cuh"
#include "tensor_core/split.cuh"
#include "tensor_core/zero_point.cuh"

#include <ptx.cuh>

struct GemmArguments {
    const uint16_t *x, *w;
    const int32_t *zero_point_table; /* for integers */
    Output output;                   /* with split-K, f32 partial sums: one y for each blockIdx.y */
    ColumnTiles column_tiles;
    int slices;
    int split_slices; /* for each blockIdx.y */
    /* Bytes from one slice to the next. In x that is the next tap in the row, the first of the next
     * row, or the first of the next block. */
    int64_t x_next_column, x_next_row, x_next_block, w_next_slice;
};

/* One instance of a GEMM kernel, for the host to choose and launch. */
struct GemmKernel {
    int rows, columns, threads;
    int stage_slices, stages;
    void (*for_f16)(Geometry, GemmArguments);
    void (*for_bf16)(Geometry, GemmArguments);
    void (*for_s8)(Geometry, GemmArguments) = nullptr;
    void (*for_u8)(Geometry, GemmArguments) = nullptr;
};

Kernel gemm_kernel(const GemmKernel &kernel);

/* One block's tile. Shared memory is a ring of stages. A stage holds StageSlices slices, each with
 * Rows rows of x and then Columns rows of w. */
template <int Rows, int Columns, int Threads, int StageSlices, int Stages, bool OfIntegers = false>
class GemmTile
{
  public:
    static constexpr int rows = Rows, columns = Columns, threads = Threads;
    static constexpr int stage_slices = StageSlices, stages = Stages;
    static constexpr int w_start = Rows * slice_row_bytes;
    static constexpr int slice_bytes = (Rows + Columns) * slice_row_bytes;

    __device__ __forceinline__ GemmTile(const Geometry &problem, const GemmArguments &given)
        : geometry(problem), arguments(given)
    {
        /* Columns vary fastest, so the blocks that read the same pixels run together. */
        int column_tile;
        first_pixel = arguments.column_tiles.count.divide(int(blockIdx.x), column_tile) * Rows;
        channels = arguments.column_tiles.at(column_tile);
        int first_slice = int(blockIdx.y) * arguments.split_slices;
        slices_left = min(arguments.split_slices, arguments.slices - first_slice);
        step_count = ceil_div(slices_left, StageSlices);
        seek(first_slice);
    }

    __device__ __forceinline__ int steps() const
    {
        return step_count;
    }

    static __device__ __forceinline__ uint32_t stage_address(int step)
    {
        return ptx::shared_base() + unsigned(step) % Stages * (StageSlices * slice_bytes);
    }

    /* For each step in turn. Commits one group of copies even past the last step, so that wait
     * counts stay constant. */
    __device__ __forceinline__ void start_loading(int step)
    {
        if (slices_left > 0) {
            uint32_t to = stage_address(step) + swizzled(own_row(), own_half());
#pragma unroll
            for (int i = 0; i < StageSlices; i++) {
                copy_slice(to + i * slice_bytes);
                advance();
            }
        }
        ptx::copy_commit();
    }

    /* The sums of the warp that starts at `row` and `column` of the tile. */
    template <typename T, int Strips, int Count>
    __device__ __forceinline__ void store(int row, int column,
                                          const float (&sums)[Strips][Count]) const
    {
        int64_t pixels[Strips][2];
        int pixel = first_pixel + row + int(threadIdx.x % warp_lanes / 4);
#pragma unroll
        for (int i = 0; i < 2 * Strips; i++)
            pixels[i / 2][i % 2] = pixel_offset(geometry, pixel + 8 * i);
        store_fragments<T>(geometry, part_of(geometry, arguments.output, int(blockIdx.y)), pixels,
                           channels.first + column, channels.end, sums);
    }

    template <typename T, int Strips, int Count>
    __device__ __forceinline__ void store(int row, int column,
                                          const int32_t (&sums)[Strips][Count]) const
    {
        int lane = int(threadIdx.x % warp_lanes);
        IntegerOutputs<Count / 16, 2 * Strips>(
            geometry, arguments.output, first_pixel + row + lane / 4,
            channels.first + column + 8 * (lane % 4), channels.end)
            .store(arguments.zero_point_table + padding_words, sums);
    }

  private:
    /* Two threads copy each row. */
    static constexpr int pass_rows = Threads / 2, x_passes = Rows / pass_rows;
    static_assert(Rows % pass_rows == 0 && pass_rows % 32 == 0);

    static __device__ __forceinline__ int own_row()
    {
        return int(threadIdx.x / 2);
    }

    static __device__ __forceinline__ int own_half()
    {
        return int(threadIdx.x % 2);
    }

    __device__ __forceinline__ int own_channel() const
    {
        return channels.first + channel_of_column(own_row());
    }

    __device__ __forceinline__ void seek(int slice)
    {
        int tap, s;
        int block = channels.first_block + geometry.taps.divide(slice, tap);
        down = geometry.s.divide(tap, s) * geometry.dilation_h;
        across = s * geometry.dilation_w;
        int64_t tap_offset = x_offset(geometry, 0, 0, down, across) + 8 * own_half();
#pragma unroll
        for (int pass = 0; pass < x_passes; pass++) {
            windows[pass] = window_of(geometry, first_pixel + pass * pass_rows + own_row(), block);
            x[pass] =
                reinterpret_cast<const char *>(arguments.x + windows[pass].offset + tap_offset);
        }
        w = reinterpret_cast<const char *>(arguments.w + 8 * own_half()) +
            slice * arguments.w_next_slice + int64_t(own_channel()) * slice_row_bytes;
    }

    /* Only adds and compares: the warps that load also feed the tensor cores. */
    __device__ __forceinline__ void advance()
    {
        across += geometry.dilation_w;
        bool ends_row = across == geometry.s.value * geometry.dilation_w;
        across = ends_row ? 0 : across;
        down += ends_row ? geometry.dilation_h : 0;
        bool ends_block = down == geometry.r * geometry.dilation_h;
        down = ends_block ? 0 : down;
        int64_t bytes = ends_block ? arguments.x_next_block
                        : ends_row ? arguments.x_next_row
                                   : arguments.x_next_column;
#pragma unroll
        for (int pass = 0; pass < x_passes; pass++)
            x[pass] += bytes;
        w += arguments.w_next_slice;
        slices_left--;
    }

    /* Padding, and pixels, channels or slices past the end, are filled with zeros. In an x of
     * integers they are filled with its zero point. */
    __device__ __forceinline__ void copy_slice(uint32_t to) const
    {
#pragma unroll
        for (int pass = 0; pass < x_passes; pass++) {
            bool in_image = is_in_image(geometry, windows[pass].h + down, windows[pass].w + across);
            bool is_in_x = in_image & (slices_left > 0);
            const void *from = x[pass];
            if (OfIntegers && !is_in_x)
                from = arguments.zero_point_table;
            /* Through L1, since the next tap reads nearly the same pixels. */
            ptx::copy_async<16>(to + pass * pass_rows * slice_row_bytes, from,
                                OfIntegers || is_in_x);
        }
        if (Columns < pass_rows && own_row() >= Columns)
            return;
#pragma unroll
        for (int column = 0; column < Columns; column += pass_rows)
            ptx::copy_async_past_l1(to + w_start + column * slice_row_bytes,
                                    w + column * slice_row_bytes,
                                    (own_channel() + column < channels.end) & (slices_left > 0));
    }

    const Geometry &geometry;
    const GemmArguments &arguments;
    int first_pixel, step_count;
    TileChannels channels;
    Window windows[x_passes];

    /* The next slice to load: its tap's distance from the first, and this thread's sources. */
    int slices_left, down, across;
    const char *x[x_passes], *w;
};

#endif

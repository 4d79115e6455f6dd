/* Layers with up to four input channels, where the GEMM would multiply mostly pad lanes.
 *
 * Here a k16 step is four taps of four channels. A block copies the four real lanes of the input
 * patch under its 16x16 outputs to shared memory, once. The order of a sum's terms is free, so each
 * lane of a quad takes one tap, and its part of mma's A is then a single pixel of the patch. */
#include "tensor_core/kernel.cuh"

namespace
{

constexpr int tile_side = 16, threads = 128, warp_rows = tile_side / (threads / warp_lanes);
constexpr int step_taps = 4, pixel_bytes = 8;
constexpr int max_patch_bytes = 48 * 1024;

struct Arguments {
    const uint16_t *x;
    const uint4 *packed;
    Output output;
    Divisor tiles_across, tiles_down, patch_width;
    int patch_pixels;
};

__host__ __device__ int steps_of(const Geometry &geometry)
{
    return ceil_div(geometry.taps.value, step_taps);
}

__host__ __device__ int runs_of(const Geometry &geometry)
{
    return ceil_div(geometry.y_blocks * CONVRIG_C0, run_channels);
}

__host__ __device__ int64_t packed_pixels(const Geometry &geometry)
{
    return int64_t(runs_of(geometry)) * steps_of(geometry) * step_taps * run_channels;
}

/* Writes mma's B fragments as the lanes will load them: [run][step][pair of fragments][lane][2]. */
__global__ void pack_kernel(Geometry geometry, const uint16_t *w, uint2 *packed)
{
    int channels = geometry.y_blocks * CONVRIG_C0;
    for (int64_t index = first_item(); index < packed_pixels(geometry); index += item_stride()) {
        int lane = int(index / 2 % warp_lanes);
        int fragment = int(index / (2 * warp_lanes) % 2 * 2 + index % 2);
        int64_t step = index / (4 * warp_lanes);
        int tap = int(step % steps_of(geometry)) * step_taps + lane % 4;
        int channel = int(step / steps_of(geometry)) * run_channels +
                      channel_of_column(8 * fragment + lane / 4);
        uint2 weights = make_uint2(0, 0);
        if (tap < geometry.taps.value && channel < channels)
            weights = *reinterpret_cast<const uint2 *>(w + (int64_t(tap) * channels + channel) *
                                                               CONVRIG_C0);
        packed[index] = weights;
    }
}

__device__ __forceinline__ void load_patch(const Geometry &geometry, const Arguments &arguments,
                                           int n, int top, int left)
{
    for (int pixel = int(threadIdx.x); pixel < arguments.patch_pixels; pixel += threads) {
        int column;
        int h = top + arguments.patch_width.divide(pixel, column), w = left + column;
        ptx::copy_async<pixel_bytes>(ptx::shared_base() + pixel * pixel_bytes,
                                     arguments.x + x_offset(geometry, n, 0, h, w),
                                     is_in_image(geometry, h, w));
    }
    ptx::copy_commit();
    ptx::copy_wait<0>();
    __syncthreads();
}

/* One run of 32 channels for the warp's rows, each of which is one strip of 16 pixels. */
template <typename T>
__device__ __forceinline__ void multiply(const Geometry &geometry, const Arguments &arguments,
                                         int run, float (&sums)[warp_rows][16])
{
    int warp = int(threadIdx.x / warp_lanes), lane = int(threadIdx.x % warp_lanes);
    int row_bytes = arguments.patch_width.value * pixel_bytes;
    int next_row = geometry.stride_h * row_bytes, next_column = geometry.stride_w * pixel_bytes;
    uint32_t corner = ptx::shared_base() + warp * warp_rows * next_row + lane / 4 * next_column;
    const uint4 *weights =
        arguments.packed + int64_t(run) * steps_of(geometry) * 2 * warp_lanes + lane;

    for (int step = 0; step < steps_of(geometry); step++, weights += 2 * warp_lanes) {
        uint4 b[2] = {__ldg(weights), __ldg(weights + warp_lanes)};
        int tap = step * step_taps + lane % 4, s;
        int r = geometry.s.divide(tap, s);
#pragma unroll
        for (int row = 0; row < warp_rows; row++) {
            uint2 near = make_uint2(0, 0), far = near;
            if (tap < geometry.taps.value) {
                uint32_t address = corner + row * next_row + r * geometry.dilation_h * row_bytes +
                                   s * geometry.dilation_w * pixel_bytes;
                near = ptx::load_shared_8(address);
                far = ptx::load_shared_8(address + 8 * next_column);
            }
            const uint32_t a[4] = {near.x, far.x, near.y, far.y};
#pragma unroll
            for (int pair = 0; pair < 2; pair++) {
                ptx::mma<T>(&sums[row][8 * pair], a, b[pair].x, b[pair].y);
                ptx::mma<T>(&sums[row][8 * pair + 4], a, b[pair].z, b[pair].w);
            }
        }
    }
}

template <typename T>
__global__ __launch_bounds__(threads, 3) void convolve_kernel(Geometry geometry,
                                                              Arguments arguments)
{
    int tile_column, tile_row;
    int n = arguments.tiles_down.divide(arguments.tiles_across.divide(int(blockIdx.x), tile_column),
                                        tile_row);
    int first_p = tile_row * tile_side, first_q = tile_column * tile_side;
    load_patch(geometry, arguments, n, first_p * geometry.stride_h - geometry.pad_top,
               first_q * geometry.stride_w - geometry.pad_left);

    int64_t pixels[warp_rows][2];
#pragma unroll
    for (int i = 0; i < 2 * warp_rows; i++) {
        int p = first_p + int(threadIdx.x / warp_lanes) * warp_rows + i / 2;
        int q = first_q + int(threadIdx.x % warp_lanes / 4) + 8 * (i % 2);
        pixels[i / 2][i % 2] = p < geometry.p && q < geometry.q.value
                                   ? pixel_offset(geometry, n, p * geometry.q.value + q)
                                   : no_pixel;
    }
    for (int run = 0; run < runs_of(geometry); run++) {
        float sums[warp_rows][16] = {};
        multiply<T>(geometry, arguments, run, sums);
        store_fragments<T>(geometry, arguments.output, pixels, run * run_channels,
                           geometry.y_blocks * CONVRIG_C0, sums);
    }
}

int64_t patch_side(int stride, int filter, int dilation)
{
    return int64_t(tile_side - 1) * stride + int64_t(filter - 1) * dilation + 1;
}

int64_t patch_height(const Geometry &geometry)
{
    return patch_side(geometry.stride_h, geometry.r, geometry.dilation_h);
}

int64_t patch_width(const Geometry &geometry)
{
    return patch_side(geometry.stride_w, geometry.s.value, geometry.dilation_w);
}

bool takes(const Geometry &geometry)
{
    return !geometry.is_integer && geometry.groups == 1 && geometry.c <= 4 &&
           patch_height(geometry) <= max_patch_bytes / pixel_bytes / patch_width(geometry);
}

size_t packed_bytes(const Geometry &geometry)
{
    return packed_pixels(geometry) * pixel_bytes;
}

const char *pack(const Geometry &geometry, const void *w, void *packed, void *stream)
{
    return launch(pack_kernel, item_grid(packed_pixels(geometry)), stream, geometry,
                  static_cast<const uint16_t *>(w), static_cast<uint2 *>(packed));
}

const char *run(const Geometry &geometry, const Operands &operands, void *stream)
{
    Arguments arguments = {static_cast<const uint16_t *>(operands.x),
                           static_cast<const uint4 *>(operands.w),
                           operands.output,
                           make_divisor(ceil_div(geometry.q.value, tile_side)),
                           make_divisor(ceil_div(geometry.p, tile_side)),
                           make_divisor(patch_width(geometry)),
                           int(patch_height(geometry) * patch_width(geometry))};
    Grid grid = {dim3(geometry.n * arguments.tiles_down.value * arguments.tiles_across.value),
                 threads, arguments.patch_pixels * pixel_bytes};
    return launch(geometry.is_bf16 ? convolve_kernel<bf16> : convolve_kernel<f16>, grid, stream,
                  geometry, arguments);
}

std::vector<Candidate> candidates(const Geometry &geometry, const gpu_limits &, int splits)
{
    if (splits > 1 || !takes(geometry))
        return {};
    return {{/* splits */ 1, packed_bytes(geometry), pack, run}};
}

} // namespace

Kernel stem_kernel()
{
    return {"stem", candidates};
}

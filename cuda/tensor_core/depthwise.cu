/* Depthwise layers: one filter for each channel. They are bound by memory and have no matrix
 * product in them, so a thread sums 8 channels of a few pixels with plain FMAs. */
#include "tensor_core/kernel.cuh"

namespace
{

/* Two threads share each pixel. A thread's pixels share its loads of the weights. */
constexpr int threads = 128, thread_pixels = 4, pass_pixels = threads / 2;
constexpr int tile_pixels = pass_pixels * thread_pixels;

__host__ __device__ int64_t packed_weights(const Geometry &geometry)
{
    return int64_t(geometry.y_blocks) * geometry.taps.value * CONVRIG_C0;
}

/* Fractal-Z spends 16 lanes on each weight. This writes them densely in f32: [K1][R][S][16]. */
template <typename T>
__global__ void pack_kernel(Geometry geometry, const T *w, float *packed)
{
    for (int64_t index = first_item(); index < packed_weights(geometry); index += item_stride()) {
        int64_t tap = index / CONVRIG_C0 % geometry.taps.value;
        int64_t block = index / CONVRIG_C0 / geometry.taps.value;
        int64_t row = (tap * geometry.y_blocks + block) * CONVRIG_C0 + index % CONVRIG_C0;
        packed[index] = Element<T>::widen(w[row * CONVRIG_C0]);
    }
}

template <typename T>
__global__ __launch_bounds__(threads, 3) void convolve_kernel(Geometry geometry, const T *x,
                                                              const float4 *packed, Output output,
                                                              Divisor tiles)
{
    int tile, half = int(threadIdx.x % 2);
    int block = tiles.divide(int(blockIdx.x), tile);
    int first_pixel = tile * tile_pixels + int(threadIdx.x / 2);
    Window windows[thread_pixels];
#pragma unroll
    for (int i = 0; i < thread_pixels; i++)
        windows[i] = window_of(geometry, first_pixel + i * pass_pixels, block);

    float sums[thread_pixels][8] = {};
    const float4 *filter = packed + int64_t(block) * geometry.taps.value * 4 + 2 * half;
#pragma unroll 3
    for (int tap = 0; tap < geometry.taps.value; tap++, filter += 4) {
        int s;
        int down = geometry.s.divide(tap, s) * geometry.dilation_h;
        int across = s * geometry.dilation_w;
        int64_t tap_offset = x_offset(geometry, 0, 0, down, across) + 8 * half;
        float4 low = __ldg(filter), high = __ldg(filter + 1);
        const float weights[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
        for (int i = 0; i < thread_pixels; i++) {
            uint4 loaded = make_uint4(0, 0, 0, 0);
            if (is_in_image(geometry, windows[i].h + down, windows[i].w + across))
                loaded =
                    __ldg(reinterpret_cast<const uint4 *>(x + (windows[i].offset + tap_offset)));
            float inputs[8];
            widen_eight<T>(loaded, inputs);
#pragma unroll
            for (int lane = 0; lane < 8; lane++)
                sums[i][lane] += inputs[lane] * weights[lane];
        }
    }
    int64_t pixels[thread_pixels];
#pragma unroll
    for (int i = 0; i < thread_pixels; i++)
        pixels[i] = pixel_offset(geometry, first_pixel + i * pass_pixels);
    store_pixels<T>(geometry, output, pixels, block * CONVRIG_C0 + 8 * half, sums);
}

size_t packed_bytes(const Geometry &geometry)
{
    return packed_weights(geometry) * sizeof(float);
}

template <typename T>
const char *pack_as(const Geometry &geometry, const void *w, void *packed, void *stream)
{
    return launch(pack_kernel<T>, item_grid(packed_weights(geometry)), stream, geometry,
                  static_cast<const T *>(w), static_cast<float *>(packed));
}

const char *pack(const Geometry &geometry, const void *w, void *packed, void *stream)
{
    return (geometry.is_bf16 ? pack_as<bf16> : pack_as<f16>)(geometry, w, packed, stream);
}

template <typename T>
const char *run_as(const Geometry &geometry, const Operands &operands, void *stream)
{
    int tiles = ceil_div(geometry.pixels, tile_pixels);
    return launch(convolve_kernel<T>, {dim3(tiles * geometry.y_blocks), threads, 0}, stream,
                  geometry, static_cast<const T *>(operands.x),
                  static_cast<const float4 *>(operands.w), operands.output, make_divisor(tiles));
}

const char *run(const Geometry &geometry, const Operands &operands, void *stream)
{
    return (geometry.is_bf16 ? run_as<bf16> : run_as<f16>)(geometry, operands, stream);
}

std::vector<Candidate> candidates(const Geometry &geometry, const gpu_limits &, int splits)
{
    if (splits > 1 || geometry.is_integer || !is_depthwise(geometry))
        return {};
    return {{/* splits */ 1, packed_bytes(geometry), pack, run}};
}

} // namespace

Kernel depthwise_kernel()
{
    return {"depthwise", candidates};
}

/* The epilogue of the tuned kernels: bias, ReLU, one rounding, and stores of eight channels. */
#ifndef CUDA_TENSOR_CORE_OUTPUT_CUH
#define CUDA_TENSOR_CORE_OUTPUT_CUH

#include "common/element.cuh"
#include "tensor_core/geometry.cuh"

#include <ptx.cuh>

struct Output {
    void *y;
    const void *bias; /* or NULL */
    bool is_f32, relu;
};

constexpr int64_t no_pixel = -1;

/* The offset in y of channel 0. */
__device__ __forceinline__ int64_t pixel_offset(const Geometry &geometry, int n, int in_plane)
{
    return (int64_t(n) * geometry.y_blocks * geometry.plane.value + in_plane) * CONVRIG_C0;
}

__device__ __forceinline__ int64_t pixel_offset(const Geometry &geometry, int pixel)
{
    if (pixel >= geometry.pixels)
        return no_pixel;
    int in_plane;
    int n = geometry.plane.divide(pixel, in_plane);
    return pixel_offset(geometry, n, in_plane);
}

/* The channels from `channel`, a multiple of 8, of any pixel. */
template <typename T>
class EightChannels
{
  public:
    __device__ __forceinline__ EightChannels(const Geometry &geometry, const Output &to,
                                             int channel)
        : output(to), real_channels(geometry.k - channel)
    {
        offset = int64_t(channel / CONVRIG_C0) * geometry.plane.value * CONVRIG_C0 +
                 channel % CONVRIG_C0;
        const auto *biases = static_cast<const uint4 *>(output.bias);
        widen_eight<T>(biases ? __ldg(biases + channel / 8) : make_uint4(0, 0, 0, 0), bias);
    }

    __device__ __forceinline__ void store(int64_t pixel, const float (&sums)[8]) const
    {
        if (pixel == no_pixel)
            return;
        float values[8];
        /* The zero weights of a pad lane would turn an infinite input into NaN. */
#pragma unroll
        for (int i = 0; i < 8; i++)
            values[i] = i < real_channels ? activated(output.relu, sums[i] + bias[i]) : 0.0f;
        if (output.is_f32) {
            float *to = static_cast<float *>(output.y) + pixel + offset;
#pragma unroll
            for (int i = 0; i < 8; i += 4)
                ptx::store_16(to + i, same_bits<uint4>(make_float4(values[i], values[i + 1],
                                                                   values[i + 2], values[i + 3])));
        } else {
            ptx::store_16(static_cast<T *>(output.y) + pixel + offset, narrow_eight<T>(values));
        }
    }

  private:
    Output output;
    int real_channels;
    int64_t offset;
    float bias[8];
};

/* A lane holds two of every 8 columns of a product. With the channels in this order, the 8 that it
 * holds of 32 columns are consecutive channels. It can then store 16 bytes without exchanging
 * values with other lanes. */
__device__ __forceinline__ int channel_of_column(int column)
{
    int fragment = column / 8 % 4, quad_lane = column / 2 % 4;
    return column / 32 * 32 + 8 * quad_lane + 2 * fragment + column % 2;
}

/* Stores a warp's sums for Strips strips of 16 pixels, in the order that mma and wgmma leave them.
 * A lane holds two pixels of each strip: lane / 4, and the one 8 further on. */
template <typename T, int Strips, int Count>
__device__ __forceinline__ void
store_fragments(const Geometry &geometry, const Output &output, const int64_t (&pixels)[Strips][2],
                int first_channel, int end_channel, const float (&sums)[Strips][Count])
{
    static_assert(Count % 16 == 0, "a warp's columns come in runs of 32");
#pragma unroll
    for (int run = 0; run < Count / 16; run++) {
        int channel = first_channel + 32 * run + 8 * int(threadIdx.x % 4);
        if (channel >= end_channel)
            continue;
        EightChannels<T> channels(geometry, output, channel);
#pragma unroll
        for (int row = 0; row < 2 * Strips; row++) {
            float eight[8];
#pragma unroll
            for (int i = 0; i < 8; i++)
                eight[i] = sums[row / 2][16 * run + 4 * (i / 2) + 2 * (row % 2) + i % 2];
            channels.store(pixels[row / 2][row % 2], eight);
        }
    }
}

#endif

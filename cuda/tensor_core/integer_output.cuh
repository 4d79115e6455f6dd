/* The epilogue of the integer GEMM: s32 as it is, or scaled to f32, s8 or u8. */
#ifndef CUDA_TENSOR_CORE_INTEGER_OUTPUT_CUH
#define CUDA_TENSOR_CORE_INTEGER_OUTPUT_CUH

#include "tensor_core/output.cuh"

#include <convrig/eight_bit.h>

/* A thread's outputs, as in ThreadOutputs. Its rows are every eighth pixel from the first. */
template <int Runs, int Rows>
class IntegerOutputs
{
  public:
    __device__ __forceinline__ IntegerOutputs(const Geometry &problem, const Output &to,
                                              int first_pixel, int channel, int end_channel)
        : geometry(problem), output(to), has_8_bits(to.type & CONVRIG_8_BIT)
    {
        outputs.first_channel = channel;
        outputs.end_channel = end_channel;
#pragma unroll
        for (int row = 0; row < Rows; row++) {
            int pixel = first_pixel + 8 * row, in_plane;
            int n = geometry.plane.divide(pixel, in_plane);
            outputs.pixels[row] = pixel < geometry.pixels ? offset_of(n, 0, in_plane) : no_pixel;
        }
    }

    /* `corrections` take the input's zero point off the sums of each channel. */
    template <int Strips, int Count>
    __device__ __forceinline__ void store(const int32_t *corrections,
                                          const int32_t (&sums)[Strips][Count])
    {
        outputs.for_each_run([&](int run, int channel) {
            /* Unsigned, since a sum may wrap before it is corrected. */
            uint32_t correction[8], bias[8] = {};
            float scale[8] = {};
            load_eight<int32_t>(corrections, channel, correction);
            if (output.bias)
                load_eight<int32_t>(output.bias, channel, bias);
            if (output.scale)
                load_eight<float>(output.scale, channel, scale);
#pragma unroll
            for (int row = 0; row < Rows; row++) {
                int32_t exact[8];
#pragma unroll
                for (int i = 0; i < 8; i++) {
                    exact[i] = int32_t(sum_at(sums, run, row, i) + (correction[i] + bias[i]));
                    outputs.at(run, row, i) = float(exact[i]) * scale[i];
                }
                if (output.type == CONVRIG_S32)
                    store_s32(row, channel, exact);
            }
        });
        if (output.type == CONVRIG_S32)
            return;
        if (output.residual && has_8_bits)
            add_8_bit_residual();
        else if (output.residual)
            outputs.template add_residual<float>(geometry, output.residual);
        activate_all(output.activation, output.alpha, outputs.values);
        /* The last block of 32 lanes may end 16 after the filters do. */
        if (has_8_bits && outputs.end_channel >= geometry.k)
            outputs.end_channel = ceil_div(geometry.k, run_channels) * run_channels;
        outputs.for_each_run([&](int run, int channel) {
#pragma unroll
            for (int row = 0; row < Rows; row++)
                if (outputs.pixels[row] != no_pixel)
                    store_scaled(run, row, channel);
        });
    }

  private:
    __device__ __forceinline__ int64_t offset_of(int n, int channel, int in_plane) const
    {
        return convrig_blocked_offset(has_8_bits, geometry.k, geometry.plane.value, n, channel,
                                      in_plane);
    }

    /* The sums of pad lanes are 0, as their weights and their bias are. */
    __device__ __forceinline__ void store_s32(int row, int channel, int32_t (&exact)[8]) const
    {
#pragma unroll
        for (int i = 0; i < 8; i++)
            exact[i] = output.relu ? max(exact[i], 0) : exact[i];
        if (outputs.pixels[row] != no_pixel)
            store_eight_words(output.y, outputs.pixels[row] + offset_of(0, channel, 0), exact);
    }

    __device__ __forceinline__ void add_8_bit_residual()
    {
        /* With its top bit flipped, an s8 is a u8 that is larger by 128. */
        int flip = output.type == CONVRIG_S8 ? 0x80 : 0;
        outputs.for_each_run([&](int run, int channel) {
            const char *from =
                static_cast<const char *>(output.residual) + offset_of(0, channel, 0);
#pragma unroll
            for (int row = 0; row < Rows; row++) {
                int64_t pixel = outputs.pixels[row] == no_pixel ? 0 : outputs.pixels[row];
                uint2 bytes = __ldg(reinterpret_cast<const uint2 *>(from + pixel));
#pragma unroll
                for (int i = 0; i < 8; i++) {
                    int byte = int((i < 4 ? bytes.x : bytes.y) >> 8 * (i % 4) & 0xff);
                    outputs.at(run, row, i) += float((byte ^ flip) - (flip + output.zero_point));
                }
            }
        });
    }

    __device__ __forceinline__ void store_scaled(int run, int row, int channel)
    {
        int64_t offset = outputs.pixels[row] + offset_of(0, channel, 0);
        float eight[8];
#pragma unroll
        for (int i = 0; i < 8; i++)
            eight[i] =
                i < geometry.k - channel ? activated(output.relu, outputs.at(run, row, i)) : 0.0f;
        if (!has_8_bits) {
            store_eight_words(output.y, offset, eight);
            return;
        }
        uint32_t words[2] = {};
#pragma unroll
        for (int i = 0; i < 8; i++) {
            int zero_point = i < geometry.k - channel ? output.zero_point : 0;
            uint32_t byte = uint8_t(convrig_quantize(output.type, eight[i], zero_point));
            words[i / 4] |= byte << 8 * (i % 4);
        }
        ptx::store_8(static_cast<char *>(output.y) + offset, make_uint2(words[0], words[1]));
    }

    const Geometry &geometry;
    const Output &output;
    bool has_8_bits;
    ThreadOutputs<Runs, Rows> outputs = {};
};

#endif

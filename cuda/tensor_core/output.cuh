/* The epilogue of the tuned kernels, with one rounding and stores of eight channels.
 *
 * The store itself adds a bias and applies a ReLU. Any other epilogue is `fused`: one branch, the
 * same for all threads, first works it into the sums where they lie. */
#ifndef CUDA_TENSOR_CORE_OUTPUT_CUH
#define CUDA_TENSOR_CORE_OUTPUT_CUH

#include "common/activation.cuh"
#include "common/element.cuh"
#include "tensor_core/geometry.cuh"

#include <convrig/half.h>

#include <ptx.cuh>

struct Output {
    void *y = nullptr;
    const void *bias = nullptr, *scale = nullptr, *residual = nullptr;
    bool is_f32 = true, relu = false, is_fused = false;
    uint64_t activation = 0; /* any but ReLU */
    float alpha = 0;
    /* For integers alone. */
    uint64_t type = CONVRIG_F32;
    int zero_point = 0;
};

inline Output output_of(const convrig_call &call)
{
    const convrig_problem &problem = *call.problem;
    Output output = {call.y, call.bias, call.scale, call.residual};
    output.type = convrig_output_type(&problem);
    output.is_f32 = output.type == CONVRIG_F32;
    output.relu = problem.needs & CONVRIG_RELU;
    output.activation = problem.needs & CONVRIG_ACTIVATIONS & ~CONVRIG_RELU;
    output.is_fused = output.scale || output.residual || output.activation;
    output.alpha = problem.alpha;
    output.zero_point = int(problem.zero_point_output);
    return output;
}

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

/* Eight neighbouring elements of an input, which is of type T or of 32 bits. */
template <typename T, typename Value>
__device__ __forceinline__ void load_eight(const void *tensor, int64_t offset, Value (&values)[8])
{
    const auto *from = reinterpret_cast<const uint4 *>(static_cast<const T *>(tensor) + offset);
    if constexpr (sizeof(T) == 2) {
        widen_eight<T>(__ldg(from), values);
    } else {
        uint4 low = __ldg(from), high = __ldg(from + 1);
        const uint32_t words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
        for (int i = 0; i < 8; i++)
            values[i] = same_bits<Value>(words[i]);
    }
}

template <typename Value>
__device__ __forceinline__ void store_eight_words(void *y, int64_t offset, const Value (&values)[8])
{
#pragma unroll
    for (int i = 0; i < 8; i += 4)
        ptx::store_16(static_cast<Value *>(y) + offset + i,
                      make_uint4(same_bits<uint32_t>(values[i]), same_bits<uint32_t>(values[i + 1]),
                                 same_bits<uint32_t>(values[i + 2]),
                                 same_bits<uint32_t>(values[i + 3])));
}

constexpr int run_channels = 32;

/* A thread's outputs: eight channels, from a multiple of 8, in each of Runs runs of 32, for each of
 * Rows pixels. */
template <int Runs, int Rows>
struct ThreadOutputs {
    int64_t pixels[Rows]; /* their offsets in y, or no_pixel */
    int first_channel, end_channel;
    float values[Runs * Rows * 8];

    __device__ __forceinline__ float &at(int run, int row, int i)
    {
        return values[(run * Rows + row) * 8 + i];
    }

    /* In a y of 16 lanes, from channel 0 of a pixel. */
    __device__ __forceinline__ int64_t run_offset(const Geometry &geometry, int run) const
    {
        int block = first_channel / CONVRIG_C0 + run * (run_channels / CONVRIG_C0);
        return int64_t(block) * geometry.plane.value * CONVRIG_C0 + first_channel % CONVRIG_C0;
    }

    /* Calls visit(run, channel) for the runs that y has. */
    template <typename Visit>
    __device__ __forceinline__ void for_each_run(Visit visit) const
    {
#pragma unroll
        for (int run = 0; run < Runs; run++)
            if (first_channel + run * run_channels < end_channel)
                visit(run, first_channel + run * run_channels);
    }

    /* Combines each value with its channel's element of `vector`. */
    template <typename T, typename Combine>
    __device__ __forceinline__ void combine_with(const void *vector, Combine combine)
    {
        for_each_run([&](int run, int channel) {
            float eight[8];
            load_eight<T>(vector, channel, eight);
#pragma unroll
            for (int i = 0; i < 8 * Rows; i++)
                at(run, i / 8, i % 8) = combine(at(run, i / 8, i % 8), eight[i % 8]);
        });
    }

    /* Outputs that y lacks read its first elements, so that no branch parts the loads of a batch
     * and they are in flight together. Without batches, ptxas starts so many that it spills. */
    template <typename T>
    __device__ __forceinline__ void add_residual(const Geometry &geometry, const void *residual)
    {
        constexpr int batch_runs = Rows < 8 ? 8 / Rows : 1;
        int64_t offset = run_offset(geometry, 0);
        int64_t next_run = int64_t(geometry.plane.value) * run_channels;
#pragma unroll
        for (int run = 0; run < Runs; run++, offset += next_run) {
            bool has_run = first_channel + run * run_channels < end_channel;
            if (run % batch_runs == 0 && !has_run)
                return;
#pragma unroll
            for (int row = 0; row < Rows; row++) {
                bool is_in_y = has_run & (pixels[row] != no_pixel);
                float eight[8];
                load_eight<T>(residual, is_in_y ? pixels[row] + offset : 0, eight);
#pragma unroll
                for (int i = 0; i < 8; i++)
                    at(run, row, i) += eight[i];
            }
        }
    }

    template <typename T>
    __device__ __forceinline__ void store(const Geometry &geometry, const Output &output)
    {
        if (output.is_fused) {
            if (output.scale)
                combine_with<float>(output.scale,
                                    [](float sum, float scale) { return sum * scale; });
            if (output.bias)
                combine_with<T>(output.bias, [](float sum, float bias) { return sum + bias; });
            if (output.residual && output.is_f32)
                add_residual<float>(geometry, output.residual);
            else if (output.residual)
                add_residual<T>(geometry, output.residual);
            activate_all(output.activation, output.alpha, values);
        }
        const auto *biases = static_cast<const uint4 *>(output.is_fused ? nullptr : output.bias);
        for_each_run([&](int run, int channel) {
            int64_t offset = run_offset(geometry, run);
            float bias[8];
            widen_eight<T>(biases ? __ldg(biases + channel / 8) : make_uint4(0, 0, 0, 0), bias);
#pragma unroll
            for (int row = 0; row < Rows; row++) {
                if (pixels[row] == no_pixel)
                    continue;
                float eight[8];
                /* The zero weights of a pad lane would turn an infinite input into NaN. */
#pragma unroll
                for (int i = 0; i < 8; i++)
                    eight[i] = i < geometry.k - channel
                                   ? activated(output.relu, at(run, row, i) + bias[i])
                                   : 0.0f;
                if (output.is_f32)
                    store_eight_words(output.y, pixels[row] + offset, eight);
                else
                    ptx::store_16(static_cast<T *>(output.y) + pixels[row] + offset,
                                  narrow_eight<T>(eight));
            }
        });
    }
};

/* Stores the sums of eight channels for each pixel. */
template <typename T, int Rows>
__device__ __forceinline__ void store_pixels(const Geometry &geometry, const Output &output,
                                             const int64_t (&pixels)[Rows], int channel,
                                             const float (&sums)[Rows][8])
{
    ThreadOutputs<1, Rows> outputs;
    outputs.first_channel = channel;
    outputs.end_channel = channel + 8;
#pragma unroll
    for (int row = 0; row < Rows; row++) {
        outputs.pixels[row] = pixels[row];
#pragma unroll
        for (int i = 0; i < 8; i++)
            outputs.at(0, row, i) = sums[row][i];
    }
    outputs.template store<T>(geometry, output);
}

/* A lane holds two of every 8 columns of a product. With the channels in this order, the 8 that it
 * holds of 32 columns are consecutive channels. It can then store 16 bytes without exchanging
 * values with other lanes. */
__device__ __forceinline__ int channel_of_column(int column)
{
    int fragment = column / 8 % 4, quad_lane = column / 2 % 4;
    return column / 32 * 32 + 8 * quad_lane + 2 * fragment + column % 2;
}

/* A warp's sums for strips of 16 pixels are in the order that mma and wgmma leave them. A lane
 * holds two rows of each strip: lane / 4, and the one 8 further on. */
template <typename Sum, int Strips, int Count>
__device__ __forceinline__ Sum sum_at(const Sum (&sums)[Strips][Count], int run, int row, int i)
{
    static_assert(Count % 16 == 0, "a warp's columns come in runs of 32");
    return sums[row / 2][16 * run + 4 * (i / 2) + 2 * (row % 2) + i % 2];
}

template <typename T, int Strips, int Count>
__device__ __forceinline__ void
store_fragments(const Geometry &geometry, const Output &output, const int64_t (&pixels)[Strips][2],
                int first_channel, int end_channel, const float (&sums)[Strips][Count])
{
    ThreadOutputs<Count / 16, 2 * Strips> outputs;
    outputs.first_channel = first_channel + 8 * int(threadIdx.x % 4);
    outputs.end_channel = end_channel;
#pragma unroll
    for (int row = 0; row < 2 * Strips; row++) {
        outputs.pixels[row] = pixels[row / 2][row % 2];
#pragma unroll
        for (int i = 0; i < Count / 2; i++)
            outputs.at(i / 8, row, i % 8) = sum_at(sums, i / 8, row, i % 8);
    }
    outputs.template store<T>(geometry, output);
}

#endif

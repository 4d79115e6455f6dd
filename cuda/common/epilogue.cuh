/* The epilogue of one element, in any type. The types are chosen at run time, so this is for
 * kernels that are not tuned. */
#ifndef CUDA_COMMON_EPILOGUE_CUH
#define CUDA_COMMON_EPILOGUE_CUH

#include "common/element.cuh"

#include <convrig/eight_bit.h>
#include <convrig/epilogue.h>

/* For the types of outputs, but for s32, which a float does not hold. */
__device__ inline float load_element(uint64_t type, const void *tensor, int64_t index)
{
    switch (type) {
    case CONVRIG_F16:
        return Element<f16>::widen(static_cast<const f16 *>(tensor)[index]);
    case CONVRIG_BF16:
        return Element<bf16>::widen(static_cast<const bf16 *>(tensor)[index]);
    case CONVRIG_S8:
        return static_cast<const int8_t *>(tensor)[index];
    case CONVRIG_U8:
        return static_cast<const uint8_t *>(tensor)[index];
    default:
        return static_cast<const float *>(tensor)[index];
    }
}

__device__ inline void store_element(uint64_t type, void *tensor, int64_t index, float value,
                                     int zero_point = 0)
{
    switch (type) {
    case CONVRIG_F16:
        static_cast<f16 *>(tensor)[index] = Element<f16>::narrow(value);
        break;
    case CONVRIG_BF16:
        static_cast<bf16 *>(tensor)[index] = Element<bf16>::narrow(value);
        break;
    case CONVRIG_S8:
    case CONVRIG_U8:
        static_cast<uint8_t *>(tensor)[index] = uint8_t(convrig_quantize(type, value, zero_point));
        break;
    case CONVRIG_S32:
        static_cast<int32_t *>(tensor)[index] = int32_t(value);
        break;
    default:
        static_cast<float *>(tensor)[index] = value;
    }
}

class Epilogue
{
  public:
    Epilogue(const convrig_call &call, void *to)
        : needs(call.problem->needs), type(convrig_output_type(call.problem)),
          bias_type(convrig_bias_type(call.problem)), alpha(call.problem->alpha),
          zero_point(int(call.problem->zero_point_output)),
          scale(static_cast<const float *>(call.scale)), bias(call.bias), residual(call.residual),
          output(to)
    {
    }

    __host__ __device__ bool has_8_bits() const
    {
        return type & CONVRIG_8_BIT;
    }

    __device__ void store(int64_t index, int64_t channel, float sum) const
    {
        float addend = bias ? load_element(bias_type, bias, channel) : 0.0f;
        finish(index, (scale ? sum * scale[channel] : sum) + addend);
    }

    __device__ void store(int64_t index, int64_t channel, int64_t sum) const
    {
        if (bias)
            sum += static_cast<const int32_t *>(bias)[channel];
        if (type == CONVRIG_S32)
            static_cast<int32_t *>(output)[index] =
                needs & CONVRIG_RELU && sum < 0 ? 0 : int32_t(sum);
        else
            finish(index, float(sum) * scale[channel]);
    }

    __device__ void store_pad_lane(int64_t index) const
    {
        store_element(type, output, index, 0);
    }

  private:
    __device__ void finish(int64_t index, float z) const
    {
        if (residual)
            z += load_element(type, residual, index) - float(zero_point);
        store_element(type, output, index, convrig_activate(needs, alpha, z), zero_point);
    }

    uint64_t needs, type, bias_type;
    float alpha;
    int zero_point;
    const float *scale;
    const void *bias, *residual;
    void *output;
};

#endif

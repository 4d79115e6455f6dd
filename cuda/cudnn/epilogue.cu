/* The epilogue as a step of its own, for the engines that cannot fuse it. */
#include "common/activation.cuh"
#include "common/epilogue.cuh"
#include "common/launch.cuh"
#include "cudnn/kernels.h"

namespace
{

template <typename T, int Count>
struct alignas(Count * sizeof(T)) Vector {
    T elements[Count];
};

template <int Count, typename T>
__device__ __forceinline__ void add_vector(const void *tensor, int64_t index, float (&sums)[Count])
{
    Vector<T, Count> addend = static_cast<const Vector<T, Count> *>(tensor)[index];
#pragma unroll
    for (int i = 0; i < Count; i++)
        sums[i] += Element<T>::widen(addend.elements[i]);
}

template <typename Bias, typename Out, int Count>
__global__ void epilogue_kernel(int64_t vectors, int64_t pixel_vectors, uint64_t activation,
                                float alpha, convrig_call call)
{
    for (int64_t index = first_item(); index < vectors; index += item_stride()) {
        int64_t in_pixel = index % pixel_vectors;
        Vector<Out, Count> y = static_cast<Vector<Out, Count> *>(call.y)[index];
        Vector<float, Count> scale = {};
        if (call.scale)
            scale = static_cast<const Vector<float, Count> *>(call.scale)[in_pixel];
        float values[Count];
#pragma unroll
        for (int i = 0; i < Count; i++)
            values[i] = Element<Out>::widen(y.elements[i]) * (call.scale ? scale.elements[i] : 1);
        if (call.bias)
            add_vector<Count, Bias>(call.bias, in_pixel, values);
        if (call.residual)
            add_vector<Count, Out>(call.residual, index, values);
        if (activation & ~CONVRIG_RELU)
            activate_each(activation, alpha, values);
#pragma unroll
        for (int i = 0; i < Count; i++)
            y.elements[i] = Element<Out>::narrow(activated(activation == CONVRIG_RELU, values[i]));
        static_cast<Vector<Out, Count> *>(call.y)[index] = y;
    }
}

int64_t y_pixels(const convrig_problem &problem)
{
    return problem.n * problem.o * problem.p * problem.q;
}

template <typename Bias, typename Out, int Count = 16 / sizeof(Out)>
const char *launch_epilogue(const convrig_call &call)
{
    const convrig_problem &problem = *call.problem;
    if (problem.k % Count != 0)
        return launch_epilogue<Bias, Out, 1>(call);
    int64_t pixel_vectors = problem.k / Count, vectors = y_pixels(problem) * pixel_vectors;
    return launch(epilogue_kernel<Bias, Out, Count>, item_grid(vectors), call.stream, vectors,
                  pixel_vectors, problem.needs & CONVRIG_ACTIVATIONS, problem.alpha, call);
}

/* Either both have the same type, or one is f32. */
template <typename T>
const char *launch_with_16_bits(const convrig_call &call)
{
    if (convrig_output_type(call.problem) == CONVRIG_F32)
        return launch_epilogue<T, float>(call);
    if (convrig_bias_type(call.problem) == CONVRIG_F32)
        return launch_epilogue<float, T>(call);
    return launch_epilogue<T, T>(call);
}

__global__ void integer_kernel(int64_t count, int64_t channels, const int32_t *sums, Epilogue y)
{
    for (int64_t index = first_item(); index < count; index += item_stride())
        y.store(index, index % channels, int64_t(sums[index]));
}

} // namespace

const char *apply_epilogue(const convrig_call *call, const void *sums)
{
    const convrig_problem *problem = call->problem;
    uint64_t types = convrig_bias_type(problem) | convrig_output_type(problem);
    int64_t count = y_pixels(*problem) * problem->k;
    if (types & CONVRIG_S32)
        return launch(integer_kernel, item_grid(count), call->stream, count, problem->k,
                      static_cast<const int32_t *>(sums), Epilogue(*call, call->y));
    return types & CONVRIG_F16    ? launch_with_16_bits<f16>(*call)
           : types & CONVRIG_BF16 ? launch_with_16_bits<bf16>(*call)
                                  : launch_epilogue<float, float>(*call);
}

/* The bias and the ReLU as a step of their own, for the engines that cannot fuse them. */
#include "common/element.cuh"
#include "common/launch.cuh"
#include "cudnn/kernels.h"

#include <convrig/half.h>

namespace
{

template <typename T, int Count>
struct alignas(Count * sizeof(T)) Vector {
    T elements[Count];
};

template <typename T, typename Out, int Count>
__global__ void epilogue_kernel(int64_t vectors, int64_t pixel_vectors, bool relu,
                                const Vector<T, Count> *bias, Vector<Out, Count> *y)
{
    for (int64_t index = first_item(); index < vectors; index += item_stride()) {
        Vector<T, Count> addend = {};
        if (bias)
            addend = bias[index % pixel_vectors];
        Vector<Out, Count> sum = y[index];
#pragma unroll
        for (int i = 0; i < Count; i++)
            sum.elements[i] =
                Element<Out>::narrow(activated(relu, Element<Out>::widen(sum.elements[i]) +
                                                         Element<T>::widen(addend.elements[i])));
        y[index] = sum;
    }
}

template <typename T, typename Out, int Count = 16 / sizeof(Out)>
const char *launch_epilogue(const convrig_problem &problem, const void *bias, void *y, void *stream)
{
    if (problem.k % Count != 0)
        return launch_epilogue<T, Out, 1>(problem, bias, y, stream);
    int64_t pixel_vectors = problem.k / Count;
    int64_t vectors = problem.n * problem.o * problem.p * problem.q * pixel_vectors;
    return launch(epilogue_kernel<T, Out, Count>, item_grid(vectors), stream, vectors,
                  pixel_vectors, (problem.needs & CONVRIG_RELU) != 0,
                  static_cast<const Vector<T, Count> *>(bias),
                  static_cast<Vector<Out, Count> *>(y));
}

template <typename T>
const char *launch_for_inputs(const convrig_problem &problem, const void *bias, void *y,
                              void *stream)
{
    if (problem.needs & CONVRIG_F32_OUTPUT)
        return launch_epilogue<T, float>(problem, bias, y, stream);
    return launch_epilogue<T, T>(problem, bias, y, stream);
}

} // namespace

const char *apply_epilogue(const convrig_problem *problem, const void *bias, void *y, void *stream)
{
    uint64_t type = convrig_input_type(problem);
    return type == CONVRIG_F32   ? launch_for_inputs<float>(*problem, bias, y, stream)
           : type == CONVRIG_F16 ? launch_for_inputs<f16>(*problem, bias, y, stream)
                                 : launch_for_inputs<bf16>(*problem, bias, y, stream);
}

#include "common/tune_buffers.h"

#include "common/failure.h"
#include "common/plain_problem.h"
#include "common/tensor_types.h"

#include <convrig/layout.h>

enum { NOISE_WORDS = 8192 };

/* Sized for NC1HWC0, the largest layout. */
static void set_sizes(size_t *bytes, const convrig_problem *problem, bool with_expected)
{
    tensor_types types = tensor_types_of(problem);
    const convrig_problem plain = plain_problem(problem);
    int64_t x = convrig_x_offset_3d(problem, problem->n, 0, 0, 0, 0);
    int64_t y = convrig_y_offset_3d(problem, problem->n, 0, 0, 0, 0);
    int64_t bias = convrig_blocks(problem->k) * CONVRIG_C0;
    bytes[TUNE_X] = (size_t)x * convrig_type_size(types.x);
    bytes[TUNE_W] = (size_t)fractal_z_elements(&plain) * convrig_type_size(types.w);
    bytes[TUNE_Y] = (size_t)y * convrig_type_size(types.y);
    if (problem->needs & CONVRIG_BIAS)
        bytes[TUNE_BIAS] = (size_t)bias * convrig_type_size(convrig_bias_type(problem));
    if (problem->needs & CONVRIG_SCALE)
        bytes[TUNE_SCALE] = (size_t)bias * sizeof(float);
    if (problem->needs & CONVRIG_RESIDUAL)
        bytes[TUNE_RESIDUAL] = bytes[TUNE_Y];
    if (with_expected)
        bytes[TUNE_EXPECTED] = bytes[TUNE_Y];
}

const char *tune_buffers_allocate(tune_buffers *buffers, const convrig_problem *problem,
                                  bool with_expected, bool *fit)
{
    set_sizes(buffers->bytes, problem, with_expected);
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < TUNE_BUFFER_COUNT && error == cudaSuccess; i++)
        if (buffers->bytes[i])
            error = cudaMalloc(&buffers->memory[i], buffers->bytes[i]);
    *fit = error != cudaErrorMemoryAllocation;
    const char *failure = cuda_failure(error, "allocating tensors to tune on");
    return *fit ? failure : NULL;
}

/* Zeros run faster than real data. These words are normal numbers of either sign in f16 and bf16,
 * and so is any pair of them in f32. */
static const char *fill_with_noise(char *buffer, size_t bytes, cudaStream_t stream)
{
    uint16_t noise[NOISE_WORDS];
    uint32_t state = 1;
    for (size_t i = 0; i < NOISE_WORDS; i++) {
        state = state * 1664525 + 1013904223;
        noise[i] = (uint16_t)(0x3800 | (state >> 16 & 0x87ff));
    }
    size_t filled = bytes < sizeof noise ? bytes : sizeof noise;
    TRY_CUDA(cudaMemcpyAsync(buffer, noise, filled, cudaMemcpyHostToDevice, stream));
    for (; filled < bytes; filled *= 2) {
        size_t more = filled < bytes - filled ? filled : bytes - filled;
        TRY_CUDA(cudaMemcpyAsync(buffer + filled, buffer, more, cudaMemcpyDeviceToDevice, stream));
    }
    return CUDA_FAILURE(cudaStreamSynchronize(stream));
}

const char *tune_buffers_fill_with_noise(const tune_buffers *buffers, void *stream)
{
    for (int i = TUNE_X; i <= TUNE_Y; i++)
        if (buffers->memory[i])
            TRY(fill_with_noise(buffers->memory[i], buffers->bytes[i], stream));
    return NULL;
}

const char *tune_buffers_free(tune_buffers *buffers, const char *earlier)
{
    for (int i = 0; i < TUNE_BUFFER_COUNT; i++)
        earlier = CUDA_FAILURE_AFTER(earlier, cudaFree(buffers->memory[i]));
    *buffers = (tune_buffers){0};
    return earlier;
}

/* The scale, the bias, the residual and the activation, on sums that are complete. */
#include "kernels/activations.h"
#include "kernels/kernels.h"

/* The arguments are copies, since a vector's store may alias anything. */
SPECIALISED void finish_tile_with(uint64_t activation, epilogue steps, const product *job,
                                  const int64_t *y_offsets, int64_t pixels)
{
    for (int v = 0; v < job->vectors; v++) {
        const vector scale = load(steps.scale + v * LANES), bias = load(steps.bias + v * LANES);
        const int filters = LANES - (v + 1 == job->vectors ? job->pad_lanes % LANES : 0);
        float *y = job->y[v];
        const float *residual = bytes_after(y, job->to_residual);
        NOT_UNROLLED
        for (int64_t i = 0; i < pixels; i++) {
            int64_t offset = y_offsets[i];
            vector z = load(y + offset) * scale + bias;
            if (steps.residual)
                z += load(residual + offset);
            z = activate(activation, steps.alpha, z);
            store(y + offset, filters < LANES ? keep_lanes(z, filters) : z);
        }
    }
}

SPECIALISED void finish_block_as(uint64_t type, uint64_t activation, epilogue steps,
                                 block_of_sums job)
{
    NOT_UNROLLED
    for (int64_t i = 0; i < job.pixels; i++, job.sums += CONVRIG_C0, job.offset += job.y_step) {
        NOT_UNROLLED
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
            vector z = load(job.sums + lane) * load(steps.scale + lane) + load(steps.bias + lane);
            if (steps.residual)
                z += load_as(type, steps.residual, job.offset + lane);
            z = activate(activation, steps.alpha, z);
            if (job.filters < CONVRIG_C0)
                z = keep_lanes(z, job.filters - lane);
            if (type == CONVRIG_F32 && job.stream)
                stream((float *)job.y + job.offset + lane, z);
            else
                store_as(type, job.y, job.offset + lane, z);
        }
    }
}

SPECIALISED void finish_block_with(uint64_t activation, const epilogue *steps,
                                   const block_of_sums *job)
{
    WITH_TYPE(finish_block_as, job->type, activation, *steps, *job);
}

/* Calls `function` with `activation` as a constant first argument. */
#define CASE(bit, function, ...)                                                                   \
    case bit:                                                                                      \
        function(bit, __VA_ARGS__);                                                                \
        break;
#define WITH_ACTIVATION(function, activation, ...)                                                 \
    switch (activation) {                                                                          \
        CASE(CONVRIG_RELU, function, __VA_ARGS__)                                                  \
        CASE(CONVRIG_RELU6, function, __VA_ARGS__)                                                 \
        CASE(CONVRIG_LEAKY_RELU, function, __VA_ARGS__)                                            \
        CASE(CONVRIG_SIGMOID, function, __VA_ARGS__)                                               \
        CASE(CONVRIG_TANH, function, __VA_ARGS__)                                                  \
        CASE(CONVRIG_SILU, function, __VA_ARGS__)                                                  \
        CASE(CONVRIG_GELU, function, __VA_ARGS__)                                                  \
        CASE(CONVRIG_GELU_TANH, function, __VA_ARGS__)                                             \
        CASE(CONVRIG_HARDSWISH, function, __VA_ARGS__)                                             \
        CASE(CONVRIG_MISH, function, __VA_ARGS__)                                                  \
    default:                                                                                       \
        function(0, __VA_ARGS__);                                                                  \
    }

/* A short tile repeats its last pixel, which must be finished only once. */
void ISA_NAME(finish_tile)(const product *job, int64_t first, int64_t pixels)
{
    WITH_ACTIVATION(finish_tile_with, job->fused->activation, *job->fused, job,
                    job->y_offsets + first, min(pixels, job->pixels - first))
}

void ISA_NAME(finish_block)(const epilogue *steps, const block_of_sums *job)
{
    WITH_ACTIVATION(finish_block_with, steps->activation, steps, job)
}

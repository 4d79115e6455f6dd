/* Conversions between the tensors' types and f32, and the table of this instruction set. */
#include "kernels/kernels.h"
#include "kernels/vector.h"

#include <string.h>

SPECIALISED void widen_as(uint64_t type, const void *x, const product *job, float *out,
                          int64_t stride)
{
    const int64_t pixels = job->pixels, *x_offsets = job->x_offsets;
    for (const step *at = job->steps; at < job->steps_end; out += at++->terms)
        for (int64_t first = 0; first < at->terms; first += CONVRIG_C0) {
            int64_t terms = min(at->terms - first, CONVRIG_C0);
            int64_t offset = at->x + first / CONVRIG_C0 * job->block_stride;
            /* Whole vectors from the middle of a block could end past the tensor. */
            bool by_vectors = offset % LANES == 0;
            for (int64_t i = 0; i < pixels; i++) {
                int64_t from = x_offsets[i] + offset;
                float *to = out + i * stride + first;
                if (by_vectors)
                    for (int64_t lane = 0; lane < terms; lane += LANES)
                        store(to + lane, load_as(type, x, from + lane));
                else
                    for (int64_t lane = 0; lane < terms; lane++)
                        to[lane] = convrig_load(type, x, from + lane);
            }
        }
}

static void widen(uint64_t type, const void *x, const product *job, float *out, int64_t stride)
{
    WITH_TYPE(widen_as, type, x, job, out, stride);
}

/* The lanes beyond the channels are overwritten by the next pixel. */
SPECIALISED void compact_lanes(uint64_t type, int lanes, const void *x, int64_t pixels,
                               int64_t channels, float *out)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < pixels; i++)
        for (int lane = 0; lane < lanes; lane += LANES) {
            vector value = load_as(type, x, i * CONVRIG_C0 + lane);
            memcpy(out + i * channels + lane, &value, (size_t)min(lanes, LANES) * sizeof(float));
        }
}

SPECIALISED void compact_as(uint64_t type, const void *x, int64_t pixels, int64_t channels,
                            float *out)
{
    if (channels <= COMPACT_CHANNELS / 2)
        compact_lanes(type, COMPACT_CHANNELS / 2, x, pixels, channels, out);
    else
        compact_lanes(type, COMPACT_CHANNELS, x, pixels, channels, out);
}

static void compact(uint64_t type, const void *x, int64_t pixels, int64_t channels, float *out)
{
    WITH_TYPE(compact_as, type, x, pixels, channels, out);
}

SPECIALISED void narrow_as(uint64_t type, void *y, int64_t y_step, const float *sums,
                           int64_t pixels)
{
    for (int64_t i = 0; i < pixels; i++)
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
            store_as(type, y, i * y_step + lane, load(sums + i * CONVRIG_C0 + lane));
}

static void narrow(uint64_t type, void *y, int64_t y_step, const float *sums, int64_t pixels)
{
    WITH_TYPE(narrow_as, type, y, y_step, sums, pixels);
}

/* The job is a copy, since a vector's store may alias anything. */
SPECIALISED void unfold_as(uint64_t type, folded_sums job)
{
    for (int64_t i = 0; i < job.outputs; job.sums += CONVRIG_C0)
        for (int64_t j = 0; j < job.fold && i < job.outputs; j++, i++) {
            vector sums = keep_lanes(load(job.sums + j * job.filters), job.filters);
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES, sums = (vector){0})
                if (type == CONVRIG_F32 && job.stream)
                    stream((float *)job.y + i * CONVRIG_C0 + lane, sums);
                else
                    store_as(type, job.y, i * CONVRIG_C0 + lane, sums);
        }
}

static void unfold(uint64_t type, const folded_sums *job)
{
    WITH_TYPE(unfold_as, type, *job);
}

static void fence(void)
{
    stream_fence();
}

const kernel_set ISA_NAME(kernels) = {
    .lanes = LANES,
    .panel_vectors = PANEL_VECTORS,

    .multiply = ISA_NAME(multiply),
    .multiply_patches = ISA_NAME(multiply_patches),
    .depthwise = ISA_NAME(depthwise),
    .widen = widen,
    .compact = compact,
    .narrow = narrow,
    .unfold = unfold,
    .finish_block = ISA_NAME(finish_block),
    .fence = fence,
    .transform_input = ISA_NAME(transform_input),
    .transform_output = ISA_NAME(transform_output),
};

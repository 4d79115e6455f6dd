/* Conversions between the tensors' types and f32, and the table of this instruction set. */
#include "kernels/bytes.h"
#include "kernels/kernels.h"

#include <string.h>

#define WITH_INPUT_TYPE(function, type, ...)                                                       \
    ((type) == CONVRIG_U8   ? function(CONVRIG_U8, __VA_ARGS__)                                    \
     : (type) == CONVRIG_S8 ? function(CONVRIG_S8, __VA_ARGS__)                                    \
                            : WITH_TYPE(function, type, __VA_ARGS__))

/* A vector of terms, from term `index` of x on. */
SPECIALISED vector load_widened(uint64_t type, narrow_input x, int64_t index)
{
    return type & INTEGERS ? load_s16_pairs(type, x.data, 2 * index, x.zero_point)
                           : load_as(type, x.data, index);
}

SPECIALISED void widen_as(uint64_t type, narrow_input x, const product *job, float *out,
                          int64_t stride)
{
    const int64_t pixels = job->pixels, *x_offsets = job->x_offsets;
    for (const step *at = job->steps; at < job->steps_end; out += at++->terms)
        for (int64_t first = 0; first < at->terms; first += CONVRIG_C0) {
            int64_t terms = min(at->terms - first, CONVRIG_C0);
            int64_t offset = at->x + first / CONVRIG_C0 * job->block_stride;
            /* Whole vectors from the middle of a block could end past the tensor. */
            int64_t skipped = offset % LANES;
            for (int64_t i = 0; i < pixels; i++) {
                float block[CONVRIG_C0], *to = out + i * stride + first;
                for (int64_t lane = 0; lane < skipped + terms; lane += LANES)
                    store((skipped ? block : to) + lane,
                          load_widened(type, x, x_offsets[i] + offset - skipped + lane));
                if (skipped)
                    memcpy(to, block + skipped, (size_t)terms * sizeof(float));
            }
        }
}

static void widen(narrow_input x, const product *job, float *out, int64_t stride)
{
    WITH_INPUT_TYPE(widen_as, x.type, x, job, out, stride);
}

/* Each pixel gets `bytes`, of which the next one overwrites those beyond `out_step`. */
SPECIALISED void compact_bytes(uint64_t type, bool widens, int bytes, narrow_input x,
                               int64_t pixels, int64_t out_step, char *out)
{
    const int64_t pixel_bytes = type == CONVRIG_F32 ? CACHE_LINE : CACHE_LINE / 2;
#pragma GCC unroll 4
    for (int64_t i = 0; i < pixels; i++) {
        if (!widens)
            memcpy(out + i * out_step, bytes_after(x.data, i * pixel_bytes), (size_t)bytes);
        for (int lane = 0; widens && lane * 4 < bytes; lane += LANES) {
            vector value = load_widened(type, x, i * CONVRIG_C0 + lane);
            memcpy(out + i * out_step + lane * 4, &value, (size_t)min(bytes, LANES * 4));
        }
    }
}

SPECIALISED void compact_as(uint64_t type, narrow_input x, bool widens, int64_t pixels,
                            int64_t channels, void *out)
{
    int64_t out_step = channels * (int64_t)convrig_type_size(type) * (widens ? 2 : 1);
    if (!widens && out_step <= 16)
        compact_bytes(type, false, 16, x, pixels, out_step, out);
    else if (out_step <= 16)
        compact_bytes(type, true, 16, x, pixels, out_step, out);
    else
        compact_bytes(type, true, 32, x, pixels, out_step, out);
}

static void compact(narrow_input x, bool widens, int64_t pixels, int64_t channels, void *out)
{
    WITH_INPUT_TYPE(compact_as, x.type, x, widens, pixels, channels, out);
}

static void unfold(const folded_sums *whole)
{
    /* Copied, since a vector's store may alias anything. */
    folded_sums job = *whole;
    for (int64_t i = 0; i < job.outputs; job.sums += CONVRIG_C0)
        for (int64_t j = 0; j < job.fold && i < job.outputs; j++, i++) {
            vector sums = keep_lanes(load(job.sums + j * job.filters), job.filters);
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES, sums = (vector){0})
                if (job.stream)
                    stream(job.y + i * CONVRIG_C0 + lane, sums);
                else
                    store(job.y + i * CONVRIG_C0 + lane, sums);
        }
}

static void fence(void)
{
    stream_fence();
}

const kernel_set ISA_NAME(kernels) = {
    .lanes = LANES,

    .depthwise = ISA_NAME(depthwise),
    .widen = widen,
    .compact = compact,
    .finish_tile = ISA_NAME(finish_tile),
    .unfold = unfold,
    .finish_block = ISA_NAME(finish_block),
    .fence = fence,
    .transforms = ISA_NAME(transforms),
};

/* Conversions between the tensors' types and f32, and the table of this instruction set. */
#include "kernels/kernels.h"
#include "kernels/vector.h"

SPECIALISED void widen_as(uint64_t type, const void *x, const int64_t *x_offsets, int64_t pixels,
                          const step *steps, const step *steps_end, float *out, int64_t stride)
{
    for (const step *at = steps; at < steps_end; out += at++->terms) {
        int64_t terms = at->terms, offset = at->x;
        /* Whole vectors from the middle of a block could end past the tensor. */
        bool by_vectors = offset % LANES == 0;
        for (int64_t i = 0; i < pixels; i++) {
            int64_t from = x_offsets[i] + offset;
            if (by_vectors)
                for (int64_t lane = 0; lane < terms; lane += LANES)
                    store(out + i * stride + lane, load_as(type, x, from + lane));
            else
                for (int64_t lane = 0; lane < terms; lane++)
                    out[i * stride + lane] = convrig_load(type, x, from + lane);
        }
    }
}

static void widen(uint64_t type, const void *x, const int64_t *x_offsets, int64_t pixels,
                  const step *steps, const step *steps_end, float *out, int64_t stride)
{
    WITH_TYPE(widen_as, type, x, x_offsets, pixels, steps, steps_end, out, stride);
}

SPECIALISED void narrow_as(uint64_t type, void *y, const int64_t *y_offsets, int64_t pixels,
                           const float *sums, const int64_t *sum_offsets, int64_t filters)
{
    for (int64_t i = 0; i < pixels; i++)
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
            store_as(type, y, y_offsets[i] + lane,
                     keep_lanes(load(sums + sum_offsets[i] + lane), filters - lane));
}

static void narrow(uint64_t type, void *y, const int64_t *y_offsets, int64_t pixels,
                   const float *sums, const int64_t *sum_offsets, int64_t filters)
{
    WITH_TYPE(narrow_as, type, y, y_offsets, pixels, sums, sum_offsets, filters);
}

static void fence(void)
{
    stream_fence();
}

const kernel_set ISA_NAME(kernels) = {
    .lanes = LANES,
    .panel_vectors = PANEL_VECTORS,

    .multiply = ISA_NAME(multiply),
    .depthwise = ISA_NAME(depthwise),
    .widen = widen,
    .narrow = narrow,
    .fence = fence,
    .transform_input = ISA_NAME(transform_input),
    .transform_output = ISA_NAME(transform_output),
};

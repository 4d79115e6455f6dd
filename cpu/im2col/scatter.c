/* From a tile's sums to its outputs. */
#include "im2col/copy.h"

#include "kernels/activations.h"

#include <convrig/eight_bit.h>

/* Some filters of one block, at pixels of a tile that lie evenly apart in the target. */
typedef struct {
    int64_t offset, step, pixels;
    int64_t k, filters;
    int64_t lanes; /* to write, with the pad lanes after the last filter */
} piece;

SPECIALISED vector finish(const sum_target *to, const piece *at, int lane, const float *sums,
                          vector residual)
{
    vector z = load(sums + lane) * load(to->scale + at->k + lane) + load(to->bias + at->k + lane);
    z = activate(to->problem->needs & CONVRIG_ACTIVATIONS, to->problem->alpha, z + residual);
    return keep_lanes(z, at->filters - lane);
}

SPECIALISED void write_vector(uint64_t type, const sum_target *to, int64_t offset, vector y)
{
    if (type == CONVRIG_F32 && to->stream)
        stream((float *)to->tensor + offset, y);
    else
        store_as(type, to->tensor, offset, y);
}

/* The target is a copy, since a vector's store may alias anything. */
SPECIALISED void write_blocks(uint64_t type, sum_target to, piece at, matrix sums)
{
    for (int64_t i = 0; i < at.pixels; i++, sums.data += sums.stride, at.offset += at.step)
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
            int64_t offset = at.offset + lane;
            vector y = finish(&to, &at, lane, sums.data,
                              to.residual ? load_as(type, to.residual, offset) : (vector){0});
            write_vector(type, &to, offset, y);
        }
}

/* Without a residual or an activation, the loop is short enough to keep up with memory. */
SPECIALISED void write_plain_blocks(uint64_t type, sum_target to, piece at, matrix sums)
{
    vector scale[BLOCK_VECTORS], bias[BLOCK_VECTORS];
    for (int v = 0; v < BLOCK_VECTORS; v++) {
        scale[v] = load(to.scale + at.k + v * LANES);
        bias[v] = load(to.bias + at.k + v * LANES);
    }
    for (int64_t i = 0; i < at.pixels; i++, sums.data += sums.stride, at.offset += at.step)
        for (int v = 0; v < BLOCK_VECTORS; v++)
            write_vector(type, &to, at.offset + v * LANES,
                         keep_lanes(load(sums.data + v * LANES) * scale[v] + bias[v],
                                    at.filters - v * LANES));
}

static void write_lanes(sum_target to, piece at, matrix sums)
{
    const int zero_point = (int)to.problem->zero_point_output;
    for (int64_t i = 0; i < at.pixels; i++, sums.data += sums.stride, at.offset += at.step) {
        float values[CONVRIG_C0] = {0};
        for (int64_t lane = 0; to.residual && lane < at.filters; lane++)
            values[lane] =
                (float)(convrig_load_any(to.type, to.residual, at.offset + lane) - zero_point);
        for (int lane = 0; lane < at.filters; lane += LANES)
            store(values + lane, finish(&to, &at, lane, sums.data, load(values + lane)));
        if (to.type & CONVRIG_8_BIT) {
            uint8_t *out = (uint8_t *)to.tensor + at.offset;
            for (int64_t lane = 0; lane < at.filters; lane++)
                out[lane] = (uint8_t)convrig_quantize(to.type, values[lane], zero_point);
            memset(out + at.filters, 0, (size_t)(at.lanes - at.filters));
        } else {
            for (int64_t lane = 0; lane < at.lanes; lane++)
                convrig_store(to.type, to.tensor, at.offset + lane, values[lane]);
        }
    }
}

static void write_integers(const sum_target *to, piece at, matrix sums)
{
    const int64_t lowest = to->problem->needs & CONVRIG_RELU ? 0 : INT32_MIN;
    int32_t *out = (int32_t *)to->tensor + at.offset;
    for (int64_t i = 0; i < at.pixels; i++, sums.data += sums.stride, out += at.step) {
        int32_t values[CONVRIG_C0];
        memcpy(values, sums.data, sizeof values);
        for (int64_t lane = 0; lane < at.lanes; lane++)
            out[lane] = lane < at.filters ? (int32_t)max(values[lane], lowest) : 0;
    }
}

static void write_piece(const sum_target *to, piece at, matrix sums)
{
    if (to->type == CONVRIG_S32)
        write_integers(to, at, sums);
    else if (to->type & CONVRIG_8_BIT || at.lanes < CONVRIG_C0)
        write_lanes(*to, at, sums);
    else if (to->residual || to->problem->needs & CONVRIG_ACTIVATIONS)
        WITH_TYPE(write_blocks, to->type, *to, at, sums);
    else
        WITH_TYPE(write_plain_blocks, to->type, *to, at, sums);
}

void ISA_NAME(scatter)(const sum_target *to, const tile *at, matrix sums)
{
    const pass_axis *deep = &to->shape->deep, *down = &to->shape->down,
                    *across = &to->shape->across;
    const int64_t block = block_lanes(to->type), filters = to->shape->filters;
    int64_t plane = down->target_size * across->target_size * block;
    int64_t pixels = down->outputs * across->outputs;
    int64_t even = down->target_step == 1 && across->target_step == 1 ? pixels : across->outputs;
    piece each = {.step = across->target_step * block};
    for (int64_t pixel = at->pixels.begin; pixel < at->pixels.end; pixel += each.pixels) {
        int64_t n = pixel / pixels / deep->outputs, o = pixel / pixels % deep->outputs;
        int64_t image = n * deep->target_size + deep->first_target + o * deep->target_step;
        int64_t h = down->first_target + pixel % pixels / across->outputs * down->target_step;
        int64_t w = across->first_target + pixel % across->outputs * across->target_step;
        int64_t first =
            image * ceil_div(filters, block) * plane + (h * across->target_size + w) * block;
        each.pixels = min(at->pixels.end - pixel, even - pixel % even);
        for (int64_t k = at->filters.begin; k < at->filters.end; k += each.filters) {
            each.k = k;
            each.filters = min(CONVRIG_C0 - k % CONVRIG_C0, at->filters.end - k);
            each.lanes = k + each.filters == filters ? block - k % block : each.filters;
            each.offset = first + k / block * plane + k % block;
            write_piece(to, each, (matrix){sums.data + (k - at->filters.begin), sums.stride});
        }
        sums.data += each.pixels * sums.stride;
    }
    if (to->stream)
        stream_fence();
}

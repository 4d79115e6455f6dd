#include "tensor/zeros.h"

#include "base/numbers.h"

typedef enum { WHOLE_OUTER, PLANE, CHANNEL, BLOCK_OF_PLANES, ROW, TILE, PIXEL, LANES, SLICE } piece;

enum { ONE_IN = 8, TILE_SIDE = 8 };

/* A piece that is the only one along its axis is spared, or small tensors would often be all zero.
 */
static bool is_zero(uint64_t key, piece kind, bool one_of_several, int64_t outer, int64_t index)
{
    return one_of_several &&
           random_at(random_at(key + kind, (uint64_t)outer), (uint64_t)index) % ONE_IN == 0;
}

static bool pixel_is_zero(const tensor *t, uint64_t key, const pixel_run *run, int64_t pixel)
{
    int64_t height = t->dims[AXIS_ROW], width = t->dims[AXIS_COLUMN];
    int64_t row = pixel / width, outer = run->outer;
    int64_t tile = row / TILE_SIDE * width + pixel % width / TILE_SIDE;
    int64_t lanes = pixel * convrig_blocks(t->dims[1]) + run->channel / CONVRIG_C0;
    return is_zero(key, ROW, height > 1, outer, row) ||
           is_zero(key, TILE, max64(height, width) > TILE_SIDE, outer, tile) ||
           is_zero(key, PIXEL, width > 1, outer, pixel) ||
           is_zero(key, LANES, t->dims[1] > CONVRIG_C0, outer, lanes);
}

void zeros_scatter(const tensor *t, uint64_t key, const pixel_block *block, float *values)
{
    const pixel_run *run = &block->first;
    int64_t channels = block->channels, outer = run->outer;
    int64_t slice = run->pixel / (t->dims[AXIS_ROW] * t->dims[AXIS_COLUMN]);
    bool all =
        is_zero(key, SLICE, t->dims[AXIS_DEPTH] > 1, outer, slice) ||
        is_zero(key, WHOLE_OUTER, t->dims[0] > 1, outer, 0) ||
        is_zero(key, BLOCK_OF_PLANES, t->dims[1] > CONVRIG_C0, outer, run->channel / CONVRIG_C0);
    bool planes[CONVRIG_C0];
    for (int64_t lane = 0; lane < channels; lane++)
        planes[lane] = is_zero(key, PLANE, t->dims[1] > 1, outer, run->channel + lane) ||
                       is_zero(key, CHANNEL, t->dims[1] > 1, 0, run->channel + lane);
    for (int64_t i = 0; i < run->length; i++) {
        bool pixel = all || pixel_is_zero(t, key, run, run->pixel + i);
        for (int64_t lane = 0; lane < channels; lane++)
            values[i * channels + lane] = (pixel | planes[lane]) ? 0 : values[i * channels + lane];
    }
}

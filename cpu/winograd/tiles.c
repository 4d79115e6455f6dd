#include "winograd/tiles.h"

#include <math.h>
#include <stdlib.h>

/* Rough costs on a core with AVX-512. They need only put the few best tiles first. */
static const double MULTIPLY_ADDS_A_CYCLE = 32, CYCLES_A_POINT = 6, WEIGHTS_A_CYCLE = 1.5;
static const double TILES_A_READING = 48; /* of the weights */
static const double MAX_WEIGHTS = 0x1p26;

typedef struct {
    tile_shape tile;
    double cycles;
} estimate;

tile_shape tile_with_points(const pass *shape, int down, int across)
{
    return (tile_shape){axis_with_points(shape->deep, 1), axis_with_points(shape->down, down),
                        axis_with_points(shape->across, across)};
}

/* Of one tap. Narrow groups fill their vectors with zeros. */
static double tap_weights(const pass *shape)
{
    int64_t channels = shape->channels / shape->groups;
    return (double)round_up(shape->filters, CONVRIG_C0) *
           (double)(shape->groups > 1 ? max(channels, CONVRIG_C0) : channels);
}

static double winograd_cycles(const pass *shape, const tile_shape *tile)
{
    if (!tile->down.tiles || !tile->across.tiles || tile_phases(tile) > MAX_INPUT_PHASES)
        return INFINITY;
    bool shared = phases_share_block(shape, tile);
    double tiles = (double)tile_count(shape, tile);
    double weights = tap_weights(shape) *
                     (double)(shared ? tile_points(tile) * tile_phases(tile)
                                     : axis_products(&tile->deep) * axis_products(&tile->down) *
                                           axis_products(&tile->across));
    int64_t blocks = convrig_blocks(shape->channels) * (shared ? 2 : tile_phases(tile)) +
                     convrig_blocks(shape->filters);
    double readings = fmax(1, tiles / TILES_A_READING);
    if (weights > MAX_WEIGHTS)
        return INFINITY;
    return tiles * (weights / MULTIPLY_ADDS_A_CYCLE +
                    CYCLES_A_POINT * (double)(tile_points(tile) * blocks)) +
           readings * weights / WEIGHTS_A_CYCLE;
}

static int by_cycles(const void *a, const void *b)
{
    double first = ((const estimate *)a)->cycles, second = ((const estimate *)b)->cycles;
    return (first > second) - (first < second);
}

double choose_tile(const pass *shape, int rank, tile_shape *chosen)
{
    estimate all[MAX_POINTS * MAX_POINTS];
    int count = 0;
    for (int down = 1; down <= MAX_POINTS; down++)
        for (int across = 1; across <= MAX_POINTS; across++) {
            const tile_shape tile = tile_with_points(shape, down, across);
            /* Where the axes are alike, so are the times of a tile and of its transpose. */
            bool is_twin = down > across && tile.down.of.taps == tile.across.of.taps &&
                           tile.down.of.outputs == tile.across.of.outputs &&
                           tile.down.of.stride == tile.across.of.stride &&
                           tile.down.of.dilation == tile.across.of.dilation;
            all[count] = (estimate){tile, winograd_cycles(shape, &tile)};
            count += all[count].cycles < INFINITY && !is_twin;
        }
    if (!count)
        return INFINITY;
    qsort(all, (size_t)count, sizeof *all, by_cycles);
    *chosen = all[min(rank, count - 1)].tile;
    return all[min(rank, count - 1)].cycles;
}

double direct_cycles(const pass *shape)
{
    double outputs = (double)shape->n *
                     (double)(shape->deep.outputs * shape->down.outputs * shape->across.outputs);
    return (outputs / MULTIPLY_ADDS_A_CYCLE + 1 / WEIGHTS_A_CYCLE) * tap_weights(shape) *
           (double)pass_taps(shape);
}

/* Ranks the tiles that a pass could use by an estimate of their time. */
#ifndef CPU_WINOGRAD_TILES_H
#define CPU_WINOGRAD_TILES_H

#include "winograd/plan.h"

tile_shape tile_with_points(const pass *shape, int down, int across);

/* `rank` counts from 0, and past the last tile gives that one. Returns the estimated cycles, which
 * are infinite if no tile suits the pass. */
double choose_tile(const pass *shape, int rank, tile_shape *chosen);

/* The same estimate for the direct method, in f32. */
double direct_cycles(const pass *shape);

#endif

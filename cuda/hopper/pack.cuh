/* Packs the weights as shared memory will hold them, so that each step needs one bulk copy. The
 * layout is [column tile][step][slice of the stage][column][16 channels], swizzled. Slices and
 * columns past the end are zero. */
#ifndef CUDA_HOPPER_PACK_CUH
#define CUDA_HOPPER_PACK_CUH

#include "hopper/schedule.cuh"

/* Which channel of a block is which term of a k16 step. */
enum class TermOrder {
    natural,
    /* Lane t of a quad holds terms 2t, 2t+1, 2t+8 and 2t+9 of A. If those are channels 4t to 4t+3,
     * it loads them from NC1HWC0 in one piece. */
    four_to_a_lane,
};

const char *pack_for_tiles(const Geometry &geometry, const Schedule &schedule,
                           const TileShape &shape, TermOrder order, const void *w, void *packed,
                           void *stream);

#endif

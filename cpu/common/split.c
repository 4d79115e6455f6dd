#include "common/split.h"

#include <math.h>

enum { SHORTEST_TILE = 4 }; /* a tile of fewer pixels is no faster */

/* Threads differ a little in speed, and the slowest runs its last item alone. This is the allowance
 * for that, in items. */
static const double STRAGGLING_ITEMS = 0.1;

static double time_of(const split_request *request, const split *cut, int threads)
{
    double pixels = (double)max(split_max_pixels(cut), SHORTEST_TILE);
    double blocks = (double)split_max_blocks(cut);
    double item = pixels * blocks + pixels * request->pixel_cost + blocks * request->block_cost;
    double rounds = (double)ceil_div(split_items(cut), threads);
    return item * (threads > 1 ? rounds + STRAGGLING_ITEMS : rounds);
}

split split_choose(const split_request *request, int threads)
{
    int64_t blocks = convrig_blocks(request->filters);
    split least = {request->pixels, ceil_div(request->pixels, request->max_pixels),
                   request->filters, ceil_div(blocks, convrig_blocks(request->max_filters))};
    split best = least, cut = least;
    double best_time = INFINITY;
    int64_t max_chunks = min(least.chunks + 2 * threads, request->pixels);
    int64_t max_spans = min(least.spans + 2 * threads, blocks);
    for (cut.chunks = least.chunks; cut.chunks <= max_chunks; cut.chunks++)
        for (cut.spans = least.spans; cut.spans <= max_spans; cut.spans++) {
            double time = time_of(request, &cut, threads);
            if (time < best_time) {
                best = cut;
                best_time = time;
            }
        }
    return best;
}

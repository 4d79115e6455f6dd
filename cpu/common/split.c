#include "common/split.h"

#include <math.h>

enum { SHORTEST_TILE = 4 }; /* fewer pixels take as long */

/* Threads do not run at quite one speed, and the last item cannot be shared. */
static const double STRAGGLING_ITEMS = 0.1;

static double time_of(const split_request *request, const split *cut, int threads)
{
    double pixels = (double)larger(split_most_pixels(cut), SHORTEST_TILE);
    double blocks = (double)split_most_blocks(cut);
    double item = pixels * blocks + pixels * request->pixel_cost + blocks * request->block_cost;
    double rounds = (double)parts(split_items(cut), threads);
    return item * (threads > 1 ? rounds + STRAGGLING_ITEMS : rounds);
}

split split_choose(const split_request *request, int threads)
{
    int64_t blocks = convrig_blocks(request->filters);
    split least = {request->pixels, parts(request->pixels, request->most_pixels), request->filters,
                   parts(blocks, convrig_blocks(request->most_filters))};
    split best = least, cut = least;
    double best_time = INFINITY;
    int64_t most_chunks = smaller(least.chunks + 2 * threads, request->pixels);
    int64_t most_spans = smaller(least.spans + 2 * threads, blocks);
    for (cut.chunks = least.chunks; cut.chunks <= most_chunks; cut.chunks++)
        for (cut.spans = least.spans; cut.spans <= most_spans; cut.spans++) {
            double time = time_of(request, &cut, threads);
            if (time < best_time) {
                best = cut;
                best_time = time;
            }
        }
    return best;
}

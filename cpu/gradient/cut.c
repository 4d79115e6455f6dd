#include "gradient/cut.h"

#include <math.h>

/* The fewest groups whose channels fill whole blocks. */
static int64_t group_unit(const gradient_plan *plan)
{
    int64_t groups = 1;
    while (groups * plan->channels % CONVRIG_C0 && sums_by_lane(plan))
        groups *= 2;
    return groups;
}

static range piece(int64_t total, int64_t unit, int64_t pieces, int64_t index)
{
    range units = partition(ceil_div(total, unit), pieces, index % pieces);
    return (range){units.begin * unit, min(units.end * unit, total)};
}

dw_part part_at(const gradient_plan *plan, int64_t index)
{
    const gradient_cut *cut = &plan->cut;
    dw_part part;
    part.filters = piece(plan->filters, CONVRIG_C0, cut->filters, index);
    index /= cut->filters;
    part.taps = piece(plan->taps, plan->tile_taps, cut->taps, index);
    index /= cut->taps;
    part.channels = piece(plan->channels, CONVRIG_C0, cut->channels, index);
    index /= cut->channels;
    part.groups = piece(plan->problem.groups, group_unit(plan), cut->groups, index);
    return part;
}

/* A vector of channels is a vector of sums, so each lies in the lane that it has in x. */
static sum_layout lay_out_sums(const gradient_plan *plan, const dw_part *largest)
{
    int64_t groups = length(largest->groups), taps = length(largest->taps);
    int64_t channels = length(largest->channels), filters = length(largest->filters);
    sum_layout sums = {.channel = 1};
    if (plan->path == STEM_PATH) {
        sums = (sum_layout){.filter = 1, .channel = round_up(filters, CONVRIG_C0)};
        sums.tap = channels * sums.channel;
        sums.size = taps * sums.tap;
    } else if (sums_by_lane(plan)) {
        sums.group = channels;
        sums.filter = round_up(groups * channels, CONVRIG_C0);
        sums.tap = round_up(filters, plan->tile_filters) * sums.filter;
        sums.size = round_up(taps, plan->tile_taps) * sums.tap;
    } else {
        int64_t shift = plan->problem.groups > 1 ? plan->channels % CONVRIG_C0 : 0;
        sums.filter = round_up(channels, CONVRIG_C0) + (shift ? CONVRIG_C0 : 0);
        /* The points are read together, so they must not share cache sets. */
        sums.tap = filters * sums.filter + (plan->path == WINOGRAD_PATH ? CONVRIG_C0 : 0);
        sums.group = taps * sums.tap + shift;
        sums.size = groups * sums.group;
    }
    /* A block before them for the first group's shift, and one after for loads that overrun. */
    sums.size = round_up(sums.size, CONVRIG_C0) + 2 * CONVRIG_C0;
    return sums;
}

int64_t sum_offset(const gradient_plan *plan, const dw_part *part, int64_t group, int64_t tap,
                   int64_t channel, int64_t filter)
{
    const sum_layout *sums = &plan->sums;
    return part->groups.begin * plan->channels % CONVRIG_C0 +
           (group - part->groups.begin) * sums->group + (tap - part->taps.begin) * sums->tap +
           (channel - part->channels.begin) * sums->channel +
           (filter - part->filters.begin) * sums->filter;
}

/* In cycles. */
#define LINE_COST 3.0        /* to bring in a line of x or dy, beside the products */
#define RUN_COST 30.0        /* to list a run */
#define SUM_LINE_COST 12.0   /* to add up a line of sums that another core wrote */
#define TRANSFORM_COST 150.0 /* of a vector of a tile */
#define ITEM_COST 2000.0
#define BARRIER_COST 5000.0

/* The cost of one pixel of a part, but for bringing in its lines. */
static double pixel_cost(const gradient_plan *plan, const dw_part *part)
{
    double taps = (double)length(part->taps), filters = (double)length(part->filters);
    double vectors = (double)length(part->channels) / plan->kernels->lanes;
    double products = (double)length(part->groups) * taps * vectors * filters / 2;
    /* The stem path copies its rows of x for each part, and a narrow tile loads more. */
    if (plan->path == STEM_PATH)
        return products * (filters > plan->kernels->lanes ? 1 : 1.15) + taps * ceil(vectors) / 2;
    if (!sums_by_lane(plan))
        products *= (vectors > 2 ? 1 : vectors > 1 ? 1.03 : 1.15) + 2 / filters;
    if (plan->path == WINOGRAD_PATH)
        return products + TRANSFORM_COST * (double)length(part->groups) *
                              (vectors + filters / plan->kernels->lanes);
    double runs = taps / plan->tile_taps / (double)min(plan->across.outputs, plan->chunk_pixels);
    return products + (plan->path == DEPTHWISE_PATH ? 0 : RUN_COST * runs);
}

static double estimate(const gradient_plan *plan, cache_sizes caches, int threads)
{
    const dw_part part = part_at(plan, 0);
    const gradient_cut *cut = &plan->cut;
    double sum_bytes = (double)lay_out_sums(plan, &part).size * sizeof(float);
    int64_t groups = length(part.groups);
    double lines = (double)(convrig_blocks(groups * length(part.channels)) * new_pixels(plan)) +
                   (double)convrig_blocks(groups * length(part.filters));
    double item =
        ITEM_COST + sum_bytes / CACHE_LINE * LINE_COST +
        (double)ceil_div(plan->pixels, cut->spans) * (pixel_cost(plan, &part) + LINE_COST * lines);

    /* The sums and a chunk's inputs should leave room in level 2 for the next chunk. */
    double held = sum_bytes;
    if (plan->path == DENSE_PATH || plan->path == WINOGRAD_PATH)
        held +=
            lines / (double)groups * (double)(plan->tile_taps * plan->chunk_pixels) * CACHE_LINE;
    item *= fmax(1, sqrt(2 * held / (double)caches.level2));

    int64_t items = cut_parts(cut) * cut->spans;
    double time = item * ((double)ceil_div(items, threads) + (threads > 1 ? plan->straggling : 0));
    if (cut->spans > 1)
        time += BARRIER_COST + (double)items * sum_bytes / CACHE_LINE * SUM_LINE_COST / threads;
    return time;
}

/* The next number of pieces to try: each up to 8, then a quarter more, and `most`. */
static int64_t more_pieces(int64_t pieces, int64_t most)
{
    return pieces == most ? most + 1 : min(pieces + max(1, pieces / 4), most);
}

/* For each thread, once the pixels are cut and so every item keeps its sums. */
enum { MAX_ITEMS = 8, MAX_KEPT_FLOATS = 1 << 21 };

typedef struct {
    gradient_cut cut;
    double time;
} best_cut;

static void try_spans(gradient_plan *plan, cache_sizes caches, int threads, best_cut *best)
{
    int64_t parts = cut_parts(&plan->cut), tried = 0;
    const dw_part largest = part_at(plan, 0);
    int64_t most = min(MAX_ITEMS, MAX_KEPT_FLOATS / lay_out_sums(plan, &largest).size);
    for (int64_t each = 0; each <= (threads > 1 ? most : 0); each++) {
        plan->cut.spans = clamp(each * threads / parts, 1, plan->pixels);
        if (plan->cut.spans == tried)
            continue;
        tried = plan->cut.spans;
        double time = estimate(plan, caches, threads);
        if (time < best->time)
            *best = (best_cut){plan->cut, time};
    }
}

void cut_choose(gradient_plan *plan, cache_sizes caches, int threads)
{
    bool lanewise = sums_by_lane(plan);
    int64_t groups = ceil_div(plan->problem.groups, group_unit(plan));
    int64_t channels = lanewise || plan->path == STEM_PATH ? 1 : convrig_blocks(plan->channels);
    int64_t filters = lanewise ? 1 : convrig_blocks(plan->filters);
    gradient_cut *cut = &plan->cut;
    cut->taps =
        plan->path == STEM_PATH || plan->path == DEPTHWISE_PATH
            ? 1
            : ceil_div(ceil_div(plan->taps, plan->tile_taps), MAX_PART_TAPS / plan->tile_taps);
    best_cut best = {{1, cut->taps, 1, 1, 1}, INFINITY};
    for (cut->groups = 1; cut->groups <= groups; cut->groups = more_pieces(cut->groups, groups))
        for (cut->channels = 1; cut->channels <= channels;
             cut->channels = more_pieces(cut->channels, channels))
            for (cut->filters = 1; cut->filters <= filters;
                 cut->filters = more_pieces(cut->filters, filters))
                try_spans(plan, caches, threads, &best);
    *cut = best.cut;
    const dw_part largest = part_at(plan, 0);
    plan->sums = lay_out_sums(plan, &largest);
}

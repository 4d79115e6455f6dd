#include "im2col/tiling.h"

#include <convrig/layout.h>

/* OpenBLAS's x86 kernels take the pixels twelve at a time, and are slower on a remainder. They take
 * 320 terms at a time. */
enum { PIXEL_MULTIPLE = 12, MAX_TERMS = 320, MAX_FILTERS = 512 };
_Static_assert(MAX_TERMS * 255 * 128 <= 1 << 24, "a step of an integer sum must be exact in f32");

/* The most groups that fit one block of lanes and divide the groups evenly. */
static int64_t groups_to_merge(const pass *shape)
{
    int64_t merged = CONVRIG_C0 / (shape->channels / shape->groups);
    while (merged > 1 && shape->groups % merged)
        merged--;
    return merged > 1 ? merged : 1;
}

static int64_t even_step(int64_t total, int64_t count)
{
    return round_up(ceil_div(max(total, 1), max(count, 1)), CONVRIG_C0);
}

static tiling merge_groups(const pass *shape, cache_sizes caches)
{
    tiling cut = {.shape = *shape, .pixel_tiles = 1, .filter_tiles = 1, .term_tiles = 1};
    cut.depthwise =
        shape->groups > 1 && shape->groups == shape->channels && shape->groups == shape->filters;
    cut.groups =
        cut.depthwise ? convrig_blocks(shape->groups) : shape->groups / groups_to_merge(shape);
    cut.channels = cut.depthwise ? CONVRIG_C0 : shape->channels / cut.groups;
    cut.filters = cut.depthwise ? CONVRIG_C0 : shape->filters / cut.groups;
    cut.pixels = shape->n * shape->deep.outputs * shape->down.outputs * shape->across.outputs;
    cut.terms = cut.channels * pass_taps(shape);
    cut.term_step = even_step(cut.terms, ceil_div(cut.terms, min(MAX_TERMS, caches.level2 / 64)));
    return cut;
}

/* Patches that outgrow level 2 are slow to pack, but with fewer pixels sgemm spends longer packing
 * weights. Depthwise patches are read only once, so they are kept smaller. */
static int64_t max_pixels(const tiling *cut, cache_sizes caches)
{
    int64_t bytes = cut->depthwise ? caches.level1 * 2 : caches.level2 * 3 / 4;
    int64_t pixels = bytes / (cut->term_step * (int64_t)sizeof(float));
    return clamp(pixels / PIXEL_MULTIPLE * PIXEL_MULTIPLE, PIXEL_MULTIPLE, MAX_PIXELS);
}

tiling tiling_choose(const pass *shape, cache_sizes caches, int threads)
{
    tiling cut = merge_groups(shape, caches);
    int64_t pixel_tiles = ceil_div(cut.pixels, max_pixels(&cut, caches));
    int64_t filter_tiles = ceil_div(cut.filters, MAX_FILTERS);
    /* Cut the longer side further, until the tiles divide evenly among the threads or each thread
     * has many. */
    for (;;) {
        int64_t tiles = cut.groups * pixel_tiles * filter_tiles;
        int64_t pixels = cut.pixels / pixel_tiles, filters = cut.filters / filter_tiles;
        if (tiles % threads == 0 || tiles >= 16 * threads || (pixels < 32 && filters < 32))
            break;
        if (pixels >= filters)
            pixel_tiles++;
        else
            filter_tiles++;
    }
    int64_t multiples = ceil_div(cut.pixels, PIXEL_MULTIPLE);
    cut.pixel_tiles = min(pixel_tiles, multiples);
    cut.pixel_step = ceil_div(multiples, cut.pixel_tiles) * PIXEL_MULTIPLE;
    cut.filter_step = even_step(cut.filters, filter_tiles);
    cut.filter_tiles = ceil_div(cut.filters, cut.filter_step);
    return cut;
}

tiling tiling_choose_for_weights(const pass *shape, cache_sizes caches, int threads)
{
    tiling cut = merge_groups(shape, caches);
    cut.pixel_step = min(max_pixels(&cut, caches), cut.pixels);
    cut.filter_step = even_step(cut.filters, ceil_div(cut.filters, MAX_FILTERS));
    cut.filter_tiles = ceil_div(cut.filters, cut.filter_step);
    cut.term_tiles = ceil_div(cut.terms, cut.term_step);
    /* If dw has too few parts for the threads, cut the pixels too. Each cut costs a copy of dw. */
    int64_t tiles = tiling_count(&cut), most = min(4 * threads / tiles, cut.pixels / 48);
    for (int64_t count = 2; count <= most; count++)
        if (ceil_div(tiles * count, threads) * cut.pixel_tiles <
            ceil_div(tiles * cut.pixel_tiles, threads) * count)
            cut.pixel_tiles = count;
    return cut;
}

int64_t tiling_count(const tiling *cut)
{
    return cut->groups * cut->pixel_tiles * cut->filter_tiles * cut->term_tiles;
}

tile tiling_at(const tiling *cut, int64_t index)
{
    /* Tiles differ by one multiple at most, so no thread is left with a short last one. */
    range multiples = partition(ceil_div(cut->pixels, PIXEL_MULTIPLE), cut->pixel_tiles,
                                index % cut->pixel_tiles);
    index /= cut->pixel_tiles;
    int64_t term = index % cut->term_tiles * cut->term_step;
    index /= cut->term_tiles;
    int64_t group = index / cut->filter_tiles, group_start = group * cut->filters;
    int64_t filter = group_start + index % cut->filter_tiles * cut->filter_step;
    int64_t group_end = min(group_start + cut->filters, cut->shape.filters);
    return (tile){
        group * cut->channels,
        {filter, min(filter + cut->filter_step, group_end)},
        {multiples.begin * PIXEL_MULTIPLE, min(multiples.end * PIXEL_MULTIPLE, cut->pixels)},
        {term, cut->term_tiles > 1 ? min(term + cut->term_step, cut->terms) : cut->terms}};
}

range own_terms(const tiling *cut, const tile *at, int64_t k, int64_t tap, int64_t *channel)
{
    const pass *shape = &cut->shape;
    int64_t channels = shape->channels / shape->groups,
            group = k / (shape->filters / shape->groups);
    int64_t first = tap * cut->channels + group * channels - at->first_channel;
    range own = {max(first, at->terms.begin), min(first + channels, at->terms.end)};
    *channel = own.begin - first;
    return own;
}

/* Cuts a problem's correlations into tiles, and divides the tiles among the threads. */
#include "plain_form.h"
#include "tile.h"

#include <stdlib.h>

/* A smaller tile would lose more time to gathering and packing than another thread would gain. */
enum { MIN_PIXELS = 32, MIN_FILTERS = 24 };

typedef struct {
    int64_t total, count, unit;
} split;

static int64_t ceil_div(int64_t total, int64_t size)
{
    return (total + size - 1) / size;
}

/* Pieces are whole units long, and their lengths differ by one unit at most. */
static int64_t piece_start(split along, int64_t index)
{
    int64_t units = ceil_div(along.total, along.unit), each = units / along.count;
    int64_t longer = units % along.count;
    int64_t start = (index * each + (index < longer ? index : longer)) * along.unit;
    return start < along.total ? start : along.total;
}

/* Adds tiles until the last round of them leaves few threads idle. */
static void balance(int64_t groups, split *pixels, split *filters, int threads)
{
    for (;;) {
        int64_t tiles = groups * pixels->count * filters->count;
        if (16 * tiles >= 15 * ceil_div(tiles, threads) * threads)
            return;
        int64_t width = pixels->total / (pixels->count + 1);
        int64_t height = filters->total / (filters->count + 1);
        if (width >= MIN_PIXELS && (width >= height || width >= TILE_PIXELS / 2))
            pixels->count++;
        else if (height >= MIN_FILTERS)
            filters->count++;
        else
            return;
    }
}

/* Every thread of the OpenMP team must call it. */
static void compute_tiles(tile_function *compute, const correlation *job, tile_scratch *scratch,
                          int threads)
{
    int64_t all_pixels =
        job->images * job->slices.outputs * job->rows.outputs * job->columns.outputs;
    if (!all_pixels)
        return;
    split pixels = {all_pixels, ceil_div(all_pixels, TILE_PIXELS), PIXEL_STEP};
    split filters = {job->filters, 1, FILTER_STEP};
    balance(job->groups, &pixels, &filters, threads);
    int64_t tiles = job->groups * pixels.count * filters.count;
/* Neighbouring tiles write the same cache lines, so a thread takes many in a row. */
#pragma omp for schedule(dynamic, 1 + tiles / threads / 32)
    for (int64_t index = 0; index < tiles; index++) {
        int64_t down = index % filters.count, across = index / filters.count % pixels.count;
        tile at = {.group = index / filters.count / pixels.count,
                   .first_filter = piece_start(filters, down),
                   .first_pixel = piece_start(pixels, across)};
        at.filters = piece_start(filters, down + 1) - at.first_filter;
        at.pixels = piece_start(pixels, across + 1) - at.first_pixel;
        if (scratch)
            compute(job, &at, scratch);
    }
}

/* Sets every output to what it is if no tap reaches it. Every thread of the team must call it. */
static void fill_gaps(const plain_form *plain, double *out)
{
    const convrig_problem *p = &plain->problem;
    int64_t pixels = p->d * p->h * p->w;
#pragma omp for
    for (int64_t plane = 0; plane < p->n * p->c; plane++) {
        double value = plain_form_epilogue(plain, plane % p->c, 0);
        for (int64_t i = 0; i < pixels; i++)
            out[plane * pixels + i] = value;
    }
}

bool reference_fast_with(tile_function *compute, const convrig_problem *problem,
                         const reference_inputs *in, double *out, int threads)
{
    const plain_form plain = plain_form_of(problem, in);
    bool allocated = true;
#pragma omp parallel num_threads(threads) reduction(&& : allocated)
    {
        tile_scratch *scratch = aligned_alloc(_Alignof(tile_scratch), sizeof *scratch);
        allocated = scratch != NULL;
        if (correlations_leave_gaps(&plain.problem))
            fill_gaps(&plain, out);
        for (int64_t index = 0; index < correlation_count(&plain.problem); index++) {
            correlation job = correlation_at(&plain.problem, &plain.in, out, index);
            compute_tiles(compute, &job, scratch, threads);
        }
        free(scratch);
    }
    return allocated;
}

int tile_variants(tile_function *variants[3])
{
    int count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        variants[count++] = compute_tile_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        variants[count++] = compute_tile_avx2;
#endif
    variants[count++] = compute_tile_portable;
    return count;
}

bool reference_fast(const convrig_problem *problem, const reference_inputs *in, double *out,
                    int threads)
{
    tile_function *variants[3];
    tile_variants(variants);
    return reference_fast_with(variants[0], problem, in, out, threads);
}

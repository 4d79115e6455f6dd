/* The loop over a panel's tiles, in each shape that the micro-kernel is compiled in. */
#include "kernels/tile.h"

enum { LINE_PAIR = 2 * CACHE_LINE, MAX_BYTES_A_BLOCK = 16 * CACHE_LINE };

/* The next pixel to compute, and the memory that is left to prefetch. */
typedef struct {
    int64_t pixel;
    const void *upcoming, *upcoming_end;
    int64_t bytes_a_block; /* of it, with each block of terms */
} progress;

/* What one tile prefetches. */
typedef struct {
    bool anything;
    int64_t x_ahead; /* bytes from each block of its inputs */
    int64_t bytes_a_block;
} prefetching;

/* `x_ahead` is the distance to the next tile's inputs. If it is 0 and other memory is being
 * prefetched, the tile's own next block of inputs is prefetched in their place. */
SPECIALISED prefetching start_prefetching(const product *job, const progress *at, int64_t x_ahead)
{
    if (__builtin_expect(at->upcoming >= at->upcoming_end, 1))
        return (prefetching){x_ahead != 0, x_ahead, 0};
    return (prefetching){true, x_ahead ? x_ahead : job->block_stride * 4, at->bytes_a_block};
}

/* The loop has one copy with prefetches and one without. When another hardware thread uses the same
 * core, even a needless prefetch costs time. */
SPECIALISED void add_step(form is, tile *now, const product *job, const step *terms,
                          prefetching prefetch, progress *at)
{
    const int64_t block_floats = BLOCK_TERMS * is.vectors * LANES;
    const int64_t block_bytes = job->block_stride * 4;
    const float *w = job->w + terms->term * is.vectors * LANES;
    const float *blocks_end = w + (terms->terms & -BLOCK_TERMS) * is.vectors * LANES;
    int64_t bytes = terms->x * 4;
    if (__builtin_expect(prefetch.anything, 0)) {
        const void *upcoming = at->upcoming;
        for (; w < blocks_end; w += block_floats, bytes += block_bytes) {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            prefetch_inputs(is, now, bytes + prefetch.x_ahead);
            NOT_UNROLLED
            for (const void *end = bytes_after(upcoming, prefetch.bytes_a_block); upcoming < end;
                 upcoming = bytes_after(upcoming, LINE_PAIR)) {
                prefetch_far_ahead(upcoming);
                prefetch_far_ahead(bytes_after(upcoming, CACHE_LINE));
            }
            add_terms(is, now, BLOCK_TERMS, bytes, w);
        }
        at->upcoming = upcoming;
        if (job->prefetch_x && terms->terms & (BLOCK_TERMS - 1))
            prefetch_inputs(is, now, bytes + prefetch.x_ahead);
    } else {
        for (; w < blocks_end; w += block_floats, bytes += block_bytes) {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            add_terms(is, now, BLOCK_TERMS, bytes, w);
        }
    }
    if (__builtin_expect(terms->terms & (BLOCK_TERMS - 1), 0))
        add_last_terms(is, now, terms->terms & (BLOCK_TERMS - 1), bytes, w);
}

/* Returns the bytes from this tile's first pixel to the next tile's. Prefetching assumes that their
 * other pixels are as far apart. */
SPECIALISED int64_t to_next_tile(form is, const product *job, int64_t pixel, const int64_t *offsets,
                                 int64_t after)
{
    int64_t next = pixel + is.pixels < job->pixels ? offsets[pixel + is.pixels] : after;
    return (next - offsets[pixel]) * 4;
}

SPECIALISED void multiply_listed(form is, const product *job, progress *at, int64_t count)
{
    int64_t pixel = at->pixel;
    at->pixel += count * is.pixels;
    for (; pixel < at->pixel; pixel += is.pixels) {
        KEEP_IN_REGISTER(pixel);
        tile now;
        const int64_t *y_offsets = job->y_offsets + pixel, *x_offsets = job->x_offsets + pixel;
        start_sums(is, &now, job, job->y, y_offsets);
        if (__builtin_expect(job->prefetch_y, 0)) {
            int64_t ahead = to_next_tile(is, job, pixel, job->y_offsets, job->next_y);
            prefetch_outputs(is, job->y, y_offsets, ahead);
            prefetch_residual(is, job, job->y, y_offsets, ahead);
        }
        prefetching prefetch = start_prefetching(
            job, at,
            job->prefetch_x ? to_next_tile(is, job, pixel, job->x_offsets, job->next_x) : 0);
        set_inputs(is, &now, job->x, x_offsets);
        for (const step *terms = job->steps; terms < job->steps_end; terms++)
            add_step(is, &now, job, terms, prefetch, at);
        if (__builtin_expect(job->fused != NULL, 0))
            finish_sums(is, &now, job, pixel);
        else
            write_sums(is, &now, job, job->y, y_offsets);
    }
}

/* Like multiply_listed, for one step on pixels that are consecutive in x and y. It reads no lists
 * of offsets, which matters when the sums are short. */
SPECIALISED void multiply_adjacent(form is, const product *whole, progress *at, int64_t count)
{
    const int64_t tile_floats = is.pixels * BLOCK_TERMS;
    /* Copied, since a vector's store may alias anything. */
    const product job = *whole;
    const step terms = *job.steps;
    /* Adjacent terms of f32 come from an f32 layer. */
    const int64_t y_block = IS_F32 ? CONVRIG_C0 : job.y_block;
    int64_t in_line[TILE_PIXELS] = {0};
    FOR_EACH_PIXEL (i)
        in_line[i] = i * y_block;
    const float *x = job.x + job.x_offsets[at->pixel], *x_end = x + count * tile_floats;
    float *y[MAX_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        y[v] = job.y[v] + job.y_offsets[at->pixel];
    at->pixel += count * is.pixels;
    for (; x < x_end; x += tile_floats) {
        KEEP_IN_REGISTER(x);
        tile now;
        start_sums(is, &now, &job, y, in_line);
        if (__builtin_expect(job.prefetch_y, 0)) {
            prefetch_outputs(is, y, in_line, is.pixels * y_block * 4);
            prefetch_residual(is, &job, y, in_line, is.pixels * y_block * 4);
        }
        set_inputs(is, &now, x, (const int64_t[TILE_PIXELS]){0});
        add_step(is, &now, &job, &terms,
                 start_prefetching(&job, at, job.prefetch_x ? tile_floats * 4 : 0), at);
        if (__builtin_expect(job.fused != NULL, 0))
            finish_sums(is, &now, whole, at->pixel - (x_end - x) / BLOCK_TERMS);
        else
            write_sums(is, &now, &job, y, in_line);
        FOR_EACH_VECTOR (v)
            y[v] += is.pixels * y_block;
    }
}

typedef void tile_loop(const product *job, progress *at, int64_t count);

/* The loops for tiles of as many pixels as fit the registers, and of one and two fewer. */
typedef struct {
    int pixels;
    tile_loop *adjacent, *shorter_by[3];
} tile_loops;

/* Each form is a function of its own, or the compiler allocates its registers badly. */
#define DEFINE_LOOP(name, in_line, fewer, vectors)                                                 \
    static void name(const product *job, progress *at, int64_t count)                              \
    {                                                                                              \
        const form is = {MAX_PIXELS(vectors) - (fewer), vectors, in_line};                         \
        if (is.adjacent)                                                                           \
            multiply_adjacent(is, job, at, count);                                                 \
        else                                                                                       \
            multiply_listed(is, job, at, count);                                                   \
    }

#define DEFINE_LOOPS(name, vectors)                                                                \
    DEFINE_LOOP(name##_adjacent, true, 0, vectors)                                                 \
    DEFINE_LOOP(name##_0, false, 0, vectors)                                                       \
    DEFINE_LOOP(name##_1, false, 1, vectors)                                                       \
    DEFINE_LOOP(name##_2, false, 2, vectors)                                                       \
    static const tile_loops name = {                                                               \
        MAX_PIXELS(vectors), name##_adjacent, {name##_0, name##_1, name##_2}};

DEFINE_LOOPS(one_vector, 1)
DEFINE_LOOPS(two_vectors, 2)
DEFINE_LOOPS(three_vectors, 3)
DEFINE_LOOPS(four_vectors, 4)

/* How many of the next `most` tiles lie in one image. */
static int64_t count_adjacent(const product *job, int64_t first, int pixels, int64_t most)
{
    const int64_t *x = job->x_offsets + first, *y = job->y_offsets + first;
    range count = {0, most + 1};
    for (int64_t guess = most; length(count) > 1; guess = (count.begin + count.end) / 2) {
        int64_t last = guess * pixels - 1;
        bool adjacent = x[last] - *x == last * BLOCK_TERMS && y[last] - *y == last * job->y_block;
        *(adjacent ? &count.begin : &count.end) = guess;
    }
    return count.begin;
}

static void multiply_pointwise(const tile_loops *loops, const product *job, progress *at,
                               int64_t tiles)
{
    while (tiles > 0) {
        int64_t count = count_adjacent(job, at->pixel, loops->pixels, tiles);
        (count ? loops->adjacent : loops->shorter_by[0])(job, at, max(count, 1));
        tiles -= max(count, 1);
    }
}

/* Handles fewer pixels than the shortest tile has, by repeating the last pixel. */
static void multiply_rest(tile_loop *shortest, product job, progress at)
{
    int64_t x_offsets[TILE_PIXELS], y_offsets[TILE_PIXELS];
    for (int i = 0; i < TILE_PIXELS; i++) {
        x_offsets[i] = job.x_offsets[min(at.pixel + i, job.pixels - 1)];
        y_offsets[i] = job.y_offsets[min(at.pixel + i, job.pixels - 1)];
    }
    job.x_offsets = x_offsets;
    job.y_offsets = y_offsets;
    job.pixels -= at.pixel;
    at.pixel = 0;
    shortest(&job, &at, 1);
}

/* The upcoming memory is spread over the blocks of terms of all the tiles. */
static progress start_progress(const product *job, int64_t tiles)
{
    const prefetch_range upcoming = job->upcoming;
    progress made = {0, upcoming.start, bytes_after(upcoming.start, upcoming.bytes), LINE_PAIR};
    int64_t blocks = job->steps < job->steps_end ? job->steps->terms / BLOCK_TERMS : 0;
    blocks *= tiles * (job->steps_end - job->steps);
    while (made.bytes_a_block * blocks < upcoming.bytes && made.bytes_a_block < MAX_BYTES_A_BLOCK)
        made.bytes_a_block += LINE_PAIR;
    return made;
}

/* The last tiles are one or two pixels shorter, which is cheaper than one very short tile. */
static void multiply(const product *job)
{
    static const tile_loops *const by_vectors[] = {&one_vector, &two_vectors,
                                                   WIDEST_PANEL > 2 ? &three_vectors : NULL,
                                                   WIDEST_PANEL > 3 ? &four_vectors : NULL};
    const tile_loops *loops = by_vectors[job->vectors - 1];
    int64_t tiles = ceil_div(job->pixels, loops->pixels);
    int64_t spare = tiles * loops->pixels - job->pixels;
    int64_t two_fewer = clamp(spare - tiles, 0, tiles);
    int64_t one_fewer = min(spare, tiles) - two_fewer, whole = tiles - one_fewer - two_fewer;
    bool runs_out = spare > 2 * tiles;
    int64_t counts[] = {job->pointwise ? 0 : whole, one_fewer, two_fewer - runs_out};
    progress at = start_progress(job, tiles);
    if (job->pointwise)
        multiply_pointwise(loops, job, &at, whole);
    for (int fewer = 0; fewer < 3; fewer++)
        if (counts[fewer] > 0)
            loops->shorter_by[fewer](job, &at, counts[fewer]);
    if (runs_out)
        multiply_rest(loops->shorter_by[2], *job, at);
}

const micro_kernel ISA_NAME(micro) = {
    FORMAT, TERM_VALUES, BLOCK_TERMS, LANES, WIDEST_PANEL, multiply, ISA_NAME(multiply_patches)};

/* The loop over a panel's tiles, in each shape that the micro-kernel is compiled in. */
#include "kernels/tile.h"

enum { BYTES_A_BLOCK = 2 * CACHE_LINE }; /* of what is coming, fetched with each block of terms */

/* How far a call has come. */
typedef struct {
    int64_t pixel;
    const void *coming, *coming_end;
} progress;

/* What one tile fetches. */
typedef struct {
    bool anything;
    int64_t x_ahead; /* bytes from each block of its inputs */
    int64_t bytes_a_block;
} fetching;

/* `x_ahead` leads to the next tile's inputs. Where it is 0, the tile's own next block will do. */
SPECIALISED fetching start_fetching(const product *job, const progress *at, int64_t x_ahead)
{
    if (__builtin_expect(at->coming >= at->coming_end, 1))
        return (fetching){x_ahead != 0, x_ahead, 0};
    return (fetching){true, x_ahead ? x_ahead : job->block_stride * 4, BYTES_A_BLOCK};
}

/* The loop is there twice: on a core that another thread shares, every instruction costs time. */
SPECIALISED void add_step(form is, tile *now, const product *job, const step *terms, fetching fetch,
                          progress *at)
{
    const int64_t block_floats = CONVRIG_C0 * is.vectors * LANES;
    const int64_t block_bytes = job->block_stride * 4;
    const float *w = job->w + terms->term * is.vectors * LANES;
    const float *blocks_end = w + (terms->terms & -CONVRIG_C0) * is.vectors * LANES;
    int64_t bytes = terms->x * 4;
    if (__builtin_expect(fetch.anything, 0)) {
        const void *coming = at->coming;
        for (; w < blocks_end; w += block_floats, bytes += block_bytes) {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            fetch_inputs(is, now, bytes + fetch.x_ahead);
            __builtin_prefetch(coming, 0, 2);
            __builtin_prefetch(bytes_after(coming, CACHE_LINE), 0, 2);
            coming = bytes_after(coming, fetch.bytes_a_block);
            add_terms(is, now, CONVRIG_C0, bytes, w);
        }
        at->coming = coming;
        if (job->fetch_x && terms->terms & (CONVRIG_C0 - 1))
            fetch_inputs(is, now, bytes + fetch.x_ahead);
    } else {
        for (; w < blocks_end; w += block_floats, bytes += block_bytes) {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            add_terms(is, now, CONVRIG_C0, bytes, w);
        }
    }
    if (__builtin_expect(terms->terms & (CONVRIG_C0 - 1), 0))
        add_last_terms(is, now, terms->terms & (CONVRIG_C0 - 1), bytes, w);
}

/* In bytes. The next tile's pixels are taken to lie as this one's do. */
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
        start_sums(is, &now, job->bias, job->y, y_offsets);
        if (__builtin_expect(job->fetch_y, 0))
            fetch_outputs(is, job->y, y_offsets,
                          to_next_tile(is, job, pixel, job->y_offsets, job->next_y));
        fetching fetch = start_fetching(
            job, at, job->fetch_x ? to_next_tile(is, job, pixel, job->x_offsets, job->next_x) : 0);
        FOR_EACH_PIXEL (i)
            now.x[i] = job->x + x_offsets[i];
        for (const step *terms = job->steps; terms < job->steps_end; terms++)
            add_step(is, &now, job, terms, fetch, at);
        write_sums(is, &now, job, job->y, y_offsets);
    }
}

/* The same for one step, on pixels that follow one another in x and y. It reads no lists, which
 * matters when the sums are short. */
SPECIALISED void multiply_adjacent(form is, const product *whole, progress *at, int64_t count)
{
    static const int64_t in_line[TILE_PIXELS] = {0, 16, 32, 48, 64, 80, 96, 112};
    const int64_t tile_floats = is.pixels * CONVRIG_C0;
    /* Copied, since a vector's store may alias anything. */
    const product job = *whole;
    const step terms = *job.steps;
    const float *x = job.x + job.x_offsets[at->pixel], *x_end = x + count * tile_floats;
    float *y[MOST_PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        y[v] = job.y[v] + job.y_offsets[at->pixel];
    at->pixel += count * is.pixels;
    for (; x < x_end; x += tile_floats) {
        KEEP_IN_REGISTER(x);
        tile now;
        start_sums(is, &now, job.bias, y, in_line);
        if (__builtin_expect(job.fetch_y, 0))
            fetch_outputs(is, y, in_line, tile_floats * 4);
        now.x[0] = x;
        add_step(is, &now, &job, &terms,
                 start_fetching(&job, at, job.fetch_x ? tile_floats * 4 : 0), at);
        write_sums(is, &now, &job, y, in_line);
        FOR_EACH_VECTOR (v)
            y[v] += tile_floats;
    }
}

typedef void tile_loop(const product *job, progress *at, int64_t count);

/* For tiles of the most pixels that fit the registers, of one fewer and of two fewer. */
typedef struct {
    int pixels;
    tile_loop *adjacent, *shorter_by[3];
} tile_loops;

/* Each form is a function of its own, or the compiler allocates its registers badly. */
#define DEFINE_LOOP(name, in_line, fewer, vectors)                                                 \
    static void name(const product *job, progress *at, int64_t count)                              \
    {                                                                                              \
        const form is = {MOST_PIXELS(vectors) - (fewer), vectors, in_line};                        \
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
        MOST_PIXELS(vectors), name##_adjacent, {name##_0, name##_1, name##_2}};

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
        bool adjacent = x[last] - *x == last * CONVRIG_C0 && y[last] - *y == last * CONVRIG_C0;
        *(adjacent ? &count.begin : &count.end) = guess;
    }
    return count.begin;
}

static void multiply_pointwise(const tile_loops *loops, const product *job, progress *at,
                               int64_t tiles)
{
    while (tiles > 0) {
        int64_t count = count_adjacent(job, at->pixel, loops->pixels, tiles);
        (count ? loops->adjacent : loops->shorter_by[0])(job, at, larger(count, 1));
        tiles -= larger(count, 1);
    }
}

/* Too few pixels for the shortest tile: the last one fills its other rows. */
static void multiply_rest(tile_loop *shortest, product job, progress at)
{
    int64_t x_offsets[TILE_PIXELS], y_offsets[TILE_PIXELS];
    for (int i = 0; i < TILE_PIXELS; i++) {
        x_offsets[i] = job.x_offsets[smaller(at.pixel + i, job.pixels - 1)];
        y_offsets[i] = job.y_offsets[smaller(at.pixel + i, job.pixels - 1)];
    }
    job.x_offsets = x_offsets;
    job.y_offsets = y_offsets;
    job.pixels -= at.pixel;
    at.pixel = 0;
    shortest(&job, &at, 1);
}

/* With nothing coming, the fetches that go with those of x fall on the job's own weights. */
static progress start_progress(const product *job)
{
    const void *start = job->coming.bytes ? job->coming.start : job->w;
    return (progress){0, start, bytes_after(start, job->coming.bytes)};
}

/* The last tiles are one or two pixels shorter, which is cheaper than one very short tile. */
void ISA_NAME(multiply)(const product *job)
{
    static const tile_loops *const by_vectors[] = {&one_vector, &two_vectors, &three_vectors,
                                                   PANEL_VECTORS > 3 ? &four_vectors : NULL};
    const tile_loops *loops = by_vectors[job->vectors - 1];
    int64_t tiles = parts(job->pixels, loops->pixels), spare = tiles * loops->pixels - job->pixels;
    int64_t two_fewer = clamp(spare - tiles, 0, tiles);
    int64_t one_fewer = smaller(spare, tiles) - two_fewer, whole = tiles - one_fewer - two_fewer;
    bool runs_out = spare > 2 * tiles;
    int64_t counts[] = {job->pointwise ? 0 : whole, one_fewer, two_fewer - runs_out};
    progress at = start_progress(job);
    if (job->pointwise)
        multiply_pointwise(loops, job, &at, whole);
    for (int fewer = 0; fewer < 3; fewer++)
        if (counts[fewer] > 0)
            loops->shorter_by[fewer](job, &at, counts[fewer]);
    if (runs_out)
        multiply_rest(loops->shorter_by[2], *job, at);
}

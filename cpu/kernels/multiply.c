/* The loops over a panel's tiles, in each form that the micro-kernel is compiled in. */
#include "common/memory.h"
#include "kernels/tile.h"

/* How far a call has come. */
typedef struct {
    const int64_t *x_offsets, *y_offsets;
    int64_t pixels_left;
    const void *next_w;
    int64_t next_w_lines; /* for each tile */
} progress;

SPECIALISED void fetch_weights(progress *at)
{
    for (int64_t line = at->next_w_lines; line > 0; line--) {
        __builtin_prefetch(at->next_w, 0, 2);
        at->next_w = bytes_after(at->next_w, CACHE_LINE);
    }
}

SPECIALISED void advance(progress *at, int64_t pixels)
{
    at->x_offsets += pixels;
    at->y_offsets += pixels;
    at->pixels_left -= pixels;
}

/* In bytes. The next tile's pixels are taken to lie as this one's do. */
SPECIALISED int64_t to_next_tile(form is, const progress *at, const int64_t *offsets, int64_t after)
{
    return ((at->pixels_left > is.pixels ? offsets[is.pixels] : after) - *offsets) * 4;
}

/* The job and the progress are copied, since a vector's store may alias anything. */
SPECIALISED void multiply_tiles(form is, const product *whole, progress *shared, int64_t count)
{
    const product job = *whole;
    progress at = *shared;
    for (; count > 0; count--, advance(&at, is.pixels)) {
        tile now;
        start_sums(is, &now, job.bias, job.y, at.y_offsets);
        if (job.fetch_y)
            fetch_outputs(is, job.y, at.y_offsets, to_next_tile(is, &at, at.y_offsets, job.next_y));
        fetch_weights(&at);
        int64_t ahead = job.fetch_x ? to_next_tile(is, &at, at.x_offsets, job.next_x) : 0;
        const float *x[TILE_PIXELS];
        FOR_EACH_PIXEL (i)
            x[i] = job.x + at.x_offsets[i];
        for (const step *next = job.steps; next < job.steps_end; next++) {
            FOR_EACH_PIXEL (i)
                now.x[i] = x[i] + next->x;
            add_step(is, &now, next, job.w + next->term * is.vectors * LANES, ahead);
        }
        write_sums(is, &now, &job, job.y, at.y_offsets);
    }
    *shared = at;
}

/* The same for pixels that follow one another in x and y, where the steps are blocks of channels.
 * It reads no lists, which makes it about a tenth faster. */
SPECIALISED void multiply_adjacent(form is, const product *whole, progress *shared, int64_t count)
{
    static const int64_t in_line[TILE_PIXELS] = {0, 16, 32, 48, 64, 80};
    const product job = *whole;
    progress at = *shared;
    int64_t tile_floats = is.pixels * CONVRIG_C0, step_floats = CONVRIG_C0 * is.vectors * LANES;
    const float *first_x = job.x + *at.x_offsets + job.steps->x;
    const float *first_w = job.w + job.steps->term * is.vectors * LANES;
    const float *end_w = first_w + (job.steps_end - job.steps) * step_floats;
    float *y[PANEL_VECTORS];
    FOR_EACH_VECTOR (v)
        y[v] = job.y[v] + *at.y_offsets;
    advance(&at, count * is.pixels);
    for (; count > 0; count--, first_x += tile_floats) {
        tile now;
        start_sums(is, &now, job.bias, y, in_line);
        if (job.fetch_y)
            fetch_outputs(is, y, in_line, tile_floats * 4);
        fetch_weights(&at);
        const float *x = first_x, *w = first_w;
        do {
            KEEP_IN_REGISTER(x);
            FOR_EACH_PIXEL (i)
                now.x[i] = x + in_line[i];
            add_step(is, &now, job.steps, w, job.fetch_x ? tile_floats * 4 : 0);
            x = bytes_after(x, job.block_stride * 4);
            w += step_floats;
        } while (w < end_w);
        write_sums(is, &now, &job, y, in_line);
        FOR_EACH_VECTOR (v)
            y[v] += tile_floats;
    }
    *shared = at;
}

typedef void tile_loop(const product *job, progress *at, int64_t count);

/* For tiles of the most pixels that fit the registers, of one fewer and of two fewer. */
typedef struct {
    int pixels;
    tile_loop *shorter_by[3];
} tile_loops;

#define MOST_PIXELS(vectors)                                                                       \
    (SUM_REGISTERS / (vectors) < TILE_PIXELS ? SUM_REGISTERS / (vectors) : TILE_PIXELS)

/* Each form is a function of its own, or the compiler allocates its registers badly. */
#define DEFINE_LOOP(name, loop, fewer, vectors, terms)                                             \
    static void name(const product *job, progress *at, int64_t count)                              \
    {                                                                                              \
        loop((form){MOST_PIXELS(vectors) - (fewer), vectors, terms}, job, at, count);              \
    }

#define DEFINE_LOOPS(name, vectors, terms)                                                         \
    DEFINE_LOOP(name##_0, multiply_tiles, 0, vectors, terms)                                       \
    DEFINE_LOOP(name##_1, multiply_tiles, 1, vectors, terms)                                       \
    DEFINE_LOOP(name##_2, multiply_tiles, 2, vectors, terms)                                       \
    static const tile_loops name = {MOST_PIXELS(vectors), {name##_0, name##_1, name##_2}};

DEFINE_LOOPS(one_vector, 1, 0)
DEFINE_LOOPS(two_vectors, 2, 0)
DEFINE_LOOPS(three_vectors, 3, 0)
DEFINE_LOOPS(widest, PANEL_VECTORS, 0)
DEFINE_LOOPS(two_vectors_of_blocks, 2, CONVRIG_C0)
DEFINE_LOOPS(three_vectors_of_blocks, 3, CONVRIG_C0)
DEFINE_LOOPS(two_vectors_of_colours, 2, 3)
DEFINE_LOOPS(three_vectors_of_colours, 3, 3)
DEFINE_LOOPS(two_vectors_of_grey, 2, 1)
DEFINE_LOOPS(three_vectors_of_grey, 3, 1)
DEFINE_LOOP(two_vectors_adjacent, multiply_adjacent, 0, 2, CONVRIG_C0)
DEFINE_LOOP(three_vectors_adjacent, multiply_adjacent, 0, 3, CONVRIG_C0)

/* The special forms pay where a term is as few instructions as it is in AVX2. */
enum { USE_SPECIAL_FORMS = LANES == 8 };

static const tile_loops *loops_for(const product *job)
{
    if (job->vectors == 1)
        return &one_vector;
    if (PANEL_VECTORS > 3 && job->vectors > 3)
        return &widest;
    if (USE_SPECIAL_FORMS && job->step_terms == CONVRIG_C0)
        return job->vectors == 2 ? &two_vectors_of_blocks : &three_vectors_of_blocks;
    if (USE_SPECIAL_FORMS && job->step_terms == 3)
        return job->vectors == 2 ? &two_vectors_of_colours : &three_vectors_of_colours;
    if (USE_SPECIAL_FORMS && job->step_terms == 1)
        return job->vectors == 2 ? &two_vectors_of_grey : &three_vectors_of_grey;
    return job->vectors == 2 ? &two_vectors : &three_vectors;
}

/* How many of the next `most` tiles lie in one image. */
static int64_t count_adjacent(const progress *at, int pixels, int64_t most)
{
    range count = {0, most + 1};
    for (int64_t guess = most; length(count) > 1; guess = (count.begin + count.end) / 2) {
        int64_t last = guess * pixels - 1;
        bool adjacent = at->x_offsets[last] - *at->x_offsets == last * CONVRIG_C0 &&
                        at->y_offsets[last] - *at->y_offsets == last * CONVRIG_C0;
        *(adjacent ? &count.begin : &count.end) = guess;
    }
    return count.begin;
}

/* Too few pixels for the shortest tile: the last one fills its other rows. */
static void multiply_rest(tile_loop *shortest, const product *job, progress at)
{
    int64_t x_offsets[TILE_PIXELS], y_offsets[TILE_PIXELS];
    for (int i = 0; i < TILE_PIXELS; i++) {
        x_offsets[i] = at.x_offsets[smaller(i, at.pixels_left - 1)];
        y_offsets[i] = at.y_offsets[smaller(i, at.pixels_left - 1)];
    }
    at.x_offsets = x_offsets;
    at.y_offsets = y_offsets;
    shortest(job, &at, 1);
}

/* The last tiles are one or two pixels shorter, which is cheaper than one very short tile. */
void ISA_NAME(multiply)(const product *job)
{
    const tile_loops *loops = loops_for(job);
    int64_t tiles = parts(job->pixels, loops->pixels), spare = tiles * loops->pixels - job->pixels;
    int64_t two_fewer = clamp(spare - tiles, 0, tiles);
    int64_t one_fewer = smaller(spare, tiles) - two_fewer, whole = tiles - one_fewer - two_fewer;
    progress at = {job->x_offsets, job->y_offsets, job->pixels, job->next_w,
                   parts(job->next_w_rate * loops->pixels, 8)};
    if (USE_SPECIAL_FORMS && job->block_stride && job->step_terms == CONVRIG_C0 && job->vectors > 1)
        for (int64_t count; whole > 0; whole -= larger(count, 1)) {
            count = count_adjacent(&at, loops->pixels, whole);
            if (count)
                (job->vectors == 2 ? two_vectors_adjacent : three_vectors_adjacent)(job, &at,
                                                                                    count);
            else
                loops->shorter_by[0](job, &at, 1);
        }
    bool runs_out = spare > 2 * tiles;
    int64_t counts[] = {whole, one_fewer, two_fewer - runs_out};
    for (int fewer = 0; fewer < 3; fewer++)
        if (counts[fewer] > 0)
            loops->shorter_by[fewer](job, &at, counts[fewer]);
    if (runs_out)
        multiply_rest(loops->shorter_by[2], job, at);
}

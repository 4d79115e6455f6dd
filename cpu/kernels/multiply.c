/* The micro-kernel. A tile is up to six pixels by a panel of filters, and its sums stay in
 * registers: each term loads a row of weights, and multiplies it by one input of each pixel. */
#include "common/memory.h"
#include "common/numbers.h"
#include "kernels/kernels.h"
#include "kernels/vector.h"

/* Two pipes that take four cycles each are busy only with this many sums under way. */
enum { TILE_PIXELS = 6, SUMS_IN_FLIGHT = 8 };

typedef struct {
    const float *x[TILE_PIXELS];
    vector sums[TILE_PIXELS][MOST_VECTORS];
} tile;

typedef struct {
    const int64_t *x_offsets, *y_offsets;
    int64_t x_ahead; /* in bytes, to the next tile's inputs; 0 fetches nothing */
} tile_place;

SPECIALISED void add_term(int pixels, int vectors, tile *at, int64_t x, const float *w)
{
    vector row[MOST_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++)
        row[v] = load(w + v * LANES);
    UNROLLED
    for (int i = 0; i < pixels; i++) {
        vector input = broadcast(at->x[i] + x);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            at->sums[i][v] = multiply_add(input, row[v], at->sums[i][v]);
    }
}

/* Every step has `terms`, or any number if that is 0. */
SPECIALISED void add_steps(int pixels, int vectors, int terms, tile *at, const product *job,
                           int64_t ahead)
{
    int width = vectors * LANES;
    const float *weights = job->w;
    for (const step *next = job->steps, *end = job->steps_end; next < end; next++) {
        int64_t x = next->x;
        const float *w = weights + next->term * width;
        if (ahead) {
            UNROLLED
            for (int i = 0; i < pixels; i++)
                __builtin_prefetch(bytes_after(at->x[i], ahead + x * 4));
        }
        if (terms) {
            UNROLLED
            for (int j = 0; j < terms; j++)
                add_term(pixels, vectors, at, x + j, w + j * width);
        } else {
            for (int64_t last = x + next->terms; x < last; x++, w += width)
                add_term(pixels, vectors, at, x, w);
        }
    }
}

SPECIALISED float *y_of(float *y, int64_t block_stride, int v)
{
    return y + v / BLOCK_VECTORS * block_stride + v % BLOCK_VECTORS * LANES;
}

#define FOR_EACH_SUM                                                                               \
    UNROLLED for (int i = 0; i < pixels; i++) UNROLLED for (int v = 0; v < vectors; v++)

SPECIALISED void multiply_tile(int pixels, int vectors, int terms, const product *job,
                               tile_place place)
{
    tile at;
    UNROLLED
    for (int i = 0; i < pixels; i++)
        at.x[i] = job->x + place.x_offsets[i];
    if (job->bias) {
        FOR_EACH_SUM at.sums[i][v] = load(job->bias + v * LANES);
    } else {
        FOR_EACH_SUM at.sums[i][v] =
            load(y_of(job->y + place.y_offsets[i], job->y_block_stride, v));
    }

    add_steps(pixels, vectors, terms, &at, job, place.x_ahead);

    float *y = job->y;
    int64_t stride = job->y_block_stride;
    if (job->relu) {
        FOR_EACH_SUM at.sums[i][v] = rectify(at.sums[i][v]);
    }
    if (job->stream) {
        FOR_EACH_SUM stream(y_of(y + place.y_offsets[i], stride, v), at.sums[i][v]);
    } else {
        FOR_EACH_SUM store(y_of(y + place.y_offsets[i], stride, v), at.sums[i][v]);
    }
}

/* What the tile of `pixels` at `first` should fetch, beyond its successor's inputs. */
SPECIALISED void fetch_outputs(int pixels, int vectors, const product *job, int64_t first)
{
    if (job->stream)
        return;
    const int64_t *offsets = job->y_offsets + first;
    int64_t ahead =
        first + pixels < job->pixels ? offsets[pixels] - offsets[0] : job->next_y - offsets[0];
    UNROLLED
    for (int i = 0; i < pixels; i++) {
        UNROLLED
        for (int v = 0; v < vectors; v += BLOCK_VECTORS)
            __builtin_prefetch(
                bytes_after(y_of(job->y + offsets[i], job->y_block_stride, v), ahead * 4));
    }
}

/* `count` tiles from pixel `first` on. Returns the pixel after them. */
SPECIALISED int64_t multiply_tiles(int pixels, int vectors, int terms, const product *job,
                                   int64_t first, int64_t count)
{
    for (; count > 0; count--, first += pixels) {
        tile_place place = {job->x_offsets + first, job->y_offsets + first, 0};
        int64_t left = job->pixels - first, x_offsets[TILE_PIXELS], y_offsets[TILE_PIXELS];
        if (job->fetch_x)
            place.x_ahead =
                ((left > pixels ? place.x_offsets[pixels] : job->next_x) - place.x_offsets[0]) * 4;
        for (int64_t line = first * job->next_w_rate / 8,
                     end = (first + pixels) * job->next_w_rate / 8;
             line < end; line++)
            __builtin_prefetch(bytes_after(job->next_w, line * CACHE_LINE), 0, 2);
        if (left >= pixels) {
            fetch_outputs(pixels, vectors, job, first);
        } else {
            /* The last pixel fills the tile's other rows. */
            for (int i = 0; i < pixels; i++) {
                x_offsets[i] = place.x_offsets[smaller(i, left - 1)];
                y_offsets[i] = place.y_offsets[smaller(i, left - 1)];
            }
            place.x_offsets = x_offsets;
            place.y_offsets = y_offsets;
        }
        multiply_tile(pixels, vectors, terms, job, place);
    }
    return first;
}

/* The last tiles are one or two pixels shorter, which is cheaper than one very short tile. */
SPECIALISED void multiply_panel(int vectors, int terms, const product *job)
{
    int most = SUM_REGISTERS / vectors < TILE_PIXELS ? SUM_REGISTERS / vectors : TILE_PIXELS;
    int64_t tiles = parts(job->pixels, most), spare = tiles * most - job->pixels;
    bool may_shorten = (most - 2) * vectors >= SUMS_IN_FLIGHT;
    int64_t two_less = may_shorten ? clamp(spare - tiles, 0, tiles) : 0;
    int64_t one_less = may_shorten ? smaller(spare, tiles) - two_less : 0;
    int64_t first = multiply_tiles(most, vectors, terms, job, 0, tiles - one_less - two_less);
    first = multiply_tiles(most - 1, vectors, terms, job, first, one_less);
    multiply_tiles(most - 2, vectors, terms, job, first, two_less);
}

/* Functions of their own, to keep the compiler's register allocation simple and quick. */
static __attribute__((noinline)) void multiply_whole_blocks(const product *job)
{
    multiply_panel(PANEL_VECTORS, CONVRIG_C0, job);
}

static __attribute__((noinline)) void multiply_three_channels(const product *job)
{
    multiply_panel(PANEL_VECTORS, 3, job);
}

void ISA_NAME(multiply)(const product *job)
{
    if (job->vectors == PANEL_VECTORS && job->step_terms == CONVRIG_C0 && LANES > 4)
        multiply_whole_blocks(job);
    else if (job->vectors == PANEL_VECTORS && job->step_terms == 3)
        multiply_three_channels(job);
    else if (job->vectors == 1)
        multiply_panel(1, 0, job);
    else if (job->vectors == 2)
        multiply_panel(2, 0, job);
    else if (job->vectors == 3 || MOST_VECTORS == 3)
        multiply_panel(3, 0, job);
    else
        multiply_panel(MOST_VECTORS, 0, job);
}

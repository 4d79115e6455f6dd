/* The vector loops of the weight gradient. Each is written once, over vector.h, and compiled for
 * every instruction set. */
#ifndef CPU_KERNELS_GRADIENT_H
#define CPU_KERNELS_GRADIENT_H

#include "common/isa.h"
#include "common/memory.h"
#include "common/numbers.h"

/* Pixels that follow one another in both operands of a product. The offsets count bytes. */
typedef struct {
    int64_t vectors, factors;
    int32_t pixels;
    uint32_t taps; /* a bit for each tap of a tile that sees the image here, and not its padding */
} pixel_run;

typedef struct {
    const pixel_run *begin, *end;
} run_list;

/* Cache lines that lie `step` bytes apart. */
typedef struct {
    const char *next, *end;
    int64_t step;
} line_range;

/* Memory that the products prefetch, one address for each pixel, since bursts would hold up their
 * loads. A run takes its addresses from one range. */
typedef struct {
    line_range current;
    const line_range *waiting, *waiting_end;
    int64_t pace; /* the lines from an address to the next, times PACE_SCALE */
} prefetch_queue;

enum { PACE_SCALE = 64 };

enum { MAX_TILE_VECTORS = 9, OUTER_VECTORS = 3 };

/* A tile of dw, whose sums stay in registers while the pixels pass. For each vector v and factor f:
 *
 *     sums[sum_offsets[v] + f * sum_stride] += the sum over pixels of vector v * factor f
 *
 * In an outer product the factors are adjacent floats, each of which multiplies a whole vector. In
 * a lanewise product they are adjacent vectors. */
typedef struct {
    const void *vectors[MAX_TILE_VECTORS];
    const float *factors;
    int64_t vector_step, factor_step; /* the bytes from a pixel to the next */
    run_list runs;
    float *sums;
    int64_t sum_offsets[MAX_TILE_VECTORS], sum_stride;
    bool first; /* the sums hold nothing yet */
    prefetch_queue *upcoming;
} gradient_tile;

typedef void tile_function(const gradient_tile *tile);

typedef enum { NO_STEP, STEP_WITH_DY, STEP_WITHOUT_DY } half_step;

/* How a depthwise tile passes along a row. Each step takes the next `stride` columns of x, and the
 * next pixel of dy while there is one. At stride 2 the first and the last may have one column. */
typedef struct {
    uint32_t earlier_dy; /* a bit for each pixel before the first step's, if dy has it */
    half_step opening, closing;
    int64_t with_dy, without_dy;
} row_steps;

/* One vector of channels of a depthwise layer, under a few rows of taps, over whole rows of dy. Its
 * products are added to sums[r * sum_row_stride + s * sum_column_stride]. */
typedef struct {
    row_steps steps;
    const void *x, *dy;                /* of the first step. Either may lie outside its tensor. */
    int64_t x_row_bytes, dy_row_bytes; /* from a row of dy to the next */
    int64_t tap_row_bytes;
    int64_t ahead; /* the bytes by which it prefetches ahead in x */
    /* For each row of dy, a bit for each row of taps that sees the image. */
    const uint8_t *rows, *rows_end;
    int64_t tap_rows; /* that the filter has from here on */
    float *sums;
    int64_t sum_row_stride, sum_column_stride;
} sliding_tile;

typedef void sliding_function(const sliding_tile *tile);

typedef struct {
    sliding_function *slide;
    int rows; /* of taps, in a tile */
} sliding_kernel;

/* Takes up to OUTER_VECTORS vectors, and up to 16 factors that the registers hold. The tile ignores
 * a run's `taps`. */
typedef tile_function *outer_shapes(int vectors, int factors);

/* Copies one vector of each pixel as f32: from `from` at a run's `vectors`, to `to` at its
 * `factors`. The steps count bytes. */
typedef struct {
    const void *from;
    float *to;
    int64_t from_step, to_step;
    run_list runs;
} pixel_copy;

/* Copies the channels of some rows of x to out[column][row][channel] as f32. */
typedef struct {
    const void *const *rows; /* each at its column 0. A NULL one is padding. */
    int64_t row_count, channels;
    range columns;
    int64_t block_stride; /* in elements */
    float *out;           /* may be overrun by a block */
} row_interleave;

/* Rounds sums into consecutive filters of dw, each a block of `channels` and then zeros. */
typedef struct {
    const float *sums; /* may be overrun by a block */
    int64_t groups, filters, channels;
    int64_t group_stride, filter_stride, channel_stride;
    void *w;
} filter_store;

/* Winograd's tile of dy, and the points that it and its inputs are transformed to. */
enum { TILE_SIDE = 4, TILE_POINTS = 36 };

typedef struct {
    int64_t offset;         /* the bytes to its first pixel, which may be padding */
    uint32_t rows, columns; /* a bit for each that lies in the image */
} tile_window;

/* Transforms one block of some tiles to points[point][tile][16]. */
typedef struct {
    const void *block;
    const tile_window *windows;
    int64_t tiles, row_bytes;
    float *points;
    int64_t point_stride;
} tile_transform;

/* Transforms one block of sums to the nine taps of consecutive filters, and rounds them into dw. */
typedef struct {
    const float *sums;
    int64_t filters, channels;
    int64_t point_stride, filter_stride, tap_stride;
    void *w;
} point_store;

typedef struct {
    int lanes, sum_registers;

    outer_shapes *outer_product;
    /* Takes 3, 5, 7 or 9 taps with one factor, or 3 taps with 2 or 4. The vectors have this type.
     */
    tile_function *(*lanewise_product)(uint64_t type, int taps, int factors);
    /* Takes filters 3, 5 or 7 wide, at stride 1 or 2, whose width is not dilated. */
    sliding_kernel (*sliding_product)(uint64_t type, int width, int stride);

    void (*widen)(uint64_t type, const pixel_copy *job);
    /* Like widen, but lane l takes lane sources[l]. Unless `first`, a lane whose source is no lane
     * of a vector keeps what it held. */
    void (*permute)(uint64_t type, const pixel_copy *job, const int32_t *sources, bool first);
    /* Like widen, but joins the bf16 of pixels 2i and 2i + 1 into the lanes of vector i. A run's
     * `factors` is CACHE_LINE times the number of its first pixel. A missing partner is zero. */
    void (*pair)(const pixel_copy *job);
    void (*interleave)(uint64_t type, const row_interleave *job);
    /* Adds `count` floats, which are whole blocks. */
    void (*add)(float *to, const float *from, int64_t count);
    void (*store)(uint64_t type, const filter_store *job);

    void (*transform_x)(uint64_t type, const tile_transform *job);
    void (*transform_dy)(uint64_t type, const tile_transform *job);
    void (*store_taps)(uint64_t type, const point_store *job);
} gradient_kernels;

const gradient_kernels *gradient_kernels_for(isa set);

/* The outer products whose lanes are pairs of bf16. The set must have that dot product. */
outer_shapes *outer_product_of_pairs(isa set);

#ifdef ISA_NAME
tile_function *ISA_NAME(outer_product)(int vectors, int factors);
tile_function *ISA_NAME(lanewise_product)(uint64_t type, int taps, int factors);
sliding_kernel ISA_NAME(sliding_product)(uint64_t type, int width, int stride);
void ISA_NAME(transform_x)(uint64_t type, const tile_transform *job);
void ISA_NAME(transform_dy)(uint64_t type, const tile_transform *job);
void ISA_NAME(store_taps)(uint64_t type, const point_store *job);

/* Has gcc read a tile's fields where they are used. It would hold them all from the start, and park
 * those that do not fit in vector registers, from which they are slow to fetch. */
#define READ_AGAIN() __asm__ volatile("" ::: "memory")
#endif

#endif

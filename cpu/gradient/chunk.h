/* A chunk of dy's pixels, and the runs of them that each tap multiplies. No run holds padding. */
#ifndef CPU_GRADIENT_CHUNK_H
#define CPU_GRADIENT_CHUNK_H

#include "gradient/plan.h"

/* The pixels that a chunk has in one row of dy. */
typedef struct {
    int64_t n, o, p;
    range q;
    int64_t x, dy; /* the bytes to its first pixel. In x that is under tap 0, so may be padding. */
    int64_t index; /* of that pixel in the chunk */
} chunk_row;

typedef struct {
    chunk_row *begin, *end;
} chunk;

static inline int64_t chunks_in(const gradient_plan *plan, range span)
{
    return ceil_div(length(span), plan->chunk_pixels);
}

static inline range chunk_at(const gradient_plan *plan, range span, int64_t index)
{
    range pixels = partition(length(span), chunks_in(plan, span), index);
    return (range){span.begin + pixels.begin, span.begin + pixels.end};
}

/* `pixels` count through the batch. */
chunk chunk_of(const gradient_plan *plan, range pixels, chunk_row *room);

typedef struct {
    range o, p, q; /* the outputs for which it sees the image */
    int64_t x;     /* the bytes from tap 0 */
    int64_t w;     /* the offset of its first weight */
} tap_reach;

tap_reach reach_of(const gradient_plan *plan, int64_t tap);

/* The bytes from a row's first pixel to a later one of it, in the dy that the products read. */
static inline int64_t dy_offset(const gradient_plan *plan, const chunk_row *row, int64_t q)
{
    int64_t step = dy_step(plan);
    return (copies_dy(plan) ? row->index * step : row->dy) + (q - row->q.begin) * step;
}

/* The runs of a tile's taps, whose vectors are x under tap 0, and whose factors are dy. */
run_list runs_of(const gradient_plan *plan, chunk pixels, const tap_reach *taps, pixel_run *room);

/* The runs that take dy to its copy. */
run_list dy_copies_of(const gradient_plan *plan, chunk pixels, pixel_run *room);

#endif

/* Iterates over a plan's panels and slices. */
#ifndef CPU_DIRECT_PIECES_H
#define CPU_DIRECT_PIECES_H

#include "direct/plan.h"

typedef struct {
    range filters;
    int vectors;
    int64_t width;  /* in lanes, which the last panel's filters may not fill */
    range channels; /* of all the groups that its filters belong to */
} panel;

/* Returns the first panel of `filters`. Its `vectors` is 0 if there is none. */
panel first_panel(const direct_plan *plan, range filters);

static inline panel next_panel(const direct_plan *plan, range filters, const panel *before)
{
    return first_panel(plan, (range){before->filters.end, filters.end});
}

typedef struct {
    range channels;      /* they start a block, or lie within one */
    range depths;        /* one, or none after the last slice */
    range rows, columns; /* whole rows of taps, or a part of one */
    range terms;         /* its rows of a panel's weights */
} slice;

/* The slices of a panel that reads `channels`. After the last slice, `terms` is empty. */
slice first_slice(const direct_plan *plan, range channels);
slice next_slice(const direct_plan *plan, range channels, const slice *before);

/* The row of the weights for the slice's first channel under a tap. */
static inline int64_t slice_term(const slice *of, int64_t r, int64_t s)
{
    int64_t tap = (r - of->rows.begin) * length(of->columns) + s - of->columns.begin;
    return of->terms.begin + tap * length(of->channels);
}

#endif

/* The calls that a case is put through, in order. */
#ifndef CHECK_TRIALS_H
#define CHECK_TRIALS_H

#include "tensor/fill.h"
#include "tensor/placement.h"

typedef struct {
    fill data;
    placement where;
    int threads;        /* 0 for the run's own count */
    int repeats;        /* further calls, the first over the output of the call before */
    const char *change; /* the one thing that differs from the trial before; NULL for a new pass */
} trial;

enum { MOST_TRIALS = 4 * MOST_FILL_ROUNDS + 32 };

typedef struct {
    trial items[MOST_TRIALS];
    int count;
} trial_list;

/* The last is always the real pass on the run's own thread count, so that it can be timed.
 * `repeats` of 0 leaves the default. */
trial_list trials_for(const conv_problem *problem, int threads, int repeats);

/* "in the exact pass", "after only w changed", "with 3 threads". */
short_text trial_when(const trial *self);

#endif

/* The calls that a case is put through, in order. */
#ifndef HARNESS_CHECK_TRIALS_H
#define HARNESS_CHECK_TRIALS_H

#include "tensor/fill.h"
#include "tensor/placement.h"

typedef struct {
    fill data;
    placement where;
    bool misaligned;  /* each tensor starts one element past an aligned address */
    int threads;      /* 0 for the run's own count */
    int repeats;      /* further calls, the first over the output of the call before */
    bool packs_twice; /* as when weights are updated again before any call has used them */
    bool open_ended;  /* and after those, more for as long as they are cheap */
    /* The one thing that differs from the trial before. NULL for a fill that even a kernel without
     * state or threads must go through. */
    const char *change;
} trial;

enum { MOST_TRIALS = 4 * MOST_FILL_ROUNDS + 80 };

typedef struct {
    trial items[MOST_TRIALS];
    int count;
} trial_list;

typedef struct {
    uint64_t seed;
    int threads;
    int repeats; /* 0 for the default */
    bool timed;  /* the last trial must be the real fill on the run's own thread count */
    bool few;
} trial_settings;

/* Whether further fills and calls cost next to nothing. */
bool problem_is_small(const conv_problem *problem);

trial_list trials_for(const conv_problem *problem, trial_settings settings);

/* The fills that `export` writes. Stored folders have these, so the list must not change. */
trial_list trials_to_export(const conv_problem *problem);

/* "in the exact fill", "after only w changed", "with 3 threads". */
short_text trial_when(const trial *self);

#endif

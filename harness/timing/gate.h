/* The rule that turns paired times of two builds into a verdict.
 *
 * Two processes of one build differ by a percent or more for as long as they live, so rounds from
 * one pair of workers are not independent evidence. They come in sets, each from fresh workers. */
#ifndef TIMING_GATE_H
#define TIMING_GATE_H

#include "model/status.h"

#include <stdint.h>

enum { FEWEST_SETS_FOR_A_CHANGE = 3 };

typedef struct {
    double threshold;    /* a fraction: smaller changes count as none */
    int64_t comparisons; /* in the whole run; the chance of a false alarm is divided by it */
} gate_settings;

typedef struct {
    const double *today, *baseline; /* seconds, a pair for each round */
    const int *set_ends;            /* the number of rounds so far, after each set */
    int sets;
} paired_times;

typedef struct {
    verdict_kind verdict;
    int rounds;              /* 0 if the two were not timed together */
    double seconds;          /* the baseline's median */
    double ratio, low, high; /* today's time over the baseline's, and its 95% interval */
} baseline_result;

/* VERDICT_UNSURE asks for another set. Until the `last_look`, a change counts only once its whole
 * interval is past the threshold: looking again and again would flag smaller ones by luck. */
baseline_result gate_judge(const gate_settings *gate, const paired_times *times, bool last_look);

#endif

/* The rule that turns times of two builds into a verdict, and says when to stop taking them.
 *
 * Two processes of one build differ by a percent or more for as long as they live, so rounds from
 * one pair of workers are not independent evidence. They come in sets, each from fresh workers, and
 * each set gives one ratio. The estimate is the trimmed mean of those, and its interval is
 * Student's, or what the spread within the sets implies if that is wider.
 *
 * A neighbour makes a sample several times longer, or leaves it alone. So a set's ratio comes from
 * each side's undisturbed samples, which on a busy machine saves three rounds in four. If one side
 * has more disturbed samples than chance allows, they are its own doing, and all rounds count.
 *
 * Rows that are clear stop after a few sets, and the time goes to those that are not. The rule aims
 * to pass no change and to catch one of twice the threshold. tests/benchmarks/gate.sh measures it.
 */
#ifndef TIMING_GATE_H
#define TIMING_GATE_H

#include "model/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double threshold;    /* a fraction: smaller changes count as none */
    int64_t comparisons; /* in the whole run; the chance of a false alarm is divided by it */
} gate_settings;

typedef struct {
    gate_settings gate;
    double budget; /* seconds for one backend on one case; 0 for the default */
} baseline_settings;

enum { MOST_SETS = 1000 };

/* The logarithm of each set's ratio, and its standard error within the set. */
typedef struct {
    double values[MOST_SETS], errors[MOST_SETS];
} set_ratios;

/* Start from {0}. */
typedef struct {
    int sets, rounds;
    set_ratios undisturbed, of_all_rounds;
    int disturbed_today, disturbed_baseline; /* samples */
} gate_evidence;

typedef struct {
    verdict_kind verdict;
    int rounds;              /* 0 if the two were not timed together */
    double seconds;          /* the baseline's median */
    double ratio, low, high; /* today's time over the baseline's, and its 95% interval */
} baseline_result;

/* A pair of times for each of FEWEST_SAMPLES rounds or more. */
void gate_add_set(gate_evidence *evidence, const double *today, const double *baseline, int rounds);

/* Sets all of `result` but its seconds. False asks for another set. */
bool gate_decide(const baseline_settings *settings, const gate_evidence *evidence,
                 double seconds_spent, baseline_result *result);

#endif

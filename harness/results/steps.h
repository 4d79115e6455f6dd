/* Finds the runs at which a series moved to a new level. docs/reports.md states the rule. */
#ifndef RESULTS_STEPS_H
#define RESULTS_STEPS_H

#include "results/series.h"

/* Sets each point's `step`, `accepted_change`, `carried` and `new_baseline`. */
void steps_mark(history_series *series);

#endif

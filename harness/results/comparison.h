/* Judges a stored run against an earlier one, by their stored times. */
#ifndef RESULTS_COMPARISON_H
#define RESULTS_COMPARISON_H

#include "results/results.h"

/* Returns the new rows with their baseline columns filled, then a row for each that is gone, with
 * the warnings as notes. `threshold` is a fraction, and `control` a backend or NULL. */
results *results_compare(const results *old, const results *new, double threshold,
                         const char *control, error *err);

#endif

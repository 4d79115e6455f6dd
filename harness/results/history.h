/* Many runs, as one series in time for each case on each backend and setup. Only a few numbers of
 * each row are kept, and the files that hold the latest rows are read again at the end. */
#ifndef RESULTS_HISTORY_H
#define RESULTS_HISTORY_H

#include "results/series.h"

/* Takes `file` over. */
void history_add(history *self, results *file);
/* Returns the latest row of each series that is still being run, and marks the steps. */
results *history_finish(history *self, error *err);
void history_free(history *self);

#endif

/* Reads a CSV of results. Only the columns `backend` and `status` must be there. */
#ifndef RESULTS_READ_H
#define RESULTS_READ_H

#include "results/results.h"

typedef enum {
    RESULTS_WHOLE,        /* a cut-off last row is an error */
    RESULTS_DROP_CUT_OFF, /* it is dropped, with a note */
    RESULTS_DROP_UNENDED, /* and so is a last row that only lacks its line end */
} results_ending;

/* NULL on failure. `foreign` may be NULL; it tells another kind of table from damaged results. */
results *results_read_file(const char *path, results_ending ending, bool *foreign, error *err);

#endif

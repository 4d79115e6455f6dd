/* Joins the shards of a run. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "results/results.h"

/* Returns one run, with a note on each shard that is missing, incomplete or repeated. It is
 * `not_done` unless it is complete and of one build. NULL if the files are not shards of one job.
 */
results *results_merge(results *const *files, size_t count, bool *complete, error *err);

#endif

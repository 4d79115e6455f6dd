/* Runs numbered items of work on OpenMP threads.
 *
 * Each thread starts on its own stretch of the items, so that it meets neighbouring data, and the
 * same data in the next call. When that is done it takes from the others' stretches. */
#ifndef CPU_COMMON_PARALLEL_H
#define CPU_COMMON_PARALLEL_H

#include <stdint.h>

/* `thread` is below the count that was asked for. */
typedef void item_function(const void *context, int64_t item, int thread);

void run_items(item_function *work, const void *context, int64_t items, int threads);

#endif

/* Runs numbered items of work on OpenMP threads.
 *
 * Each thread starts on its own stretch of the items, so that it meets neighbouring data, and the
 * same data in the next call. When that is done it takes from the others' stretches. */
#ifndef CPU_COMMON_PARALLEL_H
#define CPU_COMMON_PARALLEL_H

#include "common/numbers.h"

/* `thread` is below the count that was asked for. */
typedef void item_function(const void *context, int64_t item, int thread);

void run_items(item_function *work, const void *context, int64_t items, int threads);

/* A part of an item, in eighths. */
enum { MOST_HALVINGS = 3, WHOLE_ITEM = 1 << MOST_HALVINGS };
typedef void part_function(const void *context, int64_t item, range part, int thread);

/* The same, but the last item of each stretch is run as a half, a quarter and so on, so that
 * threads of unequal speed end together. There must be an item for every thread. */
void run_tapered(part_function *work, const void *context, int64_t items, int halvings,
                 int threads);

#endif

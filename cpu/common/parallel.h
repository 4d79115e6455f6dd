/* Runs numbered items of work on OpenMP threads, with work stealing.
 *
 * Each thread has a queue of consecutive items, so it works on neighbouring data, and on the same
 * data in the next call. When its queue is empty it takes items from the other queues. */
#ifndef CPU_COMMON_PARALLEL_H
#define CPU_COMMON_PARALLEL_H

#include "common/numbers.h"

/* `thread` is less than the `threads` given to run_items, so it can index per-thread memory. */
typedef void item_function(const void *context, int64_t item, int thread);

void run_items(item_function *work, const void *context, int64_t items, int threads);

/* A part of an item, in eighths. */
enum { MAX_HALVINGS = 3, WHOLE_ITEM = 1 << MAX_HALVINGS };
typedef void part_function(const void *context, int64_t item, range part, int thread);

/* Like run_items, but the last item of each queue is cut into a half, a quarter and so on. Other
 * threads can steal those parts, so threads of unequal speed finish together. `items` must be at
 * least `threads`. */
void run_tapered(part_function *work, const void *context, int64_t items, int halvings,
                 int threads);

#endif

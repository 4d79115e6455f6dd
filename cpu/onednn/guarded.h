/* Memory between no-access pages, and a watch that survives an access to those. */
#ifndef CPU_ONEDNN_GUARDED_H
#define CPU_ONEDNN_GUARDED_H

#include <stdbool.h>
#include <stddef.h>

/* Data is aligned to a cache line, so it can touch only one of the guards at a time. */
typedef enum { AT_THE_START, AT_THE_END } guarded_side;

enum { MAX_WATCHED = 8 };

typedef struct {
    const char *name; /* for messages */
    char *range, *pages, *data;
    size_t range_bytes, page_bytes, bytes;
} guarded;

/* The memory is zeroed, and placed at the end. If this fails, `self` can still be freed. */
bool guarded_allocate(guarded *self, const char *name, size_t bytes);
void guarded_free(guarded *self);

/* Moves `data`, without its contents. `bytes` is at most what was allocated. */
void guarded_place(guarded *self, size_t bytes, guarded_side side);

/* Between these two, a thread that hits a guard of these buffers gets a page of zeros there and
 * goes on, since it cannot jump out of a parallel region. `guarded_watch_end` returns whether any
 * did, or wrote between the data's end and the guard, and then says what happened. */
void guarded_watch(guarded *const *buffers, int count);
bool guarded_watch_end(char *overrun, size_t size);

#endif

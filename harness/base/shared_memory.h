/* Memory that a worker can map. It is kept from case to case, since fresh pages are slow. */
#ifndef BASE_SHARED_MEMORY_H
#define BASE_SHARED_MEMORY_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    char *pages; /* NULL when there is none, and `fd` means nothing */
    size_t capacity;
    int fd;
} shared_memory;

/* Growing loses the contents. */
bool shared_memory_reserve(shared_memory *memory, size_t bytes, error *err);
/* Frees it if it is too large to be worth keeping for the next case. */
void shared_memory_trim(shared_memory *memory);
void shared_memory_free(shared_memory *memory);

#endif

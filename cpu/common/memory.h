/* The machine's caches, and memory for packed weights. */
#ifndef CPU_COMMON_MEMORY_H
#define CPU_COMMON_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* 1 GiB. The harness does not count a backend's own memory when it checks that a case fits. */
enum { MOST_PACKED_FLOATS = 1 << 28 };

/* In bytes, of the data caches that one core reaches. */
typedef struct {
    int64_t level1, level2, last;
} cache_sizes;

/* Makes small cases take the paths of large ones, for tests. */
#define CACHE_OPTIONS "caches=tiny"

/* Those of the calling thread's core, or common ones where the system does not tell. */
cache_sizes caches_for(const char *options);

/* Zeroed, aligned to a cache line, and in huge pages if it is large. NULL if there is no memory.
 * Give it back with free. */
void *allocate_packed(size_t bytes);

/* The address may lie outside every buffer, so it is not formed as a pointer. */
static inline const void *bytes_after(const void *base, int64_t bytes)
{
    return (const void *)((uintptr_t)base + (uintptr_t)bytes); // NOLINT(performance-no-int-to-ptr)
}

#endif

/* The machine's caches, and memory for packed weights. */
#ifndef CPU_COMMON_MEMORY_H
#define CPU_COMMON_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* 1 GiB. Packed weights need a limit, because the harness does not count a backend's own memory
 * when it checks that a case fits. */
enum { MAX_PACKED_FLOATS = 1 << 28 };

/* The sizes in bytes of one core's data caches. */
typedef struct {
    int64_t level1, level2, last;
} cache_sizes;

/* Makes small cases take the paths of large ones, for tests. */
#define CACHE_OPTIONS "caches=tiny"

/* Returns the cache sizes of the calling thread's core, or typical sizes if the system gives
 * none. */
cache_sizes caches_for(const char *options);

static inline bool suits_huge_pages(size_t bytes)
{
    return bytes >= HUGE_PAGE / 16;
}

/* Returns zeroed memory that is aligned to a cache line, or NULL. Large blocks use huge pages.
 * Release it with free. */
void *allocate_packed(size_t bytes);

/* Adds as integers, because the result may lie outside every buffer, where pointer arithmetic is
 * undefined. */
static inline const void *bytes_after(const void *base, int64_t bytes)
{
    return (const void *)((uintptr_t)base + (uintptr_t)bytes); // NOLINT(performance-no-int-to-ptr)
}

/* For lines that level 2 is near enough for. On Zen 5 a prefetch into that level gains nothing, and
 * one into level 1 does. */
static inline __attribute__((always_inline)) void prefetch_far_ahead(const void *line)
{
#ifdef __x86_64__
    if (__builtin_cpu_is("amd")) {
        __builtin_prefetch(line);
        return;
    }
#endif
    __builtin_prefetch(line, 0, 2);
}

#endif

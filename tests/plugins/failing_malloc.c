/* Preloaded, it fails the allocation that $FAIL_ALLOCATION numbers, from 1, in that process alone.
 * Without the variable it writes how many there were to the file `allocations`.
 *
 * Those of hwloc and fts_open are spared. Both crash on a failure, so convrig asks for their room
 * beforehand. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for what is replaced here.
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size), *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static atomic_long made;
static long failing;
static bool spared;

/* This runs after the libraries' own constructors, so the count starts near main. */
__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    failing = number ? strtol(number, NULL, 10) : 0;
    made = 0;
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) static void finish(void)
{
    FILE *file = failing ? NULL : fopen("allocations", "w");
    if (file) {
        fprintf(file, "%ld\n", (long)made);
        fclose(file);
    }
}

static bool fails(void)
{
    return !spared && ++made == failing && (errno = ENOMEM);
}

#pragma GCC visibility push(default)

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : __libc_memalign(alignment, size);
}

int hwloc_topology_init(void *topology)
{
    spared = true;
    int (*init)(void *) = dlsym(RTLD_NEXT, "hwloc_topology_init");
    return init(topology);
}

void hwloc_topology_destroy(void *topology)
{
    void (*destroy)(void *) = dlsym(RTLD_NEXT, "hwloc_topology_destroy");
    destroy(topology);
    spared = false;
}

void *fts_open(void *paths, int options, void *order)
{
    void *(*open_tree)(void *, int, void *) = dlsym(RTLD_NEXT, "fts_open");
    spared = true;
    void *tree = open_tree(paths, options, order);
    spared = false;
    return tree;
}

/* The cores that workers are pinned to, and their caches, from hwloc. */
#ifndef RUNNER_MACHINE_H
#define RUNNER_MACHINE_H

#include "base/error.h"

#include <sched.h>
#include <stddef.h>

typedef struct {
    int threads;
    cpu_set_t cpus;
    size_t cache_bytes; /* every data cache that those reach */
    char host[256], processor[128];
} machine;

/* Takes one hardware thread of each physical core that this process may use, and second ones only
 * if `threads` asks for more. A `threads` of 0 means one for each core. */
bool machine_describe(int threads, machine *found, error *err);

#endif

/* Pins a backend's threads to the cores that the program chose, one to each.
 *
 * The main thread is moved to the first core but not pinned, because threads that it starts inherit
 * its affinity: a pthread backend would run on one core. OMP_PROC_BIND would have that effect. */
#include "runner/worker/pinning.h"

#include <dlfcn.h>

void pin_self(const cpu_set_t *cpus, int index)
{
    index %= CPU_COUNT(cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, cpus) && index-- == 0) {
            cpu_set_t one;
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            sched_setaffinity(0, sizeof one, &one);
        }
    }
}

void pin_move_to(const cpu_set_t *cpus, int index)
{
    pin_self(cpus, index);
    sched_setaffinity(0, sizeof *cpus, cpus);
}

typedef struct {
    const cpu_set_t *cpus;
    int (*thread_number)(void);
} team;

static void pin_member(void *context)
{
    const team *members = context;
    if (members->thread_number() > 0)
        pin_self(members->cpus, members->thread_number());
}

void pin_threads(void *library, const cpu_set_t *cpus, int threads)
{
    /* Whichever OpenMP runtime the backend links, if any: LLVM's and Intel's export GNU's entry. */
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
        dlsym(library, "GOMP_parallel");
    team members = {cpus, dlsym(library, "omp_get_thread_num")};
    if (!parallel || !members.thread_number)
        return;
    pin_move_to(members.cpus, 0);
    parallel(pin_member, &members, (unsigned)threads, 0);
}

/* Keeps threads on the cores that the program chose. `index` counts among `cpus`. */
#ifndef RUNNER_WORKER_PINNING_H
#define RUNNER_WORKER_PINNING_H

#include <sched.h>

void pin_self(const cpu_set_t *cpus, int index);
/* Moves the thread there, but leaves it free to use them all. */
void pin_move_to(const cpu_set_t *cpus, int index);
/* The OpenMP threads of a loaded library, if it has any. */
void pin_threads(void *library, const cpu_set_t *cpus, int threads);

#endif

/* A write into the few bytes between a buffer and its guard page is seen only after the call. To
 * find its instruction, the call is made again with that buffer right against a read-only page. */
#ifndef RUNNER_WORKER_OVERRUN_H
#define RUNNER_WORKER_OVERRUN_H

#include "runner/worker/server.h"

/* The worker's main loop calls it, not the server, since the call should crash. */
void overrun_repeat(server *self, const violation *found);

/* Whether that call is under way, and has faulted for another reason, such as the buffer's new
 * alignment. Safe in a signal handler. */
bool overrun_is_elsewhere(const void *address);

#endif

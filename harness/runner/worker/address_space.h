/* Under `ulimit -v` or `-d` a library that cannot map memory may exit, crash or retry for ever.
 * That must not pass for the kernel's fault. */
#ifndef RUNNER_WORKER_ADDRESS_SPACE_H
#define RUNNER_WORKER_ADDRESS_SPACE_H

#include "runner/worker/protocol.h"

#include <sys/types.h>

/* The bytes that a process may still map: infinite without a limit, or once it has ended. */
double address_space_left(pid_t pid);

/* Turns a crash, a hang or an error into REPLY_NO_MEMORY if the worker had almost nothing `left`.
 * A crash with more, which its threads might still have used up, only has that added to its note.
 */
void address_space_explain(reply *answer, double left, int threads);

#endif

/* Python's workers. Importing a framework takes seconds, and a failure needs several fresh workers
 * to explain. So one interpreter imports the frameworks, runs nothing of the user's, and forks each
 * worker. It ends with the program. */
#ifndef RUNNER_WORKER_FORK_SERVER_H
#define RUNNER_WORKER_FORK_SERVER_H

#include "base/process.h"
#include "runner/worker/protocol.h"

/* Like process_start: the worker is this process's child, in a group of its own. */
bool fork_server_start_worker(const worker_setup *setup, const string_list *variables, int socket,
                              pid_t *pid, error *err);

#endif

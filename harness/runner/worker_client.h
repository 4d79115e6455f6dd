/* The program's side of a worker. It starts on the first request, and again after it has died.
 * Between requests a threaded one is stopped, so that its spinning slows nothing else. */
#ifndef RUNNER_WORKER_CLIENT_H
#define RUNNER_WORKER_CLIENT_H

#include "base/alloc.h"
#include "runner/worker/protocol.h"

#include <sys/types.h>

typedef struct {
    worker_setup setup;
    string_list environment; /* NAME=VALUE; its backend owns the list */
    bool in_process;         /* for debuggers: the backend runs in the program itself */

    pid_t pid;
    int socket;
    void *local_server;
    backend_facts facts; /* as loaded */
} worker;

/* The setup of a worker for one backend of `library`, which may be "". */
worker worker_describe(const char *library, size_t index, const cpu_set_t *cpus, int device_index);

/* Starts it if it is not running. The reply is that of loading the library. */
reply worker_start(worker *self, double timeout);

reply worker_ask(worker *self, const request *message, const int *fds, double timeout);

bool worker_running(const worker *self);
void worker_stop(worker *self);

#endif

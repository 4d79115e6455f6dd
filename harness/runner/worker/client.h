/* The program's side of a worker. It starts on the first request, and again after it has died.
 * Between requests a threaded one is stopped, so that its spinning slows nothing else. */
#ifndef RUNNER_WORKER_CLIENT_H
#define RUNNER_WORKER_CLIENT_H

#include "base/alloc.h"
#include "runner/worker/protocol.h"

#include <sys/types.h>

typedef struct {
    worker_setup setup;
    string_list environment;    /* NAME=VALUE; borrowed */
    bool in_process;            /* for debuggers: the backend runs in the program itself */
    const shared_memory *trace; /* the runner's */

    pid_t pid;
    int socket;
    int traceback; /* of a running Python: the file that a crash writes its stack to */
    int threads;   /* of its last plan */
    void *local_server;
    backend_facts facts; /* as loaded */
} worker;

/* The setup of a worker for the first backend of `library`, which may be "". */
worker worker_describe(const char *library, const cpu_set_t *cpus, int device_index);

reply worker_ask(worker *self, const request *message, const int *fds, double timeout);
/* In a worker of its own that loads no backend, so that a fault cannot be taken for a kernel's. */
reply worker_ask_device(const worker *like, const request *message);

bool worker_is_python(const worker *self);
bool worker_running(const worker *self);
void worker_stop(worker *self);

#endif

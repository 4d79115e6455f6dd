/* A worker's life: it answers requests on its socket, and reports the faults that end it. */
#ifndef RUNNER_WORKER_SERVE_H
#define RUNNER_WORKER_SERVE_H

#include "runner/worker/python_hooks.h"

/* Returns when the program closes the socket. `python` is NULL unless this process is a Python. */
void serve(python_hooks *python);

#endif

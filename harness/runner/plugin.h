/* The runner of a backend in a shared library, built in or the user's. It lives in a worker. */
#ifndef RUNNER_PLUGIN_H
#define RUNNER_PLUGIN_H

#include "runner/worker/client.h"

/* `loaded` is what a worker with that setup has told of its backend. */
runner *plugin_runner_create(const worker_setup *setup, const backend_facts *loaded);

/* For a backend that cannot be loaded. */
runner *plugin_runner_missing(const char *name, const char *reason);

#endif

/* Finding the backends that a run could use, and choosing among them. */
#ifndef RUNNER_FIND_H
#define RUNNER_FIND_H

#include "runner/backend.h"
#include "runner/command.h"
#include "runner/machine.h"

typedef struct {
    string_list plugins, commands;
    exchange_settings files; /* for all the commands */
    string_list names;       /* NAME or NAME:OPTIONS */
    string_list baselines, baseline_environment;
    const char *relative_to;
    int64_t device_index;
    double timeout;      /* 0 for the default */
    bool all_plugins;    /* their backends count as named */
    bool load_all;       /* even the built-in backends that are slow to load, and not named */
    bool time_identical; /* even a backend whose baseline is the same code */
    bool in_process;
} backend_choice;

/* Every built-in backend, even those that cannot be loaded, then the plug-ins' and the commands.
 * A plug-in that cannot be loaded is an error. */
bool backends_find(const backend_choice *choice, const machine *host, backend_list *found,
                   error *err);

typedef enum { LIBRARY_LISTED, LIBRARY_IS_NO_PLUGIN, LIBRARY_FAILED } library_status;

/* Adds the backends of one library, given by its real path. `given_as` is NULL for a built-in one.
 */
library_status backends_list_library(const backend_choice *choice, const machine *host,
                                     const char *library, const char *given_as,
                                     const string_list *environment, backend_list *found,
                                     error *err);

/* Copies those that should run. Built-in ones left out of the default set go to `left_out`, as
 * sentences. */
bool backends_choose(const backend_choice *choice, backend_list *found, int threads,
                     backend_list *chosen, string_list *left_out, error *err);

#endif

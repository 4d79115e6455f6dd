/* The backends of a run: finding them, choosing among them, and what each keeps between cases. */
#ifndef RUNNER_BACKEND_H
#define RUNNER_BACKEND_H

#include "base/alloc.h"
#include "base/shared_memory.h"
#include "runner/command.h"
#include "runner/loaded.h"
#include "runner/machine.h"
#include "runner/worker_client.h"
#include "session/budget.h"

typedef struct backend {
    char *label; /* the name, with its options */
    backend_facts facts;
    char *plugin;   /* the path as the user gave it; NULL for a built-in one */
    char *missing;  /* why it cannot be loaded, or NULL */
    char *opt_in;   /* why it runs only when named, or NULL */
    bool named;     /* by --backend */
    bool peer_only; /* it runs only because of --relative-to */

    struct backend *baseline; /* its earlier build, or NULL */
    uint64_t code; /* the hash of its module and the libraries that that links; 0 if not known */
    loaded_list loaded; /* by its workers so far */

    command_backend command;
    worker worker;
    shared_memory output;
    char device[128], versions[256]; /* of a GPU, once one has been opened */
    convrig_problem *history;        /* what the running worker has been prepared for */
    size_t history_count;

    spending spent;
    int64_t to_diagnose; /* on a GPU, its failures that fresh workers could tell more about */
    bool keeps_state;    /* a failure has needed the cases before it */
} backend;

typedef struct {
    backend *items;
    size_t count;
} backend_list;

typedef struct {
    string_list plugins;
    string_list commands;
    command_backend command_settings; /* for all of them */
    string_list names;                /* NAME or NAME:OPTIONS */
    string_list baselines, baseline_environment;
    const char *relative_to;
    int device_index;
    double timeout;   /* 0 for the default */
    bool all_plugins; /* their backends count as named */
    bool in_process;
} backend_choice;

/* Every built-in backend, even those that cannot be loaded, then the plug-ins' and the commands.
 * A plug-in that cannot be loaded is an error. */
bool backends_find(const backend_choice *choice, const machine *host, backend_list *found,
                   error *err);

/* Adds the backends of one library, given by its real path. `plugin` is NULL for a built-in one. */
bool backends_list_library(const backend_choice *choice, const machine *host, const char *library,
                           const char *plugin, const string_list *environment, backend_list *found,
                           error *err);

/* Copies those that should run. Built-in ones left out of the default set go to `left_out`, as
 * sentences. */
bool backends_choose(const backend_choice *choice, backend_list *found, int threads,
                     backend_list *chosen, string_list *left_out, error *err);

/* Asks its worker, and counts the time as spent. */
reply backend_ask(backend *self, const request *message, const int *fds, double timeout);

/* Leaves its worker running. */
reply backend_prepare_tiny(backend *self, int threads);

/* Returns why the backend cannot run on this machine, or NULL. */
char *backend_probe(backend *self, int threads);

/* Sets `code` and `loaded`, in its baseline too. */
void backend_identify(backend *self);

/* Whether --baseline applies to it. */
bool backend_is_gated(const backend *self);

/* The same kernel with no worker yet, and none of the original's part in the run. */
backend backend_copy(const backend *original, const char *label);
void backend_free(backend *self);

/* Ends its worker, so that the next request meets a fresh one. */
void backend_restart(backend *self);

/* Takes ownership of what `item` holds. */
backend *backend_list_add(backend_list *list, const backend *item);
/* The first with that name, whatever the options of either; or NULL. */
const backend *backend_list_find(const backend_list *list, const char *label);
void backend_list_free(backend_list *list);

#endif

/* A backend is a runner with its part in a run. */
#ifndef RUNNER_BACKEND_H
#define RUNNER_BACKEND_H

#include "runner/loaded.h"

typedef struct backend {
    runner *runner;
    char *opt_in;    /* why it runs only when named, or NULL */
    bool not_loaded; /* so only its name is known */
    bool named;      /* by --backend */
    bool swept;      /* its options are a combination of lists, or compete with such */
    bool peer_only;  /* it runs only because of --relative-to */

    struct backend *baseline; /* its earlier build, or NULL */
    char *build_label;        /* that `keep` stored with it, or NULL */
    loaded_list loaded;       /* by its workers so far */
    uint64_t code; /* the hash of its module and the libraries that that links; 0 if not known */
} backend;

typedef struct {
    backend *items;
    size_t count;
} backend_list;

/* Plans a tiny case, and leaves the runner started. Returns why it is unavailable, or NULL. */
char *backend_prepare_tiny(backend *self, int threads);
/* The same, but it stops the runner again. */
char *backend_probe(backend *self, int threads);

/* Sets `code` and `loaded`, in its baseline too. */
void backend_identify(backend *self);

/* Whether --baseline applies to it. */
bool backend_is_gated(const backend *self);

/* Takes the runner over. */
backend *backend_list_add(backend_list *list, runner *kernel);
/* The first with that name, whatever the options of either; or NULL. */
const backend *backend_list_find(const backend_list *list, const char *label);
/* The first that comes from that library or command, or NULL. */
const backend *backend_list_find_source(const backend_list *list, const char *source);
bool backend_list_is_swept(const backend_list *list);
void backend_list_remove(backend_list *list, const backend *item);
void backend_list_free(backend_list *list);

#endif

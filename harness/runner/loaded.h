/* What a worker has really loaded. A kept plug-in may reach today's libraries through its rpath,
 * and then nothing is compared. */
#ifndef RUNNER_LOADED_H
#define RUNNER_LOADED_H

#include "runner/worker_client.h"

typedef struct {
    char *path;
    uint64_t hash; /* 0 if the file cannot be read */
} loaded_file;

/* The module comes first. The C library and the GPU's driver are left out: they belong to the
 * machine, and every side must use today's. */
typedef struct {
    loaded_file *items;
    size_t count;
} loaded_list;

/* Adds what the worker has loaded since the list was last brought up to date. */
void loaded_update(loaded_list *list, worker *source);

/* One hash for all their contents. */
uint64_t loaded_hash(const loaded_list *list);

/* The library with the same file name, or NULL. */
const loaded_file *loaded_namesake(const loaded_list *list, const loaded_file *wanted);

/* "PATH HASH; PATH HASH", of the files from `first` on. The caller's to free. */
char *loaded_describe(const loaded_list *list, size_t first);

void loaded_free(loaded_list *list);

#endif

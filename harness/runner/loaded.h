/* What a worker has really loaded. A kept plug-in may reach today's libraries through its rpath,
 * and then nothing is compared. */
#ifndef RUNNER_LOADED_H
#define RUNNER_LOADED_H

#include "check/runner.h"

typedef struct {
    char *path;
    uint64_t hash; /* 0 if the file cannot be read */
} loaded_file;

/* The module comes first. The C library and the GPU's driver are left out: they belong to the
 * machine, and every side must use today's. */
typedef struct {
    loaded_file *items;
    size_t count, described;
} loaded_list;

/* Adds what the runner has loaded since. One that is not running is started only if `start`. */
void loaded_update(loaded_list *list, runner *source, bool start);

/* One hash for all their contents. */
uint64_t loaded_hash(const loaded_list *list);

/* Whether both have the same module, and libraries of the same names and contents, all readable. */
bool loaded_are_equal(const loaded_list *a, const loaded_list *b);

/* The same file, or else one with its name, or NULL. */
const loaded_file *loaded_namesake(const loaded_list *list, const loaded_file *wanted);

/* An installed package is listed as the file that holds the hashes of all its others. */
bool loaded_is_python_package(const loaded_file *file);

/* "PATH HASH; PATH HASH", of the files that it has not yet described. The caller's to free. */
char *loaded_describe_new(loaded_list *list);

void loaded_free(loaded_list *list);

#endif

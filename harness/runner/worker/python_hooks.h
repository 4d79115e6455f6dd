/* What a Python process hands to the worker's library. python/convrig/_worker/hooks.py has the same
 * struct, and both are of one build. */
#ifndef RUNNER_WORKER_PYTHON_HOOKS_H
#define RUNNER_WORKER_PYTHON_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PYTHON_OK,
    PYTHON_UNSUPPORTED,
    PYTHON_UNAVAILABLE,
    PYTHON_ERROR,
    PYTHON_WRONG_OUTPUT,
} python_status;

typedef struct {
    /* Runs the file, once, and describes its kernel at that index. If `traceback` is not -1, a
     * crash writes Python's stack there. */
    python_status (*load)(const char *path, size_t index, int traceback);
    python_status (*prepare)(const char *case_as_json);
    /* Makes the arguments of the calls that follow, from the tensors' addresses by their ids. */
    python_status (*bind)(void *const *tensors, void *stream, bool timed);
    python_status (*run)(void);
    /* Copies what the last call returned to the output's buffer. Unless `again` follows, the
     * returned tensor is then spoilt and dropped. */
    python_status (*fetch)(bool again);
    python_status (*release)(void);
    /* Writes the paths of the files that the kernel's code comes from, each with its NUL. */
    python_status (*list_files)(int fd);

    /* Set by `load`. The lists are words joined by commas. `name` is NULL past the last kernel. */
    const char *name, *layout, *dtypes, *directions, *takes;
    bool on_device, returns_output;
    void *library; /* the handle of one that links the framework's OpenMP, or NULL */
    /* Set by both `load` and `prepare`. */
    const char *math;
    /* The cause of any status but OK, and after `prepare` the algorithm. */
    const char *message;
} python_hooks;

#endif

/* A kept baseline: a folder with copies of modules and of the libraries that they load.
 *
 *     convrig-baseline.txt            its format, date and label
 *     built-in/NAME/module.so
 *     built-in/NAME/lib/...
 *     plug-ins/NUMBER-NAME/...        likewise
 *
 * A Python kernel has python/..., with the files that it loads from its own folder, and module.txt,
 * with the path of its own file among those. */
#ifndef RUNNER_KEPT_H
#define RUNNER_KEPT_H

#include "runner/backend.h"

#define KEPT_MANIFEST "convrig-baseline.txt"
#define KEPT_BUILT_IN "built-in"
#define KEPT_PLUGINS "plug-ins"
#define KEPT_MODULE "module.so"
#define KEPT_LIBRARIES "lib"
#define KEPT_PYTHON "python"
#define KEPT_PYTHON_MODULE "module.txt"

enum { KEPT_FORMAT = 1 };

bool kept_exists(const char *folder);

/* The kernel's file in one module's folder, or NULL if that is not Python. The caller's to free. */
char *kept_python_file(const char *folder);

/* The folder appears, or replaces an earlier baseline, whole or not at all. `lines` gets a sentence
 * for each module. */
bool kept_write(const char *folder, backend_list *backends, int threads, const char *label,
                string_list *lines, error *err);

#endif

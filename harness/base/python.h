/* Starting a module of the Python package, which every installation has. */
#ifndef BASE_PYTHON_H
#define BASE_PYTHON_H

#include "base/process.h"

#define PYTHON_VARIABLE "CONVRIG_PYTHON"

enum { EXIT_NO_SUCH_PROGRAM = 127 };

bool is_python_file(const char *path);

/* The interpreter that these variables name, or else the environment; NULL if neither does. */
const char *python_chosen(const string_list *variables);

/* The path of one of the package's files. The caller's to free. */
char *python_package_file(const char *name);

/* Like process_start, for main() of the package's `module`. `python` may be a name on the PATH. */
bool python_start(const char *python, const char *module, const string_list *arguments,
                  const string_list *variables, int socket, pid_t *pid, error *err);

#endif

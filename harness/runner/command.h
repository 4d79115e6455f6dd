/* A backend that is a shell command: each call writes an exchange folder, runs the command on it,
 * and reads the output back. */
#ifndef RUNNER_COMMAND_H
#define RUNNER_COMMAND_H

#include "check/outcome.h"
#include "runner/exchange/folder.h"

#define COMMAND_PLACEHOLDER "{dir}"

typedef struct {
    const char *text; /* NULL for a backend that is no command */
    convrig_layout layout;
    file_format format;
    uint32_t math;
} command_backend;

/* `tensors` has the inputs, and the place for the output. Sets the outcome if it fails. */
bool command_call(const command_backend *self, const folder_case *described,
                  const tensor tensors[TENSOR_COUNT], double timeout, outcome *result);

#endif

/* The runner of a shell command: each call writes an exchange folder, runs the command on it, and
 * reads the output back. */
#ifndef RUNNER_COMMAND_H
#define RUNNER_COMMAND_H

#include "check/runner.h"
#include "runner/exchange/folder.h"

#define COMMAND_PLACEHOLDER "{dir}"

runner *command_runner_create(const char *name, const char *command, exchange_settings files);

#endif

/* The commands. Each prints its own errors and returns the exit code. */
#ifndef SESSION_COMMANDS_COMMANDS_H
#define SESSION_COMMANDS_COMMANDS_H

#include "session/invocation.h"

exit_code command_plan(const invocation *given);
exit_code command_backends(const invocation *given);
/* Both `verify` and `run`. */
exit_code command_verify(const invocation *given);
exit_code command_fuzz(const invocation *given);
exit_code command_export(const invocation *given);
exit_code command_check(const invocation *given);
exit_code command_keep(const invocation *given);
/* The same, into a folder that needs no check. It says what it kept only if `listed`. */
exit_code keep_backends(const invocation *given, bool listed);
exit_code command_nightly(const invocation *given);
exit_code command_compare(const invocation *given);
exit_code command_merge(const invocation *given);
exit_code command_report(const invocation *given);
exit_code command_import(const invocation *given);

#endif

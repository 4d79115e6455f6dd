/* The files that are written once all rows are there. */
#ifndef SESSION_OUTPUTS_H
#define SESSION_OUTPUTS_H

#include "render/summaries.h"
#include "session/invocation.h"

/* Whether any of those that can be made from stored rows is. */
bool summaries_are_wanted(const invocation *given);
void summaries_leave_out(invocation *given);

/* So that a long run does not find out at its end. */
bool summaries_can_be_written(const invocation *given, error *err);

/* Fails if a summary would replace one of the inputs. */
bool summaries_check_inputs(const invocation *given, const string_list *inputs, error *err);

/* Tries each, and prints any error: EXIT_PASSED or EXIT_NOT_DONE. `past` may be NULL. */
exit_code summaries_write(const invocation *given, const results *rows, const history *past);

/* For `compare` and `merge`: lists the rows, writes the files, and returns the rows' exit code. */
exit_code outputs_of_stored_rows(const invocation *given, const char *csv, const results *rows);

#endif

/* The command that shows a failure or a slowdown again. Inputs depend on the seed and the problem
 * alone, so one
 * --case gets the very values that it had in its suite. */
#ifndef SESSION_REPRODUCE_H
#define SESSION_REPRODUCE_H

#include "results/row.h"
#include "session/invocation.h"

/* Sets the row's command, and the debugger that suits it. */
void reproduce_set(result_row *row, const invocation *given, const runner *kernel,
                   const conv_problem *problem, const outcome *result);
void reproduce_set_slowdown(result_row *row, const invocation *given, const runner *kernel,
                            const conv_case *item);
void reproduce_set_folder(result_row *row, const invocation *given, const char *folder);

#endif

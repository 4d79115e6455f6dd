/* The kernel's side of a trace. This file stands in for a fuzzer's runtime: the program and the
 * worker export its callbacks, so a traced plug-in loads in every command. */
#ifndef RUNNER_TRACE_RECORD_H
#define RUNNER_TRACE_RECORD_H

#include "runner/trace/trace.h"

/* Where to record from the next load on. With NULL, the callbacks return at once. */
void record_into(trace *memory);

/* After loading a plug-in. False if no library is traced. */
bool record_find_libraries(void);

/* After each request. Clang's inline counters make no calls, so they are read here. Safe in a
 * signal handler. */
void record_counters(void);

#endif

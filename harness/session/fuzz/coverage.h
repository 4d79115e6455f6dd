/* Says how much of each traced library the fuzzer reached, and which lines it did not. */
#ifndef SESSION_FUZZ_COVERAGE_H
#define SESSION_FUZZ_COVERAGE_H

#include "session/fuzz/explorer.h"

/* To the session's notes. Backends that share a library are counted together. */
void coverage_add_notes(explorer *knowledge);

#endif

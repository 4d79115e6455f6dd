/* Times a case's candidates on buffers of its own. */
#ifndef CPU_FASTEST_TUNE_H
#define CPU_FASTEST_TUNE_H

#include "fastest/candidates.h"

enum { MAX_CANDIDATES = 16 };

/* Finds the fastest, in about half a second at most. False if the case is too small or too large to
 * time, or memory is short. */
bool tune(const convrig_call *call, isa set, candidate *fastest);

#endif

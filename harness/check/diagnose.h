/* Runs a failed case again in fresh workers, one thing changed each time, to learn what the failure
 * depends on: earlier cases, earlier calls, the thread count, chance, or undeclared math.
 * It only ever improves the explanation. The failure stands, unless the GPU itself has died. */
#ifndef CHECK_DIAGNOSE_H
#define CHECK_DIAGNOSE_H

#include "check/verify.h"

/* Call it after candidate_finish. */
void diagnose(verifier *self, candidate *failed);

/* The same for each case of a run. A fresh worker is slow to start on a GPU, so there only a
 * backend's first few failures are run again, and the causes of the rest say so. */
void diagnose_sparingly(verifier *self, candidate *failed);

/* Adds a sentence if that left any failure out. */
void diagnose_add_note(const runner *kernel, string_list *notes);

#endif

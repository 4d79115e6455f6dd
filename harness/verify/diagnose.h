/* Runs a failed case again in fresh workers, one thing changed each time, to learn what the failure
 * depends on: earlier cases, earlier calls, the thread count, chance, or undeclared math.
 * It only ever improves the explanation. The failure stands, unless the GPU itself has died. */
#ifndef VERIFY_DIAGNOSE_H
#define VERIFY_DIAGNOSE_H

#include "verify/verify.h"

/* Call it after entrant_finish. */
void diagnose(verifier *self, entrant *failed);

/* The same for each case of a run. A fresh worker is slow to start on a GPU, so there only a
 * backend's first few failures are run again, and the causes of the rest say so. */
void diagnose_sparingly(verifier *self, entrant *failed);

/* Adds a sentence if that left any failure out. */
void diagnose_add_note(const backend *runner, string_list *notes);

#endif

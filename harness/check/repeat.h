/* Further calls on the same inputs, which must give the same output. */
#ifndef HARNESS_CHECK_REPEAT_H
#define HARNESS_CHECK_REPEAT_H

#include "check/verifier.h"

/* Those that the trial asks for, after its first call has been judged. */
void repeat_calls(verifier *self, candidate *each, const trial *current);

/* For an output that is no longer the one that passed the last trial. */
void verify_changed_output(verifier *self, candidate *changed, fill_kind kind, const char *when);

#endif

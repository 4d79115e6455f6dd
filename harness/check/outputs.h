/* Judges what candidates have just written, and sets their outcomes. */
#ifndef HARNESS_CHECK_OUTPUTS_H
#define HARNESS_CHECK_OUTPUTS_H

#include "check/judge.h"
#include "check/verifier.h"

/* As judge_outputs, but by checksums where the settings allow them and they can decide. The inputs
 * must be those of a fill. */
bool judge_filled(verifier *self, judgement *all, size_t count, const char *when, error *err);

/* All were given the inputs that verifier_expect was last told of. `when` is such as "in the exact
 * fill". */
void check_outputs(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                   const char *when);
/* The same without checksums, for outputs that are already known to fail. */
void check_outputs_in_full(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                           const char *when);

#endif

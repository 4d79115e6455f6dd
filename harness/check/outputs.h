/* Judges what candidates have just written, and sets their outcomes. */
#ifndef HARNESS_CHECK_OUTPUTS_H
#define HARNESS_CHECK_OUTPUTS_H

#include "check/verify.h"

/* All were given the inputs that verifier_expect was last told of. `when` is such as "in the exact
 * pass". */
void check_outputs(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                   const char *when);

#endif

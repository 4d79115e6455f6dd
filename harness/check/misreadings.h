/* A kernel may compute a right convolution of the wrong problem: with the filter reversed, say, or
 * with one axis's stride used for another. This tries such readings, and names the one that gives
 * the kernel's whole output. */
#ifndef CHECK_MISREADINGS_H
#define CHECK_MISREADINGS_H

#include "check/judge.h"
#include "check/verifier.h"

/* `judged` is against the verifier's expected output. Replaces the cause if a misreading fits, and
 * returns whether one does. */
bool explain_by_misreading(verifier *self, const judgement *judged, outcome *result);

#endif
